"""One job of `sts run`, in whichever process the launcher chose."""

import logging
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from sts.cli.logs import log_to_stderr
from sts.cli.run_summary import print_summary
from sts.config.spec import build_spec
from sts.tracking.lifecycle import mark_abandoned_runs, multirun_parent
from sts.tracking.runs import Destination, run_and_save
from sts.tracking.store import open_store

log = logging.getLogger(__name__)


def run_job(config: DictConfig) -> float | None:
    """Run and report. Returns the cross-validated r, if there is one: a sweep's objective."""
    log_to_stderr()
    hydra: Any = HydraConfig.get()
    spec = build_spec(config, hydra)
    folder = Path(hydra.runtime.output_dir)
    record, run_id = run_and_save(spec, folder, _destination(config.tracking, hydra))
    print_summary(record)
    log.info("Saved in %s%s", folder, f" and as MLflow run {run_id}" if run_id else "")
    return record.metrics.values.get("cv/pearson")


def _destination(tracking: DictConfig, hydra: DictConfig) -> Destination | None:
    if not tracking.enabled:
        return None
    store = open_store()
    mark_abandoned_runs(store)
    experiment, parent = str(tracking.experiment), tracking.parent
    if parent is None and hydra.mode == RunMode.MULTIRUN:
        folder = Path(hydra.sweep.dir)
        # Hydra has saved the command as it was typed, lists of values and all.
        typed = OmegaConf.load(folder / "multirun.yaml").hydra.overrides.task
        parent = multirun_parent(store, experiment, " ".join(typed) or "multirun", folder)
    return Destination(store, experiment, parent)
