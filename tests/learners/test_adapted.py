import numpy as np
import pytest
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.estimator_checks import parametrize_with_checks

from sts.learners import AdaptedRegressor, LinearRegressor
from sts.learners.state import export_learner, restore_learner
from tests.learners.tables import pearson


def rows(count, seed, extra=0.0):
    """Labels that follow the first column, on another scale, and by `extra` the second too."""
    generator = np.random.default_rng(seed)
    table = generator.normal(size=(count, 8))
    return table, 50 + 10 * (table[:, 0] + extra * abs(table[:, 1]) + generator.normal(size=count))


@pytest.fixture(scope="module")
def base():
    table, _ = rows(50, 99)
    return FrozenEstimator(LinearRegressor(alpha=1e-9).fit(table, table[:, 0]))


@parametrize_with_checks([AdaptedRegressor()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_few_labels_rescale_the_base_and_do_no_harm(base):
    table, gold = rows(2000, 100)
    for seed in range(10):
        scores = clone(AdaptedRegressor(base)).fit(*rows(100, seed)).predict(table)
        assert pearson(scores, gold) > pearson(base.predict(table), gold) - 0.02
        assert scores.mean() == pytest.approx(50, abs=4)


def test_many_labels_teach_what_the_base_lacks(base):
    table, gold = rows(2000, 100, extra=2)
    fitted = AdaptedRegressor(base).fit(*rows(1000, 0, extra=2))
    assert pearson(fitted.predict(table), gold) > pearson(base.predict(table), gold) + 0.2


def test_what_holds_only_within_groups_is_seldom_learned(base):
    groups, corrected = np.arange(200) % 10, 0
    for seed in range(10):
        generator = np.random.default_rng(100 + seed)
        table, gold = rows(200, seed)
        table[:, 1:] = generator.normal(size=(10, 7))[groups]
        gold += 20 * generator.normal(size=10)[groups]
        assert AdaptedRegressor(base).fit(table, gold).penalty_ is not None
        corrected += AdaptedRegressor(base).fit(table, gold, groups).penalty_ is not None
    assert corrected <= 3
    assert AdaptedRegressor(base).fit(table, gold, np.zeros(200)).penalty_ is None


@pytest.mark.parametrize("extra", [0, 3])
def test_storage_keeps_the_base(base, extra):
    table, gold = rows(150, 0, extra)
    once = AdaptedRegressor(base, (-1, 1)).fit(table, gold)
    for learner in (once, AdaptedRegressor(FrozenEstimator(once)), AdaptedRegressor()):
        restored = restore_learner(export_learner(learner.fit(table, gold)))
        np.testing.assert_array_equal(restored.predict(table), learner.predict(table))
