"""Reference values are from the tests of cocor 1.1-4, or follow from the published formulas."""

import math

import numpy as np
import pytest
from scipy.stats import pearsonr
from threadpoolctl import threadpool_limits

from sts.errors import DataError
from sts.evaluation.correlation import fisher_interval, pearson
from sts.evaluation.paired import estimates
from sts.evaluation.scored_set import ScoredSet
from sts.evaluation.significance import against_zero, holm, steiger, williams, zou_interval

FORMULAS = (zou_interval, williams, steiger)


@pytest.mark.parametrize(
    ("correlations", "zou", "t", "z"),
    [
        ((0.396, 0.179, 0.088, 66), (-0.092902, 0.516760), 1.3809, 1.3678),
        ((0.2, 0.5, 0.1, 315), (-0.430712, -0.167490), -4.4950, -4.4152),
        ((0.87, 0.89, 0.95, 750), (-0.031184, -0.009765), -3.8438, -3.8146),
    ],
)
def test_reference_values(correlations, zou, t, z):
    assert zou_interval(*correlations) == pytest.approx(zou, abs=1e-6)
    assert williams(*correlations).statistic == pytest.approx(t, abs=1e-4)
    assert steiger(*correlations).statistic == pytest.approx(z, abs=1e-4)


def test_reference_p_values():
    assert williams(0.3, 0.4, 0.5, 100) == pytest.approx((-1.0767, 0.2843), abs=1e-4)
    assert steiger(0.3, 0.4, 0.5, 100) == pytest.approx((-1.0718, 0.2838), abs=1e-4)
    assert steiger(0.4, 0.5, 0.1, 103).statistic == pytest.approx(-0.8887185, abs=1e-7)


def test_against_zero_agrees_with_scipy():
    expected = pearsonr(*np.random.default_rng(0).normal(size=(2, 30)))
    assert against_zero(expected.statistic, 30).p == pytest.approx(expected.pvalue)
    assert against_zero(1.0, 30).p == 0


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("triple", [(0.87, 0.89, 0.04), (1.2, 1.2, 1.0), (0.5, 0.6, 1.0)])
def test_impossible_correlations_are_rejected(formula, triple):
    with pytest.raises(DataError, match="No data has"):
        formula(*triple, 750)


@pytest.mark.parametrize("formula", FORMULAS)
def test_undefined_stays_undefined(formula):
    assert np.isnan([formula(math.nan, 0.5, math.nan, 50), formula(0.4, 0.5, 0.5, 3)]).all()


@pytest.mark.parametrize("test", [williams, steiger])
def test_equal_mirrored_and_perfect_systems(test):
    assert test(0.6, 0.6, 1.0, 50) == (0, 1)
    assert zou_interval(0.6, 0.6, 1.0, 50) == (0, 0)
    assert test(0.3, -0.3, -1.0, 50) == against_zero(0.3, 50)
    assert test(1.0, 0.6, 0.6, 50).p < 1e-6
    low, high = fisher_interval(0.6, 50)
    assert zou_interval(1.0, 0.6, 0.6, 50) == pytest.approx((1 - high, 1 - low))


def test_holm_steps_down_and_skips_undefined():
    adjusted = holm([0.01, math.nan, 0.04, 0.03, 0.005, 0.9])
    assert adjusted == pytest.approx([0.04, math.nan, 0.09, 0.09, 0.025, 0.9], nan_ok=True)
    assert holm([0.6, 0.7]) == [1, 1]


def simulate(generator, r1, r2, r12, n):
    covariance = [[1, r1, r2], [r1, 1, r12], [r2, r12, 1]]
    return generator.multivariate_normal(np.zeros(3), covariance, n, method="cholesky").T


def test_formulas_cover_and_keep_their_level():
    generator, n, hits = np.random.default_rng(0), 150, []
    for _ in range(2000):
        gold, a, b = simulate(generator, 0.7, 0.6, 0.8, n)
        r1, r2, r12 = pearson(gold, a), pearson(gold, b), pearson(a, b)
        fisher, zou = fisher_interval(r1, n), zou_interval(r1, r2, r12, n)
        gold, a, b = simulate(generator, 0.7, 0.7, 0.8, n)
        equal = pearson(gold, a), pearson(gold, b), pearson(a, b), n
        kept = [test(*equal).p >= 0.05 for test in (williams, steiger)]
        hits.append([fisher.low < 0.7 < fisher.high, zou.low < 0.1 < zou.high, *kept])
    assert np.mean(hits, axis=0) == pytest.approx(0.95, abs=0.02)


@pytest.fixture
def one_thread():
    """Threads only slow down thousands of small products, badly so on a busy machine."""
    with threadpool_limits(1):
        yield


def test_paired_bootstrap_covers_although_pairs_repeat(one_thread):
    generator, hits = np.random.default_rng(0), []
    truths = {"one": (0.7, 0.6, 0.8), "two": (0.5, 0.5, 0.6)}
    ids = np.tile(np.arange(200), 2)
    for seed in range(2000):
        drawn = {name: simulate(generator, *r, 200)[:, ids] for name, r in truths.items()}
        first, second = (
            estimates([ScoredSet(name, x[0], x[k], ids) for name, x in drawn.items()], seed, 500)
            for k in (1, 2)
        )
        checks = [
            (first["one"] - second["one"], 0.1),
            (first["weighted_mean"] - second["weighted_mean"], 0.05),
            (first["weighted_mean"], 0.6),
        ]
        hits.append([each.interval.low < truth < each.interval.high for each, truth in checks])
    assert np.mean(hits, axis=0) == pytest.approx(0.95, abs=0.02)


def test_a_set_scored_twice_is_not_twice_the_evidence():
    gold, a, _ = simulate(np.random.default_rng(0), 0.7, 0.6, 0.8, 100)
    found = estimates([ScoredSet(name, gold, a, np.arange(100)) for name in ("x", "pooled.x")])
    assert found["weighted_mean"].interval == pytest.approx(found["x"].interval)
