"""What a release has stored must open in every later one. Never regenerate these fixtures."""

import json
from pathlib import Path

import pytest

import sts
from sts.config.stored import stored_spec
from sts.runner.folder import load_record

FORMAT_1 = Path(__file__).with_name("fixtures") / "format-1"


@pytest.mark.parametrize("name", ["run", "two-phase"])
def test_a_stored_model_gives_the_scores_it_gave(name):
    expected = json.loads((FORMAT_1 / "expected.json").read_bytes())
    scores = sts.load(FORMAT_1 / name).predict(expected["pairs"])
    assert scores == pytest.approx(expected["scores"][name], abs=1e-4)


def test_a_stored_run_opens_whole():
    record = load_record(FORMAT_1 / "run")
    r = record.predictions["gold"].corr(record.predictions["prediction"])
    assert record.metrics.values["pearson/news"] == pytest.approx(r)
    assert (len(record.out_of_fold), len(record.test_features)) == (90, 45)
    assert stored_spec(record).features.columns == list(record.column_groups)
