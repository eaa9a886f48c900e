"""Studies that earlier releases stored must resume. Never regenerate the fixture or the names."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest

from sts.config import load_spec
from sts.sweeps.fingerprint import fingerprint
from sts.sweeps.objective import tuning_spec
from sts.sweeps.space import SearchSpace
from tests.compatibility.released import FIXTURES, FORMAT_1

DUMP = FIXTURES / "study-1" / "optuna.sql"
STUDIES = json.loads((FORMAT_1 / "studies.json").read_bytes())


def test_a_stored_study_is_extended(workspace, sts_cli):
    with closing(sqlite3.connect("mlruns/optuna.db")) as database:
        database.executescript(DUMP.read_text())
    sweep = ["run", "sweep=svr", "folds=2", "evaluate=cv", "tracking.enabled=false"]
    assert "which has 2 trials" in sts_cli(*sweep, "sweep.trials=3", "hydra.run.dir=out").err
    values = pd.read_csv("out/trials.tsv", sep="\t")["C"]
    assert values[:2].tolist() == pytest.approx([1, 2.537343454929767])
    assert values.nunique() == 3


@pytest.mark.parametrize(
    "overrides",
    [
        "features.groups=[rouge] sweep=both_phases",
        "features.groups=[rouge,length] learner=ensemble learner.lightgbm.n_estimators=20 "
        "sweep=svr sweep.study=mine",
    ],
)
def test_a_stored_study_resumes_under_its_default_name_or_its_own(
    overrides, released_store, sts_cli
):
    data = "data.train=[sample-train/news] data.test=[sample/news] folds=2 evaluate=cv"
    sweep = ["run", *f"{data} {overrides} tracking.enabled=false".split()]
    assert "which has 2 trials" in sts_cli(*sweep, "sweep.trials=3").err
    assert "which has 3 trials" in sts_cli(*sweep, "sweep.trials=3").err


@pytest.mark.parametrize(
    "overrides",
    [pytest.param(each, marks=[pytest.mark.real] * ("features" in each)) for each in STUDIES],
    ids=lambda overrides: overrides[:40],
)
def test_a_sweep_keeps_its_fingerprint_wherever_it_is_computed(overrides):
    """A new setting of a learner or group belongs among the added ones of `migrations.studies`."""
    spec = replace(load_spec(overrides.split()), cluster="tcp://127.0.0.1:8786", workers=3)
    space = SearchSpace.parse(spec.config["sweep"]["space"], spec.learner)
    assert fingerprint(tuning_spec(spec, None), space, 1) == STUDIES[overrides]["fingerprint"]
