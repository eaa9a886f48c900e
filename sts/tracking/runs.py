"""Runs a spec, writes its folder and logs it to MLflow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from sts.analysis.plots import scatter_png
from sts.errors import StsError
from sts.kinds import with_kinds
from sts.runner import RunRecord, RunSpec, run
from sts.runner.folder import SCATTER_PLOT, model_folder, save_record
from sts.runner.leaks import describe_leaks, find_leaks
from sts.runner.provenance import code_version
from sts.tracking.entries import Input, log_outputs, log_settings
from sts.tracking.lifecycle import ending, mark_abandoned_runs, start_run

if TYPE_CHECKING:
    from sts.tracking.store import Store


@dataclass(frozen=True)
class Destination:
    """Where in MLflow a run goes."""

    store: "Store"
    experiment: str = "sts"
    parent: str | None = None


def open_destination(experiment: str = "sts", parent: str | None = None) -> Destination:
    """In the user's store, which is created if need be, and has its abandoned runs marked."""
    from sts.tracking.store import open_store

    store = open_store()
    mark_abandoned_runs(store)
    return Destination(store, experiment, parent)


def run_and_save(
    spec: RunSpec, folder: Path, destination: Destination | None
) -> tuple[RunRecord, str | None]:
    """The record, and its MLflow id unless `destination` is None."""
    if destination is None:
        record = run(spec)
        save_run(record, folder)
        return record, None
    store = destination.store
    run_id = start_run(store, destination.experiment, spec.name, parent=destination.parent)
    with ending(store, run_id):
        # Before the work, so that a failed run shows what it was trying.
        log_spec(store, run_id, spec)
        record = run(spec)
        log_results(store, run_id, record, save_run(record, folder), folder)
    return record, run_id


def log_spec(store: "Store", run_id: str, spec: RunSpec) -> None:
    """Log the settings, the code's version and the checksums of data and resources."""
    settings = {key: value for key, value in spec.config.items() if key != "choices"}
    chosen = {key: value for key, value in spec.config.get("choices", {}).items() if value}
    tags = {f"sts.resource.{name}": sha for name, sha in spec.features.resources().items()}
    tags["sts.code_version"] = code_version()
    if spec.allow_leak and (leaks := find_leaks(spec)):
        tags["sts.leak"] = describe_leaks(leaks)
    inputs = [
        Input(context, pair_set.source, pair_set.checksum)
        for context, sets in (("training", spec.train), ("testing", spec.test))
        for pair_set in sets
    ]
    log_settings(store, run_id, dict(_flatten(with_kinds(settings))) | chosen, tags, inputs)


def log_results(
    store: "Store", run_id: str, record: RunRecord, written: Sequence[Path], folder: Path
) -> None:
    """Log the metrics, what was written to `folder`, and the model if it is among that."""
    overlaps = {f"overlap/{each.name}": each.overlap or 0 for each in record.test_sets}
    model = model_folder(folder) if model_folder(folder) in written else None
    try:
        log_outputs(store, run_id, record.metrics.values | overlaps, written, folder, model)
    except StsError as error:
        raise StsError(f"{error}\nThe run itself is complete, and saved in {folder}") from error


def save_run(record: RunRecord, folder: Path) -> list[Path]:
    """Write the record with its config and plot, and return what was written."""
    config = yaml.safe_dump(with_kinds(record.config), sort_keys=False, allow_unicode=True)
    extras = [("config.yaml", config.encode())]
    if record.predictions is not None:
        extras.append((SCATTER_PLOT, scatter_png(record)))
    return save_record(record, folder, extras)


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", str(value)
