"""Models that release 0.2.0 saved or shipped give the scores and intervals that they gave."""

import numpy as np
import pytest

import sts
from tests.compatibility.released import EXPECTED_2, FORMAT_2, PAIRS_2
from tests.encoders.models import needs_torch

REAL = pytest.mark.real
MODELS = FORMAT_2 / "models"
SAVED = [
    pytest.param(folder.name, marks=[REAL] if folder.name == "distilled" else [])
    for folder in sorted(MODELS.glob("*/"))
]
# Processors and versions of ONNX Runtime round 8-bit arithmetic differently.
EXACT, EIGHT_BIT = 1e-4, 0.1
READY = [
    *((edition, EXACT) for edition in ("basic@1", "basic@2", "instant@1")),
    *(
        pytest.param(edition, EIGHT_BIT, marks=REAL)
        for edition in ("fast@1", "fast@2", "balanced@1", "multilingual@1")
    ),
    pytest.param("best@2", EIGHT_BIT, marks=[REAL, needs_torch]),
]


def assert_as_released(model, name, tolerance):
    scores = EXPECTED_2["scores"][name]
    assert model.predict(PAIRS_2) == pytest.approx(scores, abs=tolerance)
    if bounds := EXPECTED_2["intervals"].get(name):
        np.testing.assert_allclose(model.interval(np.array(scores)), bounds, atol=EXACT)


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_model_gives_its_values_and_can_be_saved_again(name, plugin, tmp_path, monkeypatch):
    monkeypatch.chdir(FORMAT_2)  # The tuned ones name their transformer by a relative path.
    model = sts.load(MODELS / name)
    model.save(tmp_path / "copy")
    for each in (model, sts.load(tmp_path / "copy")):
        assert_as_released(each, name, 1e-3)
    if features := EXPECTED_2["features"].get(name):
        for group in model.features.groups.values():
            for column, values in zip(group.columns(), group.transform(PAIRS_2).T, strict=True):
                assert values == pytest.approx(features[column], abs=EXACT), column


def test_trained_models_keep_their_scale_and_threshold():
    graded, yes_no = sts.load(MODELS / "trained"), sts.load(MODELS / "trained-yes-no")
    assert (graded.scale, graded.threshold) == ((0, 10), None)
    assert (yes_no.scale, yes_no.threshold) == ((0, 1), pytest.approx(0.4969, abs=1e-4))


@pytest.mark.parametrize(("edition", "tolerance"), READY)
def test_a_ready_model_gives_the_scores_that_it_gave(edition, tolerance):
    assert_as_released(sts.load(edition), edition, tolerance)
