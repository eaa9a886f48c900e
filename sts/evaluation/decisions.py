"""This module turns scores into yes/no answers."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Ints, Mask
from sts.data.tables.scales import rare_rows
from sts.evaluation.clusters import Clusters
from sts.evaluation.correlation import CONFIDENCE, Interval
from sts.progress import track

_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
_NOISE = 1e-10


class Proportion(NamedTuple):
    """Counts the `hits` among a `total` of cases.

    If the cases are not independent, `effective` is the number of independent ones that they are
    worth.
    """

    hits: int
    total: int
    effective: float | None = None

    @classmethod
    def of(cls, is_hit: Mask, is_case: Mask, clusters: Clusters | None = None) -> "Proportion":
        """Return the share of hits among the rows that are cases, allowing for their clusters."""
        plain = cls(int((is_hit & is_case).sum()), int(is_case.sum()))
        if clusters is None or not plain.total:
            return plain
        shares = clusters.sums(is_case) / plain.total
        excess = clusters.sums(is_case * (is_hit - plain.value)) / plain.total
        changes = np.divide(-excess, 1 - shares, out=np.zeros_like(shares), where=shares < 1)
        jackknife = clusters.jackknife(changes, shares)
        if math.isclose(jackknife.size, plain.total):  # No two cases share anything.
            return plain
        # This is Korn and Graubard's (1998) effective size. If the clusters do not differ at all,
        # nothing shows how alike their cases are, so each cluster counts as one case.
        effective = jackknife.size
        if jackknife.margin > _NOISE:
            effective = plain.value * (1 - plain.value) * (_Z / jackknife.margin) ** 2
        return plain._replace(effective=min(effective, plain.total))

    @property
    def value(self) -> float:
        """Return the proportion as a number from 0 to 1."""
        return self.hits / self.total

    @property
    def interval(self) -> Interval:
        """Return Wilson's 95% interval, which is valid near 0 and 1 too."""
        share, weight = self.value, _Z**2 / (self.effective or self.total)
        margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4)
        low, high = ((share + weight / 2 + side * margin) / (1 + weight) for side in (-1, 1))
        return Interval(low if self.hits else 0.0, high if self.hits < self.total else 1.0)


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
