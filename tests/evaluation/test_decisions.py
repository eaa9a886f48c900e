import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from sts.evaluation.decisions import (
    accuracy_estimate,
    decision_threshold,
    f1_estimate,
    held_out_decisions,
)


def noisy(share, size=400):
    generator = np.random.default_rng(0)
    is_yes = generator.random(size) < share
    return is_yes, (is_yes + generator.normal(size=size)).round(1)


@pytest.mark.parametrize(
    ("share", "merit"),
    [(0.5, accuracy_score), (0.05, f1_score), (0.95, lambda gold, said: f1_score(~gold, ~said))],
)
def test_the_threshold_is_the_best_by_the_measure_that_suits(share, merit):
    is_yes, scores = noisy(share)
    best = max(merit(is_yes, scores >= cut) for cut in np.unique(scores)[1:])
    assert merit(is_yes, scores >= decision_threshold(is_yes, scores)) == pytest.approx(best)


def test_no_fold_chooses_its_own_threshold():
    is_yes, folds = np.array([False, True, False, True]), np.array([0, 0, 1, 1])
    scores = np.array([0.1, 0.2, 0.8, 0.9])
    said_yes = held_out_decisions(is_yes, scores, folds, scores.take)
    assert said_yes.tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("estimate", "oracle"), [(accuracy_estimate, accuracy_score), (f1_estimate, f1_score)]
)
def test_a_repeated_pair_is_no_more_evidence(estimate, oracle):
    is_yes, scores = noisy(0.3)
    columns = is_yes, scores > 0.5, np.arange(len(scores))
    once, thrice = estimate(*columns, 0), estimate(*(np.tile(each, 3) for each in columns), 0)
    assert once.interval.low < once.value == pytest.approx(oracle(*columns[:2]))
    assert once.value < once.interval.high
    assert thrice.interval == pytest.approx(once.interval)
