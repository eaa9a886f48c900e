"""Runs, ablations and logged models that a release stored open whole."""

import pandas as pd
import pytest

import sts
from sts.analysis.ablation import load_ablation
from sts.config.stored import stored_spec
from sts.runner import run
from sts.runner.folder import load_record
from sts.tracking.lookup import find_runs
from tests.compatibility.released import EXPECTED, FORMAT_1, FORMAT_2, PAIRS


def test_a_runs_folder_opens_whole():
    record = load_record(FORMAT_1 / "run")
    r = record.predictions["gold"].corr(record.predictions["prediction"])
    assert record.metrics.values["pearson/news"] == pytest.approx(r)
    assert (len(record.out_of_fold), len(record.test_features)) == (90, 45)
    assert stored_spec(record).features.columns == list(record.column_groups)


@pytest.mark.parametrize("release", [FORMAT_1, FORMAT_2], ids=lambda folder: folder.name)
def test_a_tracked_run_is_found_and_its_settings_repeat_it(released_store):
    (record,) = find_runs("tracked")
    repeated = run(stored_spec(record)).predictions["prediction"]
    assert repeated.tolist() == pytest.approx(record.predictions["prediction"].tolist(), abs=1e-3)
    runs = sts.load_runs(where={"learner._target_": "sts.learners.EnsembleRegressor"})
    assert runs["name"].tolist() == ["tracked"]


def test_a_logged_model_opens_through_sts_and_through_mlflow(released_store):
    import mlflow.pyfunc

    expected = pytest.approx(EXPECTED["scores"]["tracked"], abs=1e-5)
    (run_id,) = sts.load_runs(name="tracked")["id"]
    assert sts.load(f"runs:/{run_id}/model").predict(PAIRS) == expected
    (package,) = released_store.glob("artifacts/models/*/artifacts")
    frame = pd.DataFrame(PAIRS, columns=["text_a", "text_b"])
    assert mlflow.pyfunc.load_model(package).predict(frame)["similarity"].tolist() == expected


def test_an_ablation_opens_from_its_folder_and_from_the_store(released_store, sts_cli):
    ablation = load_ablation(FORMAT_1 / "ablation")
    assert [variant.subject for variant in ablation.variants].count("rouge") == 2
    sts_cli("report", "ablated", "tracked", "--no-contrast", "--errors")
    page = (released_store.parent / "report.html").read_text(encoding="utf-8")
    assert f"{ablation.full.mean.pearson:.3f}" in page
