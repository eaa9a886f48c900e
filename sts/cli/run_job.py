"""The work of `sts run`: one job, in whichever process the launcher chose, or a sweep."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf

from sts.cli.logs import log_to_stderr
from sts.cli.quick_start import no_collections
from sts.cli.run_summary import print_summary
from sts.config.spec import build_spec
from sts.learners import SupportVectorRegressor
from sts.runner import RunSpec
from sts.support.errors import StsError
from sts.tracking.lifecycle import mark_abandoned_runs, multirun_parent
from sts.tracking.recorder import Recorder
from sts.tracking.runs import Destination, run_and_log, run_and_save

if TYPE_CHECKING:
    from sts.sweeps.launcher import LauncherJobs

log = logging.getLogger(__name__)


def run_job(config: DictConfig, recorder: Recorder | None = None) -> None:
    """Run and report."""
    log_to_stderr()
    hydra: Any = HydraConfig.get()
    folder = Path(hydra.runtime.output_dir)
    if config.get("sweep") is not None:
        # A sweep whose file leaves out `base`, and so does not choose our sweeper.
        _run_study(config, hydra, folder)
        return
    spec = build_spec(config, hydra)
    grouped = hydra.mode == RunMode.MULTIRUN
    tracking = config.tracking
    run_id: str | None
    if recorder and tracking.enabled and not grouped:
        marked = recorder.submit_on_store(mark_abandoned_runs)
        _load_solver(spec)  # While the recorder is still opening the store.
        marked.result()
        experiment = str(tracking.experiment)
        record, run_id = run_and_log(spec, folder, recorder, experiment, tracking.parent)
    else:
        record, run_id = run_and_save(spec, folder, _destination(tracking, hydra, grouped))
    print_summary(record)
    _log_saved(folder, run_id)


def run_studies(command: DictConfig, grid: Sequence[Sequence[str]], context: HydraContext) -> None:
    """A study for each list of overrides. As with Hydra's jobs, a failure stops no other."""
    from sts.sweeps.launcher import LauncherJobs

    configs = [context.config_loader.load_sweep_config(command, list(each)) for each in grid]
    root = Path(command.hydra.sweep.dir).absolute()
    failures = []
    for number, config in enumerate(configs):
        HydraConfig.instance().set_config(config)  # For `${hydra:...}`.
        folder = root / str(number) if len(grid) > 1 else root
        try:
            _run_study(config, config.hydra, folder, LauncherJobs(command, context))
        except StsError as error:
            if len(grid) == 1:
                raise
            failures.append(f"{' '.join(grid[number])}: {error}")
    if failures:
        raise StsError("\n".join([f"{len(failures)} of {len(grid)} studies failed.", *failures]))


def _run_study(
    config: DictConfig, hydra: DictConfig, folder: Path, jobs: "LauncherJobs | None" = None
) -> None:
    # Imported here, so that a plain run need not wait for Optuna.
    from sts.sweeps.overrides import sweep_name
    from sts.sweeps.settings import SweepSettings
    from sts.sweeps.tuning import tune

    spec, typed = build_spec(config, hydra), list(hydra.overrides.task)
    settings = SweepSettings.from_config(spec.config.get("sweep"))
    if not config.name:
        name = sweep_name(spec.config["choices"], typed)
        spec = replace(spec, name=name, config={**spec.config, "name": name})
    executor = None if jobs is None or jobs.is_basic else jobs
    if executor and not settings.parallel:
        settings = replace(settings, parallel=executor.at_a_time)
    destination = _destination(config.tracking, hydra, grouped=False)
    result = tune(spec, settings, folder, destination, executor=executor, typed=typed)
    print_summary(result.record)
    print(f"Trial {result.trial} is the best of {result.trials}. To repeat it:")
    print(f"sts run {result.overrides}", end="\n\n", flush=True)
    _log_saved(folder, result.run_id)


def _load_solver(spec: RunSpec) -> None:
    """The first fit in a process waits for Numba and the compiled code, however few its rows."""
    if isinstance(spec.learner, SupportVectorRegressor):
        with no_collections():
            SupportVectorRegressor().fit([[0.0], [1.0]], [0.0, 1.0])


def _log_saved(folder: Path, run_id: str | None) -> None:
    log.info("Saved in %s%s", folder, f" and as MLflow run {run_id}" if run_id else "")


def _destination(tracking: DictConfig, hydra: DictConfig, grouped: bool) -> Destination | None:
    if not tracking.enabled:
        return None
    from sts.tracking.store import open_store

    store = open_store()
    mark_abandoned_runs(store)
    experiment, parent = str(tracking.experiment), tracking.parent
    if parent is None and grouped:
        folder = Path(hydra.sweep.dir)
        # Hydra has saved the command as it was typed, lists of values and all.
        typed = OmegaConf.load(folder / "multirun.yaml").hydra.overrides.task
        parent = multirun_parent(store, experiment, " ".join(typed) or "multirun", folder)
    return Destination(store, experiment, parent)
