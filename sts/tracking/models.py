"""A model as MLflow's `pyfunc`, which takes raw sentence pairs."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import mlflow
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema

from sts.tracking.store import Store

_SIGNATURE = ModelSignature(
    inputs=Schema([ColSpec("string", "text_a"), ColSpec("string", "text_b")]),
    outputs=Schema([ColSpec("double", "similarity")]),
)


def log_model(store: Store, run_id: str, folder: Path) -> None:
    """Log the model in `folder` so that `runs:/<id>/model` loads and serves it."""
    import mlflow.pyfunc

    with fluent_api_on(store), mlflow.start_run(run_id), warnings.catch_warnings():
        # Given an example, MLflow would load the model and all its resources to try it.
        warnings.filterwarnings("ignore", ".*An input example was not provided")
        mlflow.pyfunc.log_model(
            name="model",
            loader_module="sts.tracking.pyfunc",
            data_path=str(folder),
            signature=_SIGNATURE,
            # Not `sts` itself: the package of that name on the public index is someone else's.
            pip_requirements=[f"mlflow=={metadata.version('mlflow')}"],
        )


@contextmanager
def fluent_api_on(store: Store) -> Iterator[None]:
    """MLflow logs models only through global state, which must not outlive the call."""
    environment = dict(os.environ)
    previous = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
    os.environ.update(MLFLOW_UV_AUTO_DETECT="false", MLFLOW_LOG_UV_FILES="false")
    mlflow.set_tracking_uri(store.uri)
    try:
        yield
    finally:
        mlflow.set_tracking_uri(previous)
        os.environ.clear()
        os.environ.update(environment)
