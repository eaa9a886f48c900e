"""Models that a release saved or shipped give the scores that they gave."""

import json
import os
import subprocess
import sys

import pytest

import sts
from tests.compatibility.released import EXPECTED, FORMAT_1, PAIRS
from tests.encoders.models import needs_torch

REAL = pytest.mark.real
FAMILIES = [
    *(
        pytest.param(name, marks=REAL)
        for name in ("surface", "knowledge", "corpus", "structure", "alignment", "neural-onnx")
    ),
    pytest.param("neural-torch", marks=[REAL, needs_torch]),
]
LEARNERS = [
    *("standard", "none", "linear", "feature_selection", "two_phase", "lightgbm", "ensemble"),
    "adapted",
]


@pytest.mark.parametrize("name", ["run", "two-phase"])
def test_a_model_opens_from_its_own_folder_and_from_a_runs(name):
    expected = json.loads((FORMAT_1 / "expected.json").read_bytes())
    scores = sts.load(FORMAT_1 / name).predict(expected["pairs"])
    assert scores == pytest.approx(expected["scores"][name], abs=1e-4)


@pytest.mark.parametrize("name", FAMILIES)
def test_every_group_gives_the_values_that_it_gave(name, monkeypatch):
    monkeypatch.chdir(FORMAT_1)  # Some name their corpus by a relative path.
    model = sts.load(FORMAT_1 / "models" / name)
    for group in model.features.groups.values():
        for column, values in zip(group.columns(), group.transform(PAIRS).T, strict=True):
            assert values == pytest.approx(EXPECTED["features"][column], abs=1e-3), column
    assert model.predict(PAIRS) == pytest.approx(EXPECTED["scores"][name], abs=5e-3)


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_gives_the_scores_that_it_gave_and_can_be_saved_again(name, tmp_path):
    model = sts.load(FORMAT_1 / "models" / name)
    model.save(tmp_path / "copy")
    for each in (model, sts.load(tmp_path / "copy")):
        assert each.predict(PAIRS) == pytest.approx(EXPECTED["scores"][name], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("basic", 1e-5),
        # Processors round 8-bit arithmetic differently.
        pytest.param("fast", 0.05, marks=REAL),
    ],
)
def test_a_ready_model_gives_the_scores_that_it_gave(name, tolerance):
    scores = sts.load(f"{name}@1").predict(PAIRS)
    assert scores == pytest.approx(EXPECTED["scores"][name], abs=tolerance)


def test_a_model_with_a_users_group_and_learner_opens():
    command = [sys.executable, "-m", "sts", "score", "--model", FORMAT_1 / "models" / "plugin"]
    path = os.pathsep.join([str(FORMAT_1 / "plugin"), *sys.path])
    plugins = {"PYTHONPATH": path, "STS_PLUGINS": "mine.groups,mine.learners"}
    printed = subprocess.check_output([*command, *PAIRS[0]], env=os.environ | plugins)
    assert float(printed) == pytest.approx(EXPECTED["scores"]["plugin"][0], abs=1e-4)


def test_the_fixtures_cover_every_released_group_and_learner():
    manifests = [json.loads(path.read_bytes()) for path in FORMAT_1.glob("models/*/manifest.json")]
    stored = {group["class"] for manifest in manifests for group in manifest["groups"]}
    names = (FORMAT_1 / "names.txt").read_text(encoding="utf-8").split()
    released = {name for name in names if name.startswith("sts.features.")}
    assert {name for name in released - stored if name.rpartition(".")[2][0].isupper()} == {
        "sts.features.FeatureGroup",
        "sts.features.SimilarityGroup",
    }
    kinds = {manifest["learner"]["kind"] for manifest in manifests}
    assert len(kinds - {"neighbours"}) == sum(name.endswith("Regressor") for name in names)
