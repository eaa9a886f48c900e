"""One job of `sts run`, in whichever process the launcher chose."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from sts.cli.logs import log_to_stderr
from sts.cli.quick_start import no_collections
from sts.cli.run_summary import print_summary, say_where_saved
from sts.config.spec import build_spec
from sts.learners import SupportVectorRegressor
from sts.runner import RunSpec
from sts.tracking.lifecycle import mark_abandoned_runs, multirun_parent
from sts.tracking.recorder import Recorder
from sts.tracking.runs import Destination, open_destination, run_and_save


def run_job(config: DictConfig, recorder: Recorder | None = None) -> None:
    """Run and report."""
    log_to_stderr()
    hydra: Any = HydraConfig.get()
    folder = Path(hydra.runtime.output_dir)
    if config.get("sweep") is not None:
        # A sweep whose file leaves out `base`, and so does not choose our sweeper.
        from sts.cli.run_sweep import run_study

        run_study(config, hydra, folder)
        return
    spec = build_spec(config, hydra)
    destination = _destination(spec, config.tracking, hydra, recorder)
    record, run_id = run_and_save(spec, folder, destination)
    print_summary(record)
    say_where_saved(folder, run_id)


def _destination(
    spec: RunSpec, tracking: DictConfig, hydra: DictConfig, recorder: Recorder | None
) -> Destination | None:
    if not tracking.enabled:
        return None
    experiment, parent = str(tracking.experiment), tracking.parent
    in_multirun = hydra.mode == RunMode.MULTIRUN
    if recorder and not in_multirun:
        marked = recorder.submit_on_store(mark_abandoned_runs)
        _load_solver(spec)  # While the recorder is still opening the store.
        marked.result()
        return Destination(recorder, experiment, parent)
    destination = open_destination(experiment, parent)
    if parent is None and in_multirun:
        folder = Path(hydra.sweep.dir)
        # Hydra has saved the command as it was typed, lists of values and all.
        typed = OmegaConf.load(folder / "multirun.yaml").hydra.overrides.task
        name = " ".join(typed) or "multirun"
        parent = multirun_parent(destination.store, experiment, name, folder)
    return replace(destination, parent=parent)


def _load_solver(spec: RunSpec) -> None:
    """The first fit in a process waits for Numba and the compiled code, however few its rows."""
    if isinstance(spec.learner, SupportVectorRegressor):
        with no_collections():
            SupportVectorRegressor().fit([[0.0], [1.0]], [0.0, 1.0])
