"""Runs a spec, writes its folder and logs it to MLflow."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunTag

from sts.analysis.plots import save_scatter
from sts.runner import RunRecord, RunSpec, run
from sts.runner.folder import model_folder, save_record
from sts.runner.leaks import describe_leaks, find_leaks
from sts.runner.provenance import code_version
from sts.support.files import write_text
from sts.tracking.lifecycle import ending, start_run
from sts.tracking.models import log_model
from sts.tracking.store import Store

_LONGEST_PARAMETER = 6_000
_LONGEST_DIGEST = 32


@dataclass(frozen=True)
class Destination:
    """Where in MLflow a run goes."""

    store: Store
    experiment: str = "sts"
    parent: str | None = None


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


def log_spec(store: Store, run_id: str, spec: RunSpec) -> None:
    """Log the settings, the code's version and the checksums of data and resources."""
    settings = {key: value for key, value in spec.config.items() if key != "choices"}
    chosen = {key: value for key, value in spec.config.get("choices", {}).items() if value}
    parameters = [
        Param(key, value[:_LONGEST_PARAMETER])
        for key, value in _flatten(settings)
        if key not in chosen
    ]
    parameters += [Param(group, choice) for group, choice in chosen.items()]
    tags = {f"sts.resource.{name}": sha for name, sha in spec.features.resources().items()}
    tags["sts.code_version"] = code_version()
    if spec.allow_leak and (leaks := find_leaks(spec)):
        tags["sts.leak"] = describe_leaks(leaks)
    store.client.log_batch(
        run_id, params=parameters, tags=[RunTag(_safe_key(key), tag) for key, tag in tags.items()]
    )
    inputs = [
        DatasetInput(
            Dataset(
                name=pair_set.source[-500:],
                digest=pair_set.checksum[:_LONGEST_DIGEST],
                source_type="code",
                source=json.dumps({"tags": {"sha256": pair_set.checksum}}),
            ),
            [InputTag("mlflow.data.context", context)],
        )
        for context, sets in (("training", spec.train), ("testing", spec.test))
        for pair_set in sets
    ]
    store.client.log_inputs(run_id, inputs)


def log_results(
    store: Store, run_id: str, record: RunRecord, written: Sequence[Path], folder: Path
) -> None:
    """Log the metrics, what was written to `folder`, and the model if it is among that."""
    overlaps = {f"overlap/{each.name}": each.overlap or 0 for each in record.test_sets}
    log_metrics(store, run_id, record.metrics.values | overlaps)
    for path in written:
        log_path(store, run_id, path, folder)
    if model_folder(folder) in written:
        log_model(store, run_id, model_folder(folder))


def log_metrics(store: Store, run_id: str, values: Mapping[str, float]) -> None:
    now = int(time.time() * 1000)
    metrics = [Metric(name, float(value), now, 0) for name, value in values.items()]
    store.client.log_batch(run_id, metrics=metrics)


def log_path(store: Store, run_id: str, path: Path, root: Path) -> None:
    """Log a file or folder as an artifact, at the place that it has under `root`."""
    parent = path.parent.relative_to(root)
    store.client.log_artifact(run_id, str(path), parent.as_posix() if parent.parts else None)


def save_run(record: RunRecord, folder: Path) -> list[Path]:
    """Write the record with its config and plot, and return what was written."""
    written = [folder / "config.yaml"]
    write_text(written[0], yaml.safe_dump(dict(record.config), sort_keys=False, allow_unicode=True))
    if record.predictions is not None:
        written.append(folder / "scatter.png")
        save_scatter(record, written[-1])
    return written + save_record(record, folder)


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        elif value is not None:
            yield _safe_key(f"{prefix}{key}"), str(value)


def _safe_key(key: str) -> str:
    """MLflow allows few characters in a name, and a user's resource is named by its path."""
    return "".join(c if c.isalnum() or c in "_-." else "_" for c in key)[:250]
