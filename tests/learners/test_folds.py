import numpy as np
import pytest

from sts.errors import ConfigError, DataError
from sts.learners.folds import fold_ids, inner_folds


def test_folds_are_seeded_balanced_and_keep_groups_together():
    groups = np.random.default_rng(0).integers(0, 300, 1000)
    folds = fold_ids(groups, 5, seed=1)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert np.bincount(folds).tolist() == [200] * 5
    assert np.array_equal(folds, fold_ids(groups, 5, seed=1))
    assert not np.array_equal(folds, fold_ids(groups, 5, seed=2))


def test_rare_rows_are_dealt_evenly():
    rare = np.arange(200) % 40 == 0
    for seed in range(5):
        folds = fold_ids(np.arange(200), 5, seed, rare)
        assert sorted(folds[rare]) == [0, 1, 2, 3, 4]
        assert np.bincount(folds).tolist() == [40] * 5


def test_impossible_folds_are_refused():
    with pytest.raises(DataError, match="5 folds from 2 distinct"):
        fold_ids([7, 7, 8, 8, 8, 8], 5, seed=0)
    with pytest.raises(ConfigError, match="at least 2"):
        fold_ids([1, 2, 3], 1, seed=0)
    with pytest.raises(DataError, match="4 rows"):
        inner_folds(np.eye(4), [1, 2], 2, seed=0)


def test_identical_rows_share_a_fold_without_groups():
    folds = inner_folds(np.vstack([np.eye(20), np.eye(20)]), None, 5, seed=0)
    assert np.array_equal(folds[:20], folds[20:])
    assert set(folds) == set(range(5))
