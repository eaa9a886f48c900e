"""A model as MLflow's `pyfunc`, which takes raw sentence pairs.

The folder is written here, in MLflow's documented format. Its own `log_model` would read the file
list of every installed package, import pandas and IPython, and change global state.
"""

import json
import platform
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

if TYPE_CHECKING:
    from mlflow.entities import LoggedModel

    from sts.tracking.store import Store

_DATA = "data/model"
_SIGNATURE = {
    "inputs": {"text_a": "string", "text_b": "string"},
    "outputs": {"similarity": "double"},
}


@contextmanager
def logging_model(store: "Store", run_id: str, folder: Path) -> Iterator[str]:
    """Yield a new model's id. After the block, `runs:/<id>/model` loads and serves `folder`."""
    from mlflow.entities import LoggedModelOutput

    client = store.client
    run = client.get_run(run_id)
    tags = {key: run.data.tags[key] for key in ("mlflow.user", "mlflow.source.name")}
    model = client.create_logged_model(
        run.info.experiment_id, "model", run_id, tags, run.data.params
    )
    status = "FAILED"
    try:
        client.log_outputs(run_id, [LoggedModelOutput(model.model_id, step=0)])
        yield model.model_id
        with tempfile.TemporaryDirectory(prefix="sts-") as scratch:
            _write_package(Path(scratch), folder, model)
            client.log_model_artifacts(model.model_id, scratch)
        status = "READY"
    finally:
        client.finalize_logged_model(model.model_id, status)


def _write_package(package: Path, folder: Path, model: "LoggedModel") -> None:
    from mlflow import __version__ as mlflow_version

    shutil.copytree(folder, package / _DATA)
    python = platform.python_version()
    # Not `sts` itself: the package of that name on the public index is someone else's.
    requirement = f"mlflow=={mlflow_version}"
    (package / "requirements.txt").write_text(requirement, encoding="utf-8")
    documents = {
        "conda.yaml": {
            "name": "mlflow-env",
            "channels": ["conda-forge"],
            "dependencies": [f"python={python}", "pip", {"pip": [requirement]}],
        },
        "python_env.yaml": {
            "python": python,
            "build_dependencies": ["pip", "setuptools", "wheel"],
            "dependencies": ["-r requirements.txt"],
        },
        "MLmodel": {
            "flavors": {
                "python_function": {
                    "loader_module": "sts.tracking.pyfunc",
                    "data": _DATA,
                    "code": None,
                    "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
                    "python_version": python,
                    "streamable": False,
                }
            },
            "signature": {side: _schema(columns) for side, columns in _SIGNATURE.items()},
            "artifact_path": model.artifact_location,
            "model_id": model.model_id,
            "model_uuid": model.model_id,
            "run_id": model.source_run_id,
            "mlflow_version": mlflow_version,
            "model_size_bytes": sum(path.stat().st_size for path in folder.iterdir()),
            "utc_time_created": f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}",
        },
    }
    for name, document in documents.items():
        (package / name).write_text(yaml.safe_dump(document), encoding="utf-8")


def _schema(columns: dict[str, str]) -> str:
    return json.dumps([{"type": kind, "name": n, "required": True} for n, kind in columns.items()])
