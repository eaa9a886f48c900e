"""Loads the model behind an MLflow URI: `runs:/ID/model` or `models:/...`."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import mlflow
from mlflow.artifacts import download_artifacts
from mlflow.exceptions import MlflowException

from sts.errors import StsError
from sts.model import MANIFEST
from sts.model.model import Model, load_model
from sts.storage.urls import failure_reason
from sts.tracking.store import Store, open_store


def load_logged_model(uri: str) -> Model:
    """Only the manifest and the arrays are read: MLflow's own loader would run the model's code."""
    store = open_store(create=False)
    with tempfile.TemporaryDirectory(prefix="sts-") as scratch, _fluent_api_on(store):
        try:
            download_artifacts(uri, dst_path=scratch)
        except (MlflowException, OSError) as error:
            raise StsError(f"Cannot get the model {uri}: {failure_reason(error)}") from None
        manifests = sorted(Path(scratch).rglob(MANIFEST), key=lambda path: len(path.parts))
        if not manifests:
            raise StsError(f"{uri} holds no model of sts.")
        return load_model(manifests[0].parent)


@contextmanager
def _fluent_api_on(store: Store) -> Iterator[None]:
    """MLflow finds models only through global state, which must not outlive the call."""
    environment = dict(os.environ)
    # Otherwise the variable's value would pass for one that the program set, and be kept as such.
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    previous = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
    os.environ["MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR"] = "false"
    mlflow.set_tracking_uri(store.uri)
    try:
        yield
    finally:
        mlflow.set_tracking_uri(previous)
        os.environ.clear()
        os.environ.update(environment)
