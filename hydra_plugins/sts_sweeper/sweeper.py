"""The sweepers behind `sts run -m` and `sts run sweep=NAME`."""

from itertools import product

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class GridSweeper(Sweeper):
    """Runs a job for each combination of values, with the settings of Hydra's basic sweeper."""

    runs_studies = False

    def __init__(self, max_batch_size: int | None, params: dict[str, str] | None = None) -> None:
        self.max_batch_size, self.params = max_batch_size, params or {}

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self._command = config, hydra_context, task_function

    def sweep(self, arguments: list[str]) -> None:
        from sts.workbench.multirun import Multirun

        config, context, task = self._command
        configured = [f"{key}={value}" for key, value in self.params.items()]
        parser = OverridesParser.create(config_loader=context.config_loader)
        overrides = parser.parse_overrides([*configured, *arguments])
        # Of several overrides of one key, the last counts.
        axes = {each.get_key_element(): _expand(each) for each in overrides}
        multirun = Multirun(config, context, task, list(product(*axes.values())))
        if self.runs_studies:
            multirun.run_studies()
        else:
            multirun.run_jobs(self.max_batch_size)


class OptunaSweeper(GridSweeper):
    """Runs a study for each combination of values."""

    runs_studies = True


def _expand(override: Override) -> list[str]:
    """Turn `key=a,b` into `key=a` and `key=b`."""
    key = override.get_key_element()
    if not override.is_sweep_override():
        return [f"{key}={override.get_value_element_as_str()}"]
    if not override.is_discrete_sweep():
        raise HydraException(f"{override.input_line} lists no values. Use a list or a range.")
    return [f"{key}={value}" for value in override.sweep_string_iterator()]
