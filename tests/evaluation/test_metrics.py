import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from sts.data.pairs import Scale
from sts.evaluation.bootstrap import percentile_interval
from sts.evaluation.correlation import fisher_interval, spearman
from sts.evaluation.decisions import decision_threshold
from sts.evaluation.measures import PEARSON
from sts.evaluation.metrics import evaluate
from sts.evaluation.published import PUBLISHED
from sts.evaluation.scored_set import ScoredSet


def scored(name, n, seed=0, noise=1.0):
    chance = np.random.default_rng(seed)
    gold = chance.integers(6, size=n).astype(float)
    return ScoredSet(name, gold, gold + noise * chance.normal(size=n), np.arange(n))


@pytest.mark.parametrize(
    ("r", "n", "expected"), [(0.396, 66, (0.170289, 0.582229)), (0.7, 750, (0.661564, 0.734768))]
)
def test_fisher_interval(r, n, expected):
    assert fisher_interval(r, n) == pytest.approx(expected, abs=1e-6)


def test_spearman_shares_ranks_between_ties_as_scipy_does():
    gold, predictions = np.random.default_rng(0).integers(6, size=(2, 40)).astype(float)
    assert spearman(gold, predictions) == pytest.approx(stats.spearmanr(gold, predictions)[0])


def test_metrics_agree_with_scipy():
    sets = [scored("a", 50), scored("b", 150, seed=1, noise=3)]
    values = evaluate(sets).values
    r = [stats.pearsonr(each.gold, each.predictions)[0] for each in sets]
    assert values["pearson/weighted_mean"] == pytest.approx((r[0] + 3 * r[1]) / 4)
    assert values["spearman/a"] == pytest.approx(
        stats.spearmanr(sets[0].gold, sets[0].predictions)[0]
    )
    assert values["pearson_ci_low/weighted_mean"] < values["pearson/weighted_mean"]
    assert values["pearson_ci_high/weighted_mean"] > values["pearson/weighted_mean"]


def test_a_set_that_no_system_could_score_is_left_out_of_the_mean():
    good = scored("good", 50)
    flat = ScoredSet("flat", np.full(9, 2.0), np.arange(9.0), np.arange(9))
    metrics = evaluate([good, scored("tiny", 3), flat])
    assert metrics.undefined == {
        "pearson/tiny": "fewer than 4 scored pairs",
        "pearson/flat": "the gold scores are constant",
    }
    assert metrics.values["pearson/weighted_mean"] == pytest.approx(metrics.values["pearson/good"])


def test_constant_predictions_make_the_mean_undefined():
    lazy = ScoredSet("lazy", np.arange(9.0), 2 + 1e-15 * np.arange(9), np.arange(9))
    metrics = evaluate([scored("good", 50), lazy])
    assert math.isnan(metrics.values["pearson/weighted_mean"])
    assert metrics.undefined["pearson/weighted_mean"] == "the predictions are constant on lazy"


def test_repeating_every_pair_does_not_narrow_the_bootstrap():
    once = scored("a", 60)
    thrice = ScoredSet("a", *(np.tile(x, 3) for x in (once.gold, once.predictions, once.pair_ids)))
    first, second = (
        percentile_interval(PEARSON.resampled(s, np.random.default_rng(0))) for s in (once, thrice)
    )
    assert first == pytest.approx(second)


def test_threshold_and_f1():
    is_yes = np.array([0, 0, 1, 0, 1, 1, 1], dtype=bool)
    scores = np.array([0.1, 0.2, 0.3, 0.3, 0.6, 0.7, 0.9])
    threshold = decision_threshold(is_yes, scores)
    assert np.sum((scores >= threshold) == is_yes) == 6


def test_a_published_mean_covers_exactly_our_sets():
    public_2013 = {"sts2013/FNWN": 189, "sts2013/headlines": 750, "sts2013/OnWN": 561}
    assert PUBLISHED["multilayer"].weighted_mean(public_2013) == pytest.approx(0.738, abs=5e-4)
    assert PUBLISHED["thesis_two_phase"].weighted_mean(public_2013) == pytest.approx(
        0.669, abs=5e-4
    )
    assert PUBLISHED["multilayer"].weighted_mean(public_2013 | {"SMT.txt": 750}) is None


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e200])
def test_a_prediction_that_is_no_usable_number_is_the_stated_reason(value):
    broken = scored("broken", 30)
    broken.predictions[3] = value
    metrics = evaluate([scored("sound", 30), broken])
    for name in ("broken", "weighted_mean", "pooled", "pooled_normalised"):
        assert math.isnan(metrics.values[f"pearson/{name}"])
        assert "some predictions are NaN or beyond" in metrics.undefined[f"pearson/{name}"]


def test_repeating_a_few_pairs_does_not_make_a_correlation():
    ids = np.arange(60) % 2
    repeated = ScoredSet("repeated", 5.0 * ids, 1.0 + ids, ids)
    alone = evaluate([repeated])
    assert all(map(math.isnan, alone.values.values()))
    assert alone.undefined["pearson/repeated"] == "fewer than 4 distinct pairs"
    beside = evaluate([repeated, scored("sound", 30)]).values
    assert beside["pearson/weighted_mean"] == pytest.approx(beside["pearson/sound"])


def test_pooling_gives_no_credit_for_knowing_a_sets_scale():
    low, high = scored("low", 200, noise=100), scored("high", 200, seed=1, noise=100)
    low, high = (replace(each, predictions=each.predictions % 5) for each in (low, high))
    percent = replace(high, gold=20 * high.gold, predictions=20 * high.predictions)
    expected = evaluate([low, high]).values
    assert abs(expected["pearson/pooled"]) < 0.15
    found = evaluate([low, percent], scales=[Scale(0, 5), Scale(0, 100)]).values
    assert found == pytest.approx(expected, abs=1e-3)


def test_repeating_every_pair_does_not_narrow_a_sets_interval():
    once = scored("a", 60)
    thrice = ScoredSet("a", *(np.tile(x, 3) for x in (once.gold, once.predictions, once.pair_ids)))
    assert evaluate([thrice]).interval("a") == pytest.approx(
        evaluate([once]).interval("a"), abs=0.01
    )
