from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy.stats import binomtest, pearsonr, spearmanr
from sklearn.metrics import accuracy_score, average_precision_score, f1_score

from sts.evaluation.bootstrap import draw_counts
from sts.evaluation.measures import MEASURES
from sts.evaluation.metrics import evaluate
from sts.evaluation.scored_set import ScoredSet, pool

ORACLES = {
    "pearson": lambda gold, scores: pearsonr(gold, scores).statistic,
    "spearman": lambda gold, scores: spearmanr(gold, scores).statistic,
    "accuracy": lambda gold, scores: accuracy_score(gold, scores >= 0.5),
    "f1": lambda gold, scores: f1_score(gold, scores >= 0.5),
    "macro_f1": lambda gold, scores: f1_score(gold, scores >= 0.5, average="macro"),
    "average_precision": average_precision_score,
}


def yes_no(size=80, seed=0, name="a"):
    """Return a set with tied scores, whose last quarter repeats earlier pairs."""
    gold = 1.0 * (np.arange(size) % 3 == 0)
    scores = (gold + np.random.default_rng(seed).normal(size=size)).round(1)
    return ScoredSet(name, gold, scores, np.arange(size) % (size * 3 // 4), threshold=0.5)


@pytest.mark.parametrize("name", ORACLES)
def test_the_value_and_each_resample_are_what_the_libraries_compute(name):
    scored, measure, oracle = yes_no(), MEASURES[name], ORACLES[name]
    assert measure.value(scored) == pytest.approx(oracle(scored.gold, scored.predictions))
    (counts,) = draw_counts(scored.distinct_pairs, np.random.default_rng(1), 5)
    drawn = [partial(np.repeat, repeats=each[scored.pair_ids]) for each in counts]
    expected = [oracle(draw(scored.gold), draw(scored.predictions)) for draw in drawn]
    assert measure.resampled(scored, np.random.default_rng(1), 5) == pytest.approx(expected)


def test_a_tie_counts_against_the_right_candidate():
    scores = np.array([1, 2, 3, 1, 3, 3, 3, 1, 2, 0, 0, 1.0])
    items = ScoredSet("a", np.tile([0, 0, 1.0], 4), scores, np.arange(12), None, np.arange(12) // 3)
    values = evaluate([items]).values
    assert values["top1_accuracy_ci_low/a"] < values["top1_accuracy/a"] == 0.5
    assert "accuracy/a" not in values
    assert "top1_accuracy/a" not in evaluate([replace(items, items=np.arange(12))]).values


def test_the_randomisation_test_of_accuracy_is_mcnemars():
    first, second = yes_no(), yes_no(seed=3)
    one, other = ((each.predictions >= 0.5) == each.gold for each in (first, second))
    expected = binomtest(int((one & ~other).sum()), int((one != other).sum())).pvalue
    assert MEASURES["accuracy"].randomisation_p(first, second) == pytest.approx(expected)


def test_the_randomisation_test_of_f1_counts_every_exchange():
    first, second, f1 = yes_no(8), yes_no(8, seed=3), MEASURES["f1"]

    def gap(swapped):
        one = np.where(swapped, second.predictions, first.predictions)
        other = np.where(swapped, first.predictions, second.predictions)
        return abs(
            f1.value(replace(first, predictions=one)) - f1.value(replace(first, predictions=other))
        )

    gaps = np.array([gap(swapped) for swapped in product([False, True], repeat=8)])
    assert 1 > f1.randomisation_p(first, second) == pytest.approx(np.mean(gaps >= gaps[0] - 1e-12))


def test_a_run_has_the_measures_that_its_sets_allow():
    a, b = yes_no(), yes_no(40, name="b")
    metrics = evaluate([a, b], usual="spearman")
    for name in ORACLES:
        mean = metrics.values[f"{name}/weighted_mean"]
        assert mean == pytest.approx(
            (2 * metrics.values[f"{name}/a"] + metrics.values[f"{name}/b"]) / 3
        )
        low, high = metrics.interval("weighted_mean", name)
        assert low < mean < high
    assert MEASURES["spearman"].value(pool([a, b])) == metrics.values["spearman/pooled"]

    values = evaluate([a, replace(b, threshold=None)]).values
    assert {"f1/a", "average_precision/b"} <= values.keys()
    assert not {"f1/b", "f1/weighted_mean", "spearman/weighted_mean"} & values.keys()
