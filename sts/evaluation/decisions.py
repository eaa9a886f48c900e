"""This module turns scores into yes/no answers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Ints, Mask
from sts.data.tables.scales import rare_rows
from sts.evaluation.correlation import CONFIDENCE, Interval
from sts.progress import track


class Proportion(NamedTuple):
    """Counts the `hits` among a `total` of cases."""

    hits: int
    total: int

    @property
    def value(self) -> float:
        """Return the proportion as a number from 0 to 1."""
        return self.hits / self.total

    @property
    def interval(self) -> Interval:
        """Return Wilson's 95% interval, which is valid near 0 and 1 too."""
        from scipy.stats import binomtest

        return Interval(*binomtest(self.hits, self.total).proportion_ci(CONFIDENCE, "wilson"))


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
