"""What holds for every learner."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hydra.utils import get_class, instantiate
from omegaconf import OmegaConf
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from sts.errors import ConfigError
from sts.learners import (
    BoostedRegressor,
    EnsembleRegressor,
    FeatureSelectionRegressor,
    LinearRegressor,
    PassThroughRegressor,
    SupportVectorRegressor,
    TwoPhaseRegressor,
)
from sts.learners.state import export_learner, restore_learner
from tests.learners.tables import pearson, similarities

CONFIGS = sorted((Path(__file__).parents[2] / "conf" / "learner").glob("*.yaml"))
CONFIGS = [path for path in CONFIGS if "@" not in path.name]  # Frozen ones keep old defaults.
TREES = BoostedRegressor(n_estimators=20, learning_rate=0.3)
TRAINED = [
    SupportVectorRegressor(),
    SupportVectorRegressor(C=10, gamma=1, scaling="standard", relative_gamma=True),
    FeatureSelectionRegressor(n_subsets=6, folds=2, n_jobs=1),
    FeatureSelectionRegressor(search="forward", max_subset_size=2, folds=2, n_jobs=1),
    TwoPhaseRegressor(n_subsets=6, n_jobs=1),
    TwoPhaseRegressor(n_subsets=6, out_of_fold=True, folds=2, n_jobs=1),
    LinearRegressor(),
    TREES,
    EnsembleRegressor(lightgbm=TREES),
]
ALL = [*TRAINED, PassThroughRegressor(column=0)]


def name(learner):
    return type(learner).__name__


def check_without_data(learner):
    learner.check_settings()
    learner.check_columns(3)


def as_json(state):
    def encode(array):
        assert isinstance(array, np.ndarray)
        assert array.dtype.kind in "fib"
        return {"values": array.tolist(), "dtype": array.dtype.str, "shape": array.shape}

    return json.dumps(state, default=encode)


def from_json(text):
    def decode(item):
        if "dtype" not in item:
            return item
        return np.array(item["values"], dtype=item["dtype"]).reshape(item["shape"])

    return json.loads(text, object_hook=decode)


@parametrize_with_checks(list({name(learner): learner for learner in reversed(ALL)}.values()))
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("learner", ALL, ids=name)
def test_learns_and_survives_storage(learner):
    (table, gold), (unseen, unseen_gold) = similarities(150, 4), similarities(100, 4, seed=1)
    fitted = clone(learner).fit(table, gold)
    restored = restore_learner(from_json(as_json(export_learner(fitted))))
    assert pearson(fitted.predict(unseen), unseen_gold) > 0.8
    np.testing.assert_array_equal(restored.predict(unseen), fitted.predict(unseen))
    assert repr(restored) == repr(fitted)


@pytest.mark.parametrize("learner", TRAINED, ids=name)
def test_degenerate_tables(learner):
    table, gold = similarities(40, 3)
    constant = clone(learner).fit(table, np.full(40, 2.5))
    restored = restore_learner(from_json(as_json(export_learner(constant))))
    np.testing.assert_allclose(restored.predict(table), 2.5, atol=1e-6)
    padded = np.column_stack([table, np.full(40, 0.1)])
    assert pearson(clone(learner).fit(padded, gold).predict(padded), gold) > 0.7
    for rows in (np.zeros((40, 3)), table[:1], table[:2], table[:3]):
        assert np.isfinite(clone(learner).fit(rows, gold[: len(rows)]).predict(table)).all()


@pytest.mark.parametrize(
    "learner",
    [FeatureSelectionRegressor(folds=2), TwoPhaseRegressor(out_of_fold=True, folds=2)],
    ids=name,
)
def test_any_number_of_jobs_gives_the_same(learner):
    (table, gold), (unseen, _) = similarities(120, 7), similarities(5000, 7, seed=1)
    one, two = (clone(learner).set_params(n_jobs=n).fit(table, gold) for n in (1, 2))
    np.testing.assert_array_equal(one.predict(unseen), two.predict(unseen))


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_config_lists_every_argument_with_its_default(path):
    config = OmegaConf.load(path)
    default = get_class(config._target_)()
    arguments = set(inspect.signature(type(default)).parameters) - {"n_jobs", "random_state"}
    assert set(config) == arguments | {"_target_"}
    table, gold = similarities(40, 1)
    configured = instantiate(config)
    np.testing.assert_array_equal(
        configured.fit(table, gold).predict(table), default.fit(table, gold).predict(table)
    )
    if path.stem != "ensemble":
        assert configured.get_params() == default.get_params()


@pytest.mark.parametrize(
    ("learner", "key"),
    [
        (SupportVectorRegressor(C=0), "C"),
        (SupportVectorRegressor(gamma="wide"), "gamma"),
        (SupportVectorRegressor(epsilon=float("nan")), "epsilon"),
        (SupportVectorRegressor(scaling="robust"), "scaling"),
        (TwoPhaseRegressor(phase_two_gamma=-1), "phase_two_gamma"),
        (TwoPhaseRegressor(max_subset_size=0), "max_subset_size"),
        (TwoPhaseRegressor(subsets_of="groups"), "subsets_of"),
        (FeatureSelectionRegressor(search="backward"), "search"),
        (FeatureSelectionRegressor(search="forward", n_subsets=3), "n_subsets"),
        (FeatureSelectionRegressor(folds=1), "folds"),
        (BoostedRegressor(subsample=2), "subsample"),
        (BoostedRegressor(monotone_constraints=[1]), "monotone_constraints"),
        (EnsembleRegressor(svr_weight=1.5), "svr_weight"),
        (EnsembleRegressor(svr=SupportVectorRegressor(C=-1)), "C"),
        (LinearRegressor(alpha=0), "alpha"),
        (PassThroughRegressor(column=3), "column"),
    ],
)
def test_bad_argument_is_named(learner, key):
    with pytest.raises(ConfigError, match=f"learner.{key}"):
        learner.fit(*similarities(20, 3))
    with pytest.raises(ConfigError, match=f"learner.{key}"):
        check_without_data(learner)


def test_stored_learners_predict_without_their_solvers():
    table, gold = similarities(40, 3)
    states = as_json([export_learner(clone(learner).fit(table, gold)) for learner in ALL])
    program = f"""
import json, sys
import numpy as np
from sts.learners.state import restore_learner
{inspect.getsource(from_json)}
for state in from_json(sys.stdin.read()):
    restore_learner(state).predict(np.ones((2, 3)))
print([name for name in ("numba", "lightgbm", "sklearn.svm") if name in sys.modules])
"""
    done = subprocess.run(
        [sys.executable, "-c", program], input=states, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "[]"
