"""Loads the model behind an MLflow URI: `runs:/ID/model` or `models:/...`."""

import os
import tempfile
from pathlib import Path

from mlflow.artifacts import download_artifacts
from mlflow.exceptions import MlflowException

from sts.model.model import Model
from sts.model.storage import MANIFEST, load_model
from sts.support.errors import StsError
from sts.tracking.models import fluent_api_on
from sts.tracking.store import open_store


def load_logged_model(uri: str) -> Model:
    """Only the manifest and the arrays are read: MLflow's own loader would run the model's code."""
    store = open_store(create=False)
    with tempfile.TemporaryDirectory(prefix="sts-") as scratch, fluent_api_on(store):
        os.environ["MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR"] = "false"  # Until the block ends.
        try:
            download_artifacts(uri, dst_path=scratch)
        except MlflowException as error:
            raise StsError(f"Cannot get the model {uri}: {str(error).splitlines()[0]}") from error
        manifests = sorted(Path(scratch).rglob(MANIFEST), key=lambda path: len(path.parts))
        if not manifests:
            raise StsError(f"{uri} holds no model of sts.")
        return load_model(manifests[0].parent)
