from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from experiments.intervals import DESIGNS, simulate, simulate_formulas
from sts.evaluation.clusters import Clusters, cluster_keys
from sts.evaluation.decisions import Proportion
from sts.evaluation.measures import MEASURES
from sts.evaluation.metrics import evaluate
from sts.evaluation.paired import Estimate, estimates
from sts.evaluation.scored_set import ScoredSet, pool
from sts.evaluation.thresholds import recommend
from sts.runner.adaptation import _mean_r


def clustered(name="a", clusters=20, size=10, seed=0):
    """Return a set whose scores depend mostly on the first sentence."""
    generator, of_row = np.random.default_rng(seed), np.arange(clusters * size) // size
    gold, error = generator.normal(size=(2, clusters))[:, of_row]
    gold = gold + generator.normal(0, 0.3, len(gold))
    pairs = [(f"question {n}", f"{name} answer {row}") for row, n in enumerate(of_row)]
    return ScoredSet.of_texts(name, gold, gold + error, pairs)


def width(estimate):
    return estimate.interval.high - estimate.interval.low


def test_two_pairs_covary_exactly_if_they_share_a_sentence_or_a_group():
    generator = np.random.default_rng(0)
    texts, groups = generator.integers(25, size=(80, 2)), generator.integers(9, size=80)
    pairs = [(f"text {a}", f"Text {b}!") for a, b in texts]
    clusters = Clusters.of(cluster_keys(pairs, groups.tolist()))
    share = (texts[:, None, :, None] == texts[None, :, None, :]).any(axis=(2, 3))
    share |= groups[:, None] == groups
    values = generator.normal(size=80)
    assert clusters.signs @ clusters.sums(values) ** 2 == pytest.approx(values @ share @ values)


@pytest.mark.parametrize("name", MEASURES)
def test_a_clusters_effect_is_that_of_leaving_it_out(name):
    items = np.arange(900) // 3
    gold = 1.0 * (np.arange(900) % 3 == 0)
    scores = (gold + np.random.default_rng(0).normal(size=900)).round(1)
    scored, measure = ScoredSet("a", gold, scores, np.arange(900), 0.5, items), MEASURES[name]
    found = measure.jackknife(replace(scored, keys=1 + items[:, None]))
    expected = [
        measure.value(ScoredSet("a", gold[rest], scores[rest], np.arange(897), 0.5, items[:897]))
        - measure.value(scored)
        for rest in items != np.arange(300)[:, None]
    ]
    assert np.linalg.norm(found.effects - expected) < 0.04 * np.linalg.norm(expected)


@pytest.mark.parametrize(
    "design",
    [
        "459 independent pairs",
        "27 clusters of 17",
        "60 clusters of 2 to 100",
        "450 pairs of 150 sentences",
    ],
)
def test_intervals_cover_and_tests_keep_their_level(design):
    """The bounds allow for the noise of few trials. `experiments.intervals` runs many."""
    rates = simulate(DESIGNS[design], "pearson", trials=300)
    assert [rates.covered, rates.mean_covered] == pytest.approx([0.95, 0.95], abs=0.035)
    assert 0.01 <= rates.false_alarms <= 0.08
    assert rates.mean_false_alarms <= 0.08


def test_precision_is_covered_where_the_formulas_for_independent_pairs_fail():
    fisher, williams, precision = simulate_formulas(DESIGNS["27 clusters of 17"], trials=400)
    assert fisher < 0.75
    assert williams > 0.25
    assert precision == pytest.approx(0.95, abs=0.03)


def test_a_run_has_the_wider_interval_and_fishers_under_its_name():
    metrics = evaluate([clustered()])
    own, fisher = metrics.interval("a"), metrics.interval("a", "fisher")
    assert own.high - own.low > 2 * (fisher.high - fisher.low)


def test_sets_that_share_sentences_are_not_separate_evidence_for_their_mean():
    first, second = clustered("a"), clustered("b")
    second = replace(second, gold=second.gold + 1)
    found, alone = estimates([first, second]), estimates([first])["a"]
    of_tasks = Estimate.mean([alone, estimates([second], seed=1)["b"]])
    pooled = estimates([pool([first, replace(first, name="b", keys=second.keys)])])["pooled"]
    for mean in (found["weighted_mean"], of_tasks, pooled):
        assert width(mean) == pytest.approx(width(alone), rel=0.02)


def test_trainings_mean_over_folds_varies_by_group_even_if_a_fold_holds_one():
    folds, generator = np.arange(500) // 100, np.random.default_rng(0)
    gold = generator.normal(size=500)
    scores = gold + generator.normal(size=500) * np.array([0.1, 0.5, 1, 2, 4])[folds]
    pairs = [(f"first {row}", f"second {row}") for row in range(500)]
    plain, grouped = (
        _mean_r(ScoredSet.of_texts("all", gold, gold, pairs, groups), scores, folds, seed=0)
        for groups in (None, folds.tolist())
    )
    each_r = [np.corrcoef(gold[folds == n], scores[folds == n])[0, 1] for n in range(5)]
    assert [plain.value, grouped.value] == pytest.approx([np.mean(each_r)] * 2)
    assert width(grouped) > 3 * width(plain)


def test_a_sentence_that_every_pair_has_is_no_cluster():
    scored = clustered(clusters=60, size=1)
    pairs = [("the reference", f"answer {row}") for row in range(60)]
    one_reference = ScoredSet.of_texts("a", scored.gold, scored.predictions, pairs, ["same"] * 60)
    assert estimates([one_reference])["a"].interval == pytest.approx(
        estimates([scored])["a"].interval
    )


def test_two_clusters_show_nothing():
    estimate = estimates([clustered(clusters=2, size=100)])["a"]
    assert estimate.p > 0.05
    assert -1 <= estimate.interval.low < 0 < estimate.interval.high <= 1


def test_a_perfect_accuracy_is_not_certain():
    gold = np.arange(40) % 2.0
    metrics = evaluate([ScoredSet("a", gold, gold, np.arange(40), threshold=0.5)])
    expected = binomtest(40, 40).proportion_ci(0.95, "wilson")
    assert metrics.interval("a", "accuracy") == pytest.approx(expected)


@pytest.mark.parametrize("hits", [0, 13, 40])
def test_independent_cases_have_wilsons_interval(hits):
    clusters = clustered(clusters=40, size=1).clusters
    share = Proportion.of(np.arange(40) < hits, np.ones(40, bool), clusters)
    assert share.interval == pytest.approx(binomtest(hits, 40).proportion_ci(0.95, "wilson"))


def test_a_precision_that_rests_on_few_sentences_is_not_sure():
    is_yes, clusters = np.arange(200) < 100, clustered(clusters=10, size=20).clusters
    assert recommend(is_yes, 1.0 * is_yes, 0.9).precision.value == 1
    assert recommend(is_yes, 1.0 * is_yes, 0.9, clusters) is None
