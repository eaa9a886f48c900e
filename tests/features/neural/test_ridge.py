import numpy as np
import pytest
from sklearn.linear_model import Ridge

from sts.features.neural.probe import fit_ridge


@pytest.mark.parametrize("width", [5, 80])
def test_equals_refitting_without_each_group(width):
    random = np.random.default_rng(0)
    table = random.normal(3, 2, (40, width))
    target = table[:, :3].sum(axis=1) + random.normal(size=40)
    groups = random.integers(25, size=40)
    fit = fit_ridge(table, target, groups)

    standard = (table - table.mean(axis=0)) / table.std(axis=0)
    ridge = Ridge(fit.penalty)
    whole = ridge.fit(standard, target).predict(standard)
    assert table @ fit.weights + fit.intercept == pytest.approx(whole)
    for group in set(groups):
        out = groups == group
        expected = ridge.fit(standard[~out], target[~out]).predict(standard[out])
        assert fit.held_out[out] == pytest.approx(expected)


def test_a_repeat_does_not_give_its_score_away():
    random = np.random.default_rng(0)
    table, noise = np.tile(random.normal(size=(60, 200)), (2, 1)), np.tile(random.random(60), 2)
    parted = fit_ridge(table, noise, np.arange(120)).held_out
    together = fit_ridge(table, noise, np.arange(120) % 60).held_out
    assert np.corrcoef(parted, noise)[0, 1] > 0.9
    assert np.corrcoef(together, noise)[0, 1] < 0.3


def test_constant_columns_give_the_mean():
    fit = fit_ridge(np.ones((3, 4)), np.array([1.0, 2.0, 6.0]), np.arange(3))
    assert fit.intercept == pytest.approx(3)
    assert fit.held_out == pytest.approx([4, 3.5, 1.5])
