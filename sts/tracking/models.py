"""Logs a model as an MLflow `pyfunc` that takes raw sentence pairs, and loads one by its URI."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import mlflow
from mlflow.artifacts import download_artifacts
from mlflow.entities import LoggedModelOutput
from mlflow.exceptions import MlflowException

from sts.errors import StsError
from sts.model import MANIFEST
from sts.model.model import Model, load_model
from sts.storage.urls import failure_reason
from sts.tracking import tags
from sts.tracking.store import Store, open_store


def log_model(store: Store, run_id: str, folder: Path) -> str:
    """Log the model in `folder`, so that `runs:/<id>/model` loads and serves it. Return its id."""
    import pandas as pd
    from mlflow import models, pyfunc

    client, run = store.client, store.client.get_run(run_id)
    origin = {key: run.data.tags[key] for key in (tags.USER, tags.SOURCE)}
    model = client.create_logged_model(
        run.info.experiment_id, "model", run_id, origin, run.data.params
    )
    example = pd.DataFrame({"text_a": ["A man sings."], "text_b": ["A man is singing."]})
    # A request can set `interval` to a level, and 0 asks for no bounds.
    scores = pd.DataFrame({"similarity": [5.0]})
    signature = models.infer_signature(example, scores, params={"interval": 0.0})
    status = "FAILED"
    try:
        client.log_outputs(run_id, [LoggedModelOutput(model.model_id, step=0)])
        # `pyfunc.log_model` would need the store and the run as the process's global ones.
        with tempfile.TemporaryDirectory(prefix="sts-") as package:
            pyfunc.save_model(
                package,
                loader_module="sts.tracking.pyfunc",
                data_path=str(folder),
                mlflow_model=models.Model(model.artifact_location, run_id, model_id=model.model_id),
                signature=signature,
                input_example=example,
                # Not `sts` itself: the package of that name on the public index is someone else's.
                pip_requirements=[f"mlflow=={mlflow.__version__}"],
            )
            client.log_model_artifacts(model.model_id, package)
        status = "READY"
    finally:
        client.finalize_logged_model(model.model_id, status)
    return model.model_id


def load_logged_model(uri: str) -> Model:
    """Load the model behind `runs:/ID/model` or `models:/...`.

    Only the manifest and the arrays are read. MLflow's own loader would run the model's code.
    """
    store = open_store(create=False)
    with tempfile.TemporaryDirectory(prefix="sts-") as scratch, _as_global_store(store):
        try:
            download_artifacts(uri, dst_path=scratch)
        except (MlflowException, OSError) as error:
            raise StsError(f"Cannot get the model {uri}: {failure_reason(error)}") from None
        manifests = sorted(Path(scratch).rglob(MANIFEST), key=lambda path: len(path.parts))
        if not manifests:
            raise StsError(f"{uri} holds no model of sts.")
        return load_model(manifests[0].parent)


@contextmanager
def _as_global_store(store: Store) -> Iterator[None]:
    """Make `store` MLflow's global one for a block, as it looks for `models:/` nowhere else."""
    # Set aside first, or its value would pass for one that the program set, and be kept as such.
    variable = os.environ.pop("MLFLOW_TRACKING_URI", None)
    previous = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
    mlflow.set_tracking_uri(store.uri)
    try:
        yield
    finally:
        mlflow.set_tracking_uri(previous)
        if variable is not None:
            os.environ["MLFLOW_TRACKING_URI"] = variable
