"""Makes the tracked runs behind the tables of the docs."""

import logging
from collections.abc import Sequence
from pathlib import Path

from sts.cli.streams import log_to_stderr
from sts.config import load_spec
from sts.parallel.launch import Launch
from sts.runner import RunRecord
from sts.runner.folder import RUN_MANIFEST, load_record
from sts.storage.digests import json_sha256
from sts.sweeps.settings import SweepSettings
from sts.sweeps.tuning import tune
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


def resumed_run(study: str, name: str, overrides: Sequence[str], output: Path) -> RunRecord:
    """Do a run or a sweep, unless `output` holds a finished one with the same settings."""
    name = name.replace(" ", "-")
    spec = load_spec([*overrides, f"name={name}"])
    folder = output / f"{name}-{json_sha256(spec.config)[:8]}"
    if (folder / RUN_MANIFEST).is_file():
        log.info("Using the finished run in %s", folder)
        return load_record(folder)
    log.info("Running %s", name)
    destination = Destination(open_store(), study)
    if "sweep" not in spec.config:
        return run_and_save(spec, folder, destination)[0]
    settings = SweepSettings.from_config(spec.config["sweep"])
    return tune(spec, settings, folder, destination, typed=overrides).record
