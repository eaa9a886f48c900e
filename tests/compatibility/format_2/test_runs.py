"""Runs, ablations and logged models that release 0.2.0 stored open whole."""

import pandas as pd
import pytest

import sts
from sts.analysis.ablation import load_ablation
from sts.config.stored import stored_spec
from sts.runner.folder import load_record
from tests.compatibility.released import EXPECTED_2, FORMAT_2, PAIRS_2

SCORES = pytest.approx(EXPECTED_2["scores"]["run"], abs=1e-5)


def test_a_runs_folder_opens_whole():
    record = load_record(FORMAT_2 / "run")
    r = record.predictions["gold"].corr(record.predictions["prediction"])
    assert record.metrics.values["pearson/news"] == pytest.approx(r)
    assert record.metrics.values["cv/pearson"] == pytest.approx(0.551942456)
    assert (len(record.out_of_fold), len(record.test_features)) == (90, 45)
    assert stored_spec(record).features.columns == list(record.column_groups)
    assert sts.load(FORMAT_2 / "run").predict(PAIRS_2) == SCORES


def test_a_logged_model_opens_through_sts_and_through_mlflow(released_store):
    import mlflow.pyfunc

    (run_id,) = sts.load_runs(name="tracked")["id"]
    assert sts.load(f"runs:/{run_id}/model").predict(PAIRS_2) == SCORES
    (package,) = released_store.glob("artifacts/models/*/artifacts")
    frame = pd.DataFrame(PAIRS_2, columns=["text_a", "text_b"])
    served = mlflow.pyfunc.load_model(package).predict(frame, params={"interval": 0.9})
    assert served["similarity"].tolist() == SCORES
    low, _ = EXPECTED_2["intervals"]["run"]
    assert served["similarity_low"].tolist() == pytest.approx(low, abs=1e-4)


def test_an_ablation_opens_from_its_folder_and_from_the_store(released_store, sts_cli):
    ablation = load_ablation(FORMAT_2 / "ablation")
    effects = [each.mean for each in ablation.variants if each.subject == "length"]
    assert [each.change for each in effects] == pytest.approx([-0.426, 0.018], abs=1e-3)
    assert tuple(effects[0].interval) == pytest.approx((-0.610, -0.209), abs=1e-3)
    sts_cli("report", "ablated", "tracked", "--no-contrast", "--errors")
    page = (released_store.parent / "report.html").read_text(encoding="utf-8")
    assert "0.572" in page
    assert "0.723" in page
