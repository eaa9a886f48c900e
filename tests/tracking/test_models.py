from pathlib import Path

import mlflow.pyfunc
import pytest
from mlflow.artifacts import download_artifacts
from mlflow.models import Model, ModelSignature
from mlflow.types import ColSpec, Schema

from sts.tracking.entries import log_outputs, log_settings
from sts.tracking.lifecycle import start_run
from sts.tracking.store import open_store


@pytest.fixture
def run(workspace):
    store = open_store()
    return store, start_run(store, "sts", "name")


def logged_model(store, run_id):
    (output,) = store.client.get_run(run_id).outputs.model_outputs
    return store.client.get_logged_model(output.model_id)


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")}


@pytest.mark.filterwarnings("ignore:.*An input example was not provided")
def test_the_logged_model_is_what_mlflow_itself_would_write(run, workspace):
    folder = workspace / "model"
    folder.mkdir()
    (folder / "manifest.json").write_text("{}")
    log_settings(*run, {"seed": "0"}, {}, [])
    log_outputs(*run, {"pearson/news": 0.5}, [], workspace, folder)
    model = logged_model(*run)
    assert (model.status, model.params) == ("READY", {"seed": "0"})
    assert [(each.key, each.value) for each in model.metrics] == [("pearson/news", 0.5)]

    ours, theirs = Path(download_artifacts(model.artifact_location)), workspace / "theirs"
    mlflow.pyfunc.save_model(
        theirs,
        loader_module="sts.tracking.pyfunc",
        data_path=str(folder),
        signature=ModelSignature(
            Schema([ColSpec("string", "text_a"), ColSpec("string", "text_b")]),
            Schema([ColSpec("double", "similarity")]),
        ),
        pip_requirements=(ours / "requirements.txt").read_text().split(),
    )
    assert files(ours) == files(theirs)
    for part in ("flavors", "signature", "model_size_bytes", "mlflow_version"):
        assert getattr(Model.load(ours), part) == getattr(Model.load(theirs), part)


def test_a_model_that_could_not_be_stored_is_marked(run, workspace):
    with pytest.raises(FileNotFoundError):
        log_outputs(*run, {}, [], workspace, workspace / "missing")
    assert logged_model(*run).status == "FAILED"
