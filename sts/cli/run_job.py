"""One job of `sts run`, in whichever process the launcher chose."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from sts.cli.run_summary import print_summary, say_where_saved
from sts.cli.streams import log_to_stderr
from sts.config.spec import build_spec
from sts.tracking.lifecycle import multirun_parent
from sts.tracking.runs import Destination, open_destination, run_and_save


def run_job(config: DictConfig) -> None:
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
    destination = _destination(config.tracking, hydra)
    record, run_id = run_and_save(spec, folder, destination)
    print_summary(record)
    say_where_saved(folder, run_id)


def _destination(tracking: DictConfig, hydra: DictConfig) -> Destination | None:
    if not tracking.enabled:
        return None
    experiment, parent = str(tracking.experiment), tracking.parent
    in_multirun = hydra.mode == RunMode.MULTIRUN
    destination = open_destination(experiment, parent)
    if parent is None and in_multirun:
        folder = Path(hydra.sweep.dir)
        # Hydra has saved the command as it was typed, lists of values and all.
        typed = OmegaConf.load(folder / "multirun.yaml").hydra.overrides.task
        name = " ".join(typed) or "multirun"
        parent = multirun_parent(destination.store, experiment, name, folder)
    return replace(destination, parent=parent)
