"""This module turns scores into yes/no answers, and measures how good those are."""

import math
from collections.abc import Callable

import numpy as np

from sts.arrays import Floats, Ints, Mask
from sts.data.tables.scales import rare_rows
from sts.evaluation.bootstrap import RESAMPLES
from sts.evaluation.paired import Estimate
from sts.progress import track


def decision_threshold(is_yes: Mask, scores: Floats) -> float:
    """Return the cut between two neighbouring scores from which the answer should be yes.

    It is the most accurate cut or, if one answer is rare, that with the best F1 for this answer.
    """
    levels, level_of = np.unique(scores, return_inverse=True)
    if len(levels) == 1:
        return float(levels[0])
    # These count the rows below each cut.
    missed, true_noes = (np.cumsum(np.bincount(level_of, rows))[:-1] for rows in (is_yes, ~is_yes))
    errors = missed + (~is_yes).sum() - true_noes
    if (rare := rare_rows(is_yes)) is None:
        merit = -errors
    else:
        found = is_yes.sum() - missed if is_yes[rare].all() else true_noes
        merit = 2 * found / (2 * found + errors)
    best = int(np.argmax(merit))
    return float(levels[best : best + 2].mean())


def held_out_decisions(
    is_yes: Mask, scores: Floats, folds: Ints, scores_within: Callable[[Ints], Floats]
) -> Mask:
    """Return the answers when each fold is cut at a threshold chosen without its labels.

    Args:
        is_yes: The labels.
        scores: The scores out of fold.
        folds: The fold of each row, from 0.
        scores_within: Scores the rows at some positions, and learns from no others. The other
            folds' `scores` would not do, as their models have learned from this fold.
    """
    rests = [np.flatnonzero(folds != fold) for fold in range(folds.max() + 1)]
    thresholds = [
        decision_threshold(is_yes[rows], scores_within(rows))
        for rows in track(rests, "Choosing thresholds", len(rests))
    ]
    return scores >= np.take(thresholds, folds)


def accuracy(is_yes: Mask, said_yes: Mask) -> float:
    """Return the share of right answers."""
    return float(np.mean(is_yes == said_yes)) if len(is_yes) else math.nan


def f1(is_yes: Mask, said_yes: Mask) -> float:
    """Return the harmonic mean of the precision and the recall of yes."""
    total = int(is_yes.sum() + said_yes.sum())
    return 2 * int((is_yes & said_yes).sum()) / total if total else math.nan


def accuracy_estimate(is_yes: Mask, said_yes: Mask, pair_ids: Ints, seed: int) -> Estimate:
    """Return the accuracy, with its value in each bootstrap resample of the distinct pairs."""
    return _ratio(1.0 * (is_yes == said_yes), np.ones(len(is_yes)), pair_ids, seed)


def f1_estimate(is_yes: Mask, said_yes: Mask, pair_ids: Ints, seed: int) -> Estimate:
    """Return the F1 of yes, with its value in each bootstrap resample of the distinct pairs."""
    return _ratio(2.0 * (is_yes & said_yes), 1.0 * is_yes + said_yes, pair_ids, seed)


def _ratio(above: Floats, below: Floats, pair_ids: Ints, seed: int) -> Estimate:
    """Resample a ratio of sums. The draws ignore the values, so two models' results are paired."""
    by_pair = np.stack([np.bincount(pair_ids, above), np.bincount(pair_ids, below)])
    generator, size = np.random.default_rng(seed), by_pair.shape[1]
    draws = (generator.integers(size, size=size) for _ in range(RESAMPLES))
    sums = np.array([by_pair @ np.bincount(drawn, minlength=size) for drawn in draws])
    with np.errstate(invalid="ignore"):
        return Estimate(float(above.sum() / below.sum()), sums[:, 0] / sums[:, 1])
