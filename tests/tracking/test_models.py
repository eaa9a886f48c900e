from pathlib import Path

import pytest
from mlflow.artifacts import download_artifacts
from mlflow.exceptions import MlflowException
from mlflow.models import Model

from sts.model.lookup import find_model
from sts.tracking.models import log_model
from sts.tracking.runs import open_destination


@pytest.fixture
def run(workspace):
    return open_destination().start("name")


def logged_model(run):
    (output,) = run.store.client.get_run(run.id).outputs.model_outputs
    return run.store.client.get_logged_model(output.model_id)


def test_a_logged_model_has_the_runs_settings_and_metrics_and_a_signature(run):
    run.log_parameters({"seed": "0"})
    run.log_metrics({"pearson/news": 0.5}, log_model(run.store, run.id, find_model("basic")))
    model = logged_model(run)
    assert (model.status, model.params) == ("READY", {"seed": "0"})
    assert [(each.key, each.value) for each in model.metrics] == [("pearson/news", 0.5)]

    package = Path(download_artifacts(model.artifact_location))
    saved = Model.load(package)
    assert saved.flavors["python_function"]["loader_module"] == "sts.tracking.pyfunc"
    assert saved.signature.inputs.input_names() == ["text_a", "text_b"]
    assert saved.signature.outputs.input_names() == ["similarity"]
    assert "sts" not in (package / "requirements.txt").read_text()


def test_a_model_that_could_not_be_stored_is_marked(run, workspace):
    with pytest.raises((FileNotFoundError, MlflowException)):
        log_model(run.store, run.id, workspace / "missing")
    assert logged_model(run).status == "FAILED"
