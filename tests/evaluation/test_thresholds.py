import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

from sts.data.pairs import SEMEVAL_SCALE
from sts.evaluation.thresholds import counts_by_threshold, cut_at, recommend

RANDOM = np.random.default_rng(0)
IS_YES = RANDOM.random(600) < 0.3
SCORES = (2 + 1.5 * IS_YES + RANDOM.normal(0, 0.6, 600)).round(3).clip(0, 5)


def test_the_recommended_cut_has_the_best_f1():
    precision, recall, _ = precision_recall_curve(IS_YES, SCORES)
    assert recommend(IS_YES, SCORES).f1 == pytest.approx(
        (2 * precision * recall / (precision + recall)).max()
    )


def test_a_precision_is_met_by_its_whole_interval_with_the_most_recall():
    best = recommend(IS_YES, SCORES, 0.9)
    cuts = [cut_at(score, IS_YES, SCORES) for score in SCORES[IS_YES]]
    assert best.precision.interval.low >= 0.9
    assert best.recall.hits == max(
        cut.recall.hits for cut in cuts if cut.precision.interval.low >= 0.9
    )
    assert recommend(IS_YES, SCORES, 0.999) is None


def test_the_threshold_is_a_short_number_between_the_answers():
    assert recommend(np.array([False, True]), np.array([3.1234, 3.1267])).threshold == 3.125


def test_counts_come_with_the_pairs_that_only_just_reach_each_threshold():
    scores = np.array([4.3, 4.9, 4.45, 4.26])
    counts = counts_by_threshold(scores, SEMEVAL_SCALE, lambda rows: rows.tolist())
    assert counts == [(4.75, 1, [(4.9, 1)]), (4.5, 1, []), (4.25, 4, [(4.3, 0), (4.26, 3)])]
