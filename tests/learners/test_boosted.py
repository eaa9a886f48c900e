import sys

import numpy as np
import pytest
from lightgbm import LGBMRegressor

from sts.errors import ResourceError
from sts.learners import BoostedRegressor, EnsembleRegressor, SupportVectorRegressor, boosted
from sts.learners.folds import seed_of
from tests.learners.tables import similarities


@pytest.mark.parametrize("max_depth", [1, -1])
def test_trees_predict_as_lightgbm_does(max_depth):
    table, gold = similarities(400, 5)
    ours = BoostedRegressor(n_estimators=40, max_depth=max_depth).fit(table - 0.3, gold)
    arguments = ours.get_params() | {"random_state": seed_of(0), "n_jobs": 1}
    theirs = LGBMRegressor(**arguments, subsample_freq=1, verbose=-1).fit(table - 0.3, gold)
    on_thresholds = np.tile(ours.forest_.threshold[:40, None], 5)
    unseen = np.vstack([similarities(2000, 5, seed=1)[0] * 2 - 0.5, on_thresholds, np.zeros(5)])
    np.testing.assert_allclose(ours.predict(unseen), theirs.booster_.predict(unseen), atol=1e-12)


def test_any_number_of_threads_gives_the_same(monkeypatch):
    monkeypatch.setattr(boosted, "_CELLS_PER_THREAD", 1)
    table, gold = similarities(3000, 8)
    one, two = (BoostedRegressor(n_estimators=10, n_jobs=n).fit(table, gold) for n in (1, 2))
    np.testing.assert_array_equal(one.predict(table), two.predict(table))


@pytest.mark.parametrize(("constraints", "rises"), [(None, False), (1, True), ([1, 0], True)])
def test_monotone_constraints(constraints, rises):
    table = np.random.default_rng(0).random((300, 2))
    learner = BoostedRegressor(n_estimators=50, monotone_constraints=constraints)
    learner.fit(table, np.sin(6 * table[:, 0]))
    predicted = learner.predict(np.column_stack([np.linspace(0, 1, 50), np.full(50, 0.5)]))
    assert (np.diff(predicted) >= 0).all() == rises


@pytest.fixture
def no_openmp(tmp_path, monkeypatch):
    """Make importing LightGBM fail as it does on a system without OpenMP."""
    failure = "raise OSError('libgomp.so.1: cannot open shared object file')"
    (tmp_path / "lightgbm.py").write_text(failure)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm")
    monkeypatch.chdir(tmp_path)


def test_training_without_openmp_says_what_to_install(no_openmp, sts_cli):
    with pytest.raises(ResourceError, match=r"libgomp1.*brew install libomp.*libgomp\.so\.1"):
        BoostedRegressor().fit(*similarities(20, 2))
    arguments = ["features.groups=[rouge]", "learner=ensemble", "tracking.enabled=false"]
    assert "apt install libgomp1" in sts_cli("run", *arguments, expect=2).err


def test_saved_trees_load_and_score_without_openmp(no_openmp, sts_cli):
    assert float(sts_cli("score", "--model", "basic", "A dog runs.", "A dog is running.").out) > 2.5


def test_ensemble_is_the_weighted_mean_under_its_own_seed():
    table, gold = similarities(100, 3)
    svr, trees = SupportVectorRegressor(gamma=1), BoostedRegressor(n_estimators=10)
    both = EnsembleRegressor(svr, trees, svr_weight=0.25, random_state=7).fit(table, gold)
    trees.set_params(random_state=7).fit(table, gold)
    expected = 0.25 * svr.fit(table, gold).predict(table) + 0.75 * trees.predict(table)
    np.testing.assert_allclose(both.predict(table), expected)
