"""The sweeper behind `sts run sweep=NAME`."""

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser


class OptunaSweeper(BasicSweeper):
    """Runs a study wherever Hydra's own sweeper would run a job."""

    def sweep(self, arguments: list[str]) -> None:
        from sts.cli.run_sweep import run_studies

        assert self.config is not None
        assert self.hydra_context is not None
        parser = OverridesParser.create(config_loader=self.hydra_context.config_loader)
        overrides = parser.parse_overrides([*self._parse_config(), *arguments])
        [grid] = self.split_arguments(overrides, max_batch_size=None)
        run_studies(self.config, grid, self.hydra_context)
