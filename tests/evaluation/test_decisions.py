import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from sts.evaluation.decisions import decision_threshold, held_out_decisions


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
