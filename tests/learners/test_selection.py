import numpy as np
import pytest

from sts.learners import FeatureSelectionRegressor
from sts.learners.folds import fold_ids, seed_of
from tests.learners.tables import pearson, similarities, smoreg


@pytest.mark.parametrize("search", ["exhaustive", "forward"])
def test_finds_the_columns_that_matter(search):
    table = np.random.default_rng(0).random((150, 5))
    gold = np.sin(6 * table[:, 1]) + 2 * table[:, 3]
    learner = FeatureSelectionRegressor(search, gamma=5, folds=3).fit(table, gold)
    assert learner.selected_.tolist() == [1, 3]
    assert len(learner.scores_) == (31 if search == "exhaustive" else 5 + 4 + 3)


def test_scores_are_cross_validated_correlations():
    table, gold = similarities(200, 2)
    groups = np.arange(200) // 2
    learner = FeatureSelectionRegressor(folds=2).fit(table, gold, groups=groups)
    folds = fold_ids(groups, 2, seed_of(0))
    for subset, score in zip(learner.subsets_, learner.scores_, strict=True):
        held_out = np.empty(200)
        for out in (folds == 0, folds == 1):
            held_out[out] = smoreg(table[~out][:, subset], gold[~out], table[out][:, subset])
        assert score == pytest.approx(pearson(held_out, gold), abs=0.005)


def test_a_constant_column_has_no_score():
    table, gold = similarities(60, 2)
    table[:, 0] = 1
    learner = FeatureSelectionRegressor().fit(table, gold)
    assert np.isnan(learner.scores_[0])
    assert 1 in learner.selected_
