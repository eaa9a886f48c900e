"""The sweepers behind `sts run -m` and `sts run sweep=NAME`."""

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class GridSweeper(BasicSweeper):
    """Runs a job for each combination of values, as Hydra's own sweeper does."""

    runs_studies = False

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self._command = config, hydra_context, task_function

    def sweep(self, arguments: list[str]) -> None:
        from sts.workbench.multirun import Multirun

        config, context, task = self._command
        parser = OverridesParser.create(config_loader=context.config_loader)
        overrides = parser.parse_overrides([*self._parse_config(), *arguments])
        [grid] = self.split_arguments(overrides, max_batch_size=None)
        multirun = Multirun(config, context, task, grid)
        if self.runs_studies:
            multirun.run_studies()
        else:
            multirun.run_jobs(self.max_batch_size)


class OptunaSweeper(GridSweeper):
    """Runs a study for each combination of values."""

    runs_studies = True
