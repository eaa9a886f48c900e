"""The work of `sts run sweep=NAME`: a study for each combination of the other overrides."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from hydra.types import HydraContext
from omegaconf import DictConfig

from sts.cli.run_summary import print_summary, say_where_saved
from sts.config.spec import build_spec
from sts.errors import StsError
from sts.sweeps.launcher import LauncherJobs
from sts.sweeps.overrides import sweep_name
from sts.sweeps.settings import SweepSettings
from sts.sweeps.tuning import tune
from sts.tracking.runs import open_destination


def run_studies(command: DictConfig, grid: Sequence[Sequence[str]], context: HydraContext) -> None:
    """A study for each list of overrides. As with Hydra's jobs, a failure stops no other."""
    configs = [context.config_loader.load_sweep_config(command, list(each)) for each in grid]
    root = Path(command.hydra.sweep.dir).absolute()
    failures = []
    for number, config in enumerate(configs):
        HydraConfig.instance().set_config(config)  # For `${hydra:...}`.
        folder = root / str(number) if len(grid) > 1 else root
        try:
            run_study(config, config.hydra, folder, LauncherJobs(command, context))
        except StsError as error:
            if len(grid) == 1:
                raise
            failures.append(f"{' '.join(grid[number])}: {error}")
    if failures:
        raise StsError("\n".join([f"{len(failures)} of {len(grid)} studies failed.", *failures]))


def run_study(
    config: DictConfig, hydra: DictConfig, folder: Path, jobs: LauncherJobs | None = None
) -> None:
    spec, typed = build_spec(config, hydra), list(hydra.overrides.task)
    settings = SweepSettings.from_config(spec.config.get("sweep"))
    if not config.name:
        name = sweep_name(spec.config["choices"], typed)
        spec = replace(spec, name=name, config={**spec.config, "name": name})
    executor = None if jobs is None or jobs.is_basic else jobs
    if executor and not settings.parallel:
        settings = replace(settings, parallel=executor.at_a_time)
    destination = None
    if config.tracking.enabled:
        destination = open_destination(str(config.tracking.experiment), config.tracking.parent)
    result = tune(spec, settings, folder, destination, executor=executor, typed=typed)
    print_summary(result.record)
    print(f"Trial {result.trial} is the best of {result.trials}. To repeat it:")
    print(f"sts run {result.overrides}", end="\n\n", flush=True)
    say_where_saved(folder, result.run_id)
