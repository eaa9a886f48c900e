"""Studies that release 0.2.0 stored resume."""

import json

import pandas as pd
import pytest

from sts.config import load_spec
from sts.sweeps.fingerprint import fingerprint
from sts.sweeps.objective import tuning_spec
from sts.sweeps.space import SearchSpace
from tests.compatibility.released import FORMAT_2

FINGERPRINTS = json.loads((FORMAT_2 / "studies.json").read_bytes())
SWEEP = (
    "data.train=[sample-train/news] data.test=[sample/news] folds=2 evaluate=cv workers=1 "
    "tracking.enabled=false sweep.trials=3 hydra.run.dir=out"
)


@pytest.mark.parametrize(
    ("overrides", "setting", "first"),
    [
        (
            "features.groups=[rouge,symbols] features.respell=true features.passage_length=128 "
            "data.augment_symbols=0.1 sweep=svr",
            "C",
            1,
        ),
        pytest.param(
            "features.groups=[static] learner=lightgbm@1 sweep=lightgbm sweep.study=mine",
            "n_estimators",
            100,
            marks=pytest.mark.real,  # A run checks its pairs against the static vectors' teacher.
        ),
        # The digest of a user's code depends on Python's bytecode, so the store holds this study
        # once for each of Python 3.11, 3.12 and 3.13.
        ("features.groups=[long_words,rouge] learner=power sweep=exponent", "exponent", 1),
    ],
    ids=["built-in", "named", "own classes"],
)
def test_a_stored_study_is_extended(overrides, setting, first, plugin, released_store, sts_cli):
    outcome = sts_cli("run", "--config-dir", plugin, *overrides.split(), *SWEEP.split())
    assert "which has 2 trials" in outcome.err
    values = pd.read_csv("out/trials.tsv", sep="\t")[setting]
    assert (len(values), values[0]) == (3, first)


@pytest.mark.parametrize(
    "overrides",
    [
        pytest.param(each, marks=[pytest.mark.real] if "fast" in each or "tuned" in each else [])
        for each in FINGERPRINTS
    ],
)
def test_a_sweep_keeps_its_fingerprint(overrides):
    """A new setting of a learner or group belongs in the fingerprint's implied ones."""
    spec = load_spec(overrides.split())
    space = SearchSpace.parse(spec.config["sweep"]["space"], spec.learner, spec.features)
    assert fingerprint(tuning_spec(spec, None), space) == FINGERPRINTS[overrides]
