"""Writes plain values and files to an MLflow run."""

import json
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sts.errors import StsError
from sts.tracking.models import logging_model

if TYPE_CHECKING:
    from sts.tracking.store import Store

_LONGEST_PARAMETER = 6_000
_LONGEST_TAG = 2_000
_LONGEST_DIGEST = 32
_ROW_EXISTS = re.compile("unique constraint|duplicate", re.IGNORECASE)


class Input(NamedTuple):
    context: str
    source: str
    checksum: str


def log_settings(
    store: "Store",
    run_id: str,
    parameters: Mapping[str, str],
    tags: Mapping[str, str],
    inputs: Sequence[Input] = (),
) -> None:
    from mlflow.entities import Param, RunTag

    store.client.log_batch(
        run_id,
        params=[
            Param(_safe_key(key), text[:_LONGEST_PARAMETER]) for key, text in parameters.items()
        ],
        tags=[RunTag(_safe_key(key), tag[:_LONGEST_TAG]) for key, tag in tags.items()],
    )
    if inputs:
        _log_inputs(store, run_id, inputs)


def _log_inputs(store: "Store", run_id: str, inputs: Sequence[Input]) -> None:
    from mlflow.entities import Dataset, DatasetInput, InputTag

    datasets = [
        DatasetInput(
            Dataset(
                name=source[-500:],
                digest=checksum[:_LONGEST_DIGEST],
                source_type="code",
                source=json.dumps({"tags": {"sha256": checksum}}),
            ),
            [InputTag("mlflow.data.context", context)],
        )
        for context, source, checksum in inputs
    ]
    # Runs share a data set's row, and of two that add it at once, MLflow fails one. Each such
    # failure leaves a row less to add.
    for rows_left in reversed(range(len(datasets) + 1)):
        try:
            store.client.log_inputs(run_id, datasets)
            return
        except StsError as error:
            if not (rows_left and _ROW_EXISTS.search(str(error))):
                raise


def log_outputs(
    store: "Store",
    run_id: str,
    metrics: Mapping[str, float],
    paths: Sequence[Path],
    root: Path,
    model: Path | None,
) -> None:
    with logging_model(store, run_id, model) if model else nullcontext() as model_id:
        log_metrics(store, run_id, metrics, model_id)
        for path in paths:
            log_path(store, run_id, path, root)


def log_metrics(
    store: "Store", run_id: str, values: Mapping[str, float], model_id: str | None = None
) -> None:
    """For the run, and for its logged model too if that is given."""
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    metrics = [Metric(name, float(value), now, 0, model_id) for name, value in values.items()]
    store.client.log_batch(run_id, metrics=metrics)


def log_path(store: "Store", run_id: str, path: Path, root: Path) -> None:
    """Log a file or folder as an artifact, at the place that it has under `root`."""
    parent = path.parent.relative_to(root)
    store.client.log_artifact(run_id, str(path), parent.as_posix() if parent.parts else None)


def _safe_key(key: str) -> str:
    """MLflow allows few characters in a name, and a user's resource is named by its path."""
    return "".join(c if c.isalnum() or c in "_-." else "_" for c in key)[:250]
