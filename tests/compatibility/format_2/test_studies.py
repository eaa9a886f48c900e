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
OWN_CLASSES = "features.groups=[long_words,rouge] learner=power sweep=exponent"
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
        # The release hashed bytecode, so it stored this once for each of Python 3.11 to 3.13.
        (OWN_CLASSES, "exponent", 1),
    ],
    ids=["built-in", "named", "own classes"],
)
def test_a_stored_study_is_extended(overrides, setting, first, plugin, released_store, sts_cli):
    outcome = sts_cli("run", "--config-dir", plugin, *overrides.split(), *SWEEP.split())
    assert "which has 2 trials" in outcome.err
    values = pd.read_csv("out/trials.tsv", sep="\t")[setting]
    assert (len(values), values[0]) == (3, first)


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        ("++group.long_words.smoothing=2", "features and learner"),
        ("group.rouge.stem=false", "features and learner"),
        ("seed=1", "objective and features and learner"),
    ],
)
def test_a_study_on_own_classes_is_refused_to_another_sweep_and_kept_for_its_own(
    change, parts, plugin, released_store, sts_cli
):
    name = "sts-d825cd081d72895f"
    sweep = ["run", "--config-dir", plugin, *OWN_CLASSES.split(), *SWEEP.split()]
    sweep.append(f"sweep.study={name}")
    assert f"differs from this sweep in its {parts}" in sts_cli(*sweep, change, expect=2).err
    assert "which has 2 trials" in sts_cli(*sweep).err
    assert "which has 3 trials" in sts_cli(*sweep[:-1]).err


@pytest.mark.parametrize(
    "overrides",
    [
        pytest.param(each, marks=[pytest.mark.real] if "fast" in each or "tuned" in each else [])
        for each in FINGERPRINTS
    ],
)
def test_a_sweep_keeps_its_fingerprint(overrides):
    """A new setting of a learner or group belongs among the added ones of `migrations.studies`."""
    spec = load_spec(overrides.split())
    space = SearchSpace.parse(spec.config["sweep"]["space"], spec.learner, spec.features)
    assert fingerprint(tuning_spec(spec, None), space) == FINGERPRINTS[overrides]
