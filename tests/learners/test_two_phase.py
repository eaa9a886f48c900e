import tracemalloc

import numpy as np
import pytest
from joblib import parallel_config

from sts.errors import ConfigError
from sts.learners import (
    FeatureSelectionRegressor,
    SupportVectorRegressor,
    TwoPhaseRegressor,
    two_phase,
)
from sts.learners.folds import fold_ids, seed_of
from sts.learners.state import export_learner, restore_learner
from sts.learners.svr import solver
from tests.learners.tables import pearson, similarities, smoreg


def loop(subsets, train, gold, unseen, **settings):
    return np.column_stack([smoreg(train[:, s], gold, unseen[:, s], **settings) for s in subsets])


@pytest.mark.parametrize(("gamma", "falls_back"), [(0.01, False), (10, True)])
def test_is_the_thesis_recipe(gamma, falls_back):
    (train, gold), (unseen, _) = similarities(300, 4), similarities(100, 4, seed=1)
    learner = TwoPhaseRegressor(gamma=gamma, phase_two_gamma=0.1).fit(train, gold)
    assert len(np.unique(learner.subsets_, axis=0)) == 15
    assert (learner.n_fallbacks_ > 0) == falls_back
    first = loop(learner.subsets_, train, gold, np.vstack([train, unseen]), gamma=gamma)
    np.testing.assert_allclose(learner.transform(unseen), first[300:], atol=0.01)
    expected = smoreg(first[:300], gold, first[300:], gamma=0.1)
    np.testing.assert_allclose(learner.predict(unseen), expected, atol=0.01)


def test_out_of_fold_trains_phase_two_on_held_out_groups():
    (train, gold), (unseen, _) = similarities(200, 3), similarities(50, 3, seed=1)
    groups = np.arange(200) // 4
    learner = TwoPhaseRegressor(gamma=5, out_of_fold=True, folds=2, phase_two_gamma=0.1)
    learner.fit(train, gold, groups=groups)
    folds, held_out = fold_ids(groups, 2, seed_of(0)), np.empty((200, 7))
    for out in (folds == 0, folds == 1):
        held_out[out] = loop(learner.subsets_, train[~out], gold[~out], train[out], gamma=5)
    expected = smoreg(held_out, gold, learner.transform(unseen), gamma=0.1)
    np.testing.assert_allclose(learner.predict(unseen), expected, atol=0.05)


def test_all_2047_subsets_are_stored_in_a_few_small_arrays():
    learner = TwoPhaseRegressor().fit(*similarities(200, 11))
    assert learner.subsets_.shape == (2047, 11)
    parts = [part for part in export_learner(learner)["fitted"].values() if isinstance(part, dict)]
    arrays = [item for part in parts for item in part.values() if isinstance(item, np.ndarray)]
    assert len(arrays) < 20
    assert sum(array.nbytes for array in arrays) < 1e6


def test_landmarks_match_the_exact_phase_two():
    (train, gold), (unseen, unseen_gold) = similarities(1500, 6), similarities(1000, 6, seed=1)
    learner = TwoPhaseRegressor(phase_two_gamma=0.3)
    exact = learner.fit(train, gold).predict(unseen)
    assert len(learner.phase_two_.weights) > 600
    approximate = learner.set_params(phase_two_solver="landmarks").fit(train, gold).predict(unseen)
    restored = restore_learner(export_learner(learner))
    np.testing.assert_array_equal(restored.predict(unseen), approximate)
    assert len(learner.phase_two_.weights) <= 600
    assert pearson(approximate, unseen_gold) == pytest.approx(pearson(exact, unseen_gold), abs=3e-3)
    assert np.abs(approximate - exact).mean() < 0.01


@pytest.mark.parametrize(
    ("name", "n_rows", "exact"),
    [("auto", 6000, True), ("auto", 6001, False), ("exact", 6001, True), ("landmarks", 9, False)],
)
def test_phase_twos_solver_follows_the_size_unless_it_is_forced(name, n_rows, exact):
    assert two_phase.is_exact(name, n_rows) == exact


def test_a_solver_that_is_unknown_or_would_exhaust_memory_is_refused():
    with pytest.raises(ConfigError, match="phase_two_solver must be one of auto, exact, land"):
        TwoPhaseRegressor(phase_two_solver="fast").fit(*similarities(10, 2))
    with pytest.raises(ConfigError, match="100,000 would need a matrix of 80 GB"):
        TwoPhaseRegressor(phase_two_solver="exact").fit(*similarities(100_000, 2))


@pytest.mark.parametrize(
    "learner",
    [
        TwoPhaseRegressor(out_of_fold=True, folds=2),
        TwoPhaseRegressor(gamma=10, phase_two_gamma=0.01),
        FeatureSelectionRegressor(folds=2),
        SupportVectorRegressor(),
        SupportVectorRegressor(gamma=10),
    ],
    ids=repr,
)
def test_many_rows_need_neither_a_square_matrix_nor_libsvm(learner, monkeypatch):
    train, gold = similarities(31_000, 2)
    learner.fit(train[:50], gold[:50])  # compiles outside the trace
    monkeypatch.delattr(solver, "solve_libsvm")
    # A low limit on the rank sends the narrow kernels to the fallback, and keeps that quick.
    monkeypatch.setattr(solver, "_MOST_FACTOR_CELLS", 0)
    monkeypatch.setattr(solver, "_LANDMARKS", 40)
    tracemalloc.start()
    learner.fit(train, gold)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 31_000**2 / 5
    assert pearson(learner.predict(train[:1000]), gold[:1000]) > 0.8


def test_phase_one_runs_on_another_joblib_backend():
    train, gold = similarities(60, 5)
    here = TwoPhaseRegressor(n_jobs=2).fit(train, gold)
    with parallel_config("loky"):
        there = TwoPhaseRegressor(n_jobs=2).fit(train, gold)
    np.testing.assert_array_equal(here.predict(train), there.predict(train))


@pytest.mark.parametrize("learner", [TwoPhaseRegressor(), FeatureSelectionRegressor()])
@pytest.mark.parametrize("n_columns", [13, 300])
def test_too_many_subsets_are_refused_with_the_ways_out(learner, n_columns):
    ways = r"learner.max_subset_size.*learner.n_subsets.*learner.subsets_of=groups"
    with pytest.raises(ConfigError, match=ways):
        learner.check_columns(n_columns, None)
    with pytest.raises(ConfigError, match=ways):
        learner.fit(*similarities(10, n_columns))


def test_the_three_ways_out():
    def subsets(**arguments):
        learner = TwoPhaseRegressor(**arguments)
        return learner.fit(*similarities(20, 20), column_groups=list("aabc" * 5)).subsets_

    assert np.bincount(subsets(max_subset_size=2).sum(axis=1)).tolist() == [0, 20, 190]
    assert subsets(subsets_of="groups").sum(axis=1).tolist() == [10, 5, 5, 15, 15, 10, 20]
    sample = subsets(n_subsets=30)
    assert len(np.unique(sample, axis=0)) == 30
    assert np.array_equal(sample, subsets(n_subsets=30))
    assert not np.array_equal(sample, subsets(n_subsets=30, random_state=1))
