"""Makes the tracked runs behind the tables of the docs."""

import logging
from pathlib import Path

from sts.cli.streams import log_to_stderr
from sts.config import load_spec
from sts.parallel.launch import Launch
from sts.runner import RunRecord
from sts.tracking.runs import Destination, run_and_save
from sts.tracking.store import open_store

log = logging.getLogger("sts.experiments")


def tracked_run(study: str, *overrides: str) -> RunRecord:
    """Do `sts run OVERRIDES` on the scored pairs alone, in the MLflow experiment `study`."""
    log_to_stderr()
    spec = load_spec([*overrides, "data.predict_unscored=false"])
    log.info("Running %s", " ".join(overrides))
    folder = Path("outputs", f"{study}-{Launch.current().id}", "_".join(overrides))
    return run_and_save(spec, folder, Destination(open_store(), study))[0]
