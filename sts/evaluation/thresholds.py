"""Tells what each threshold would give: precision and recall, or without labels, how many pairs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Ints, Mask
from sts.data.pairs import Pair, Scale
from sts.evaluation.clusters import Clusters
from sts.evaluation.decisions import Proportion

_STEPS = 20
_EXAMPLES = 2
_MOST_CUTS = 2_000
_MOST_PLACES = 10


class Cut(NamedTuple):
    """Holds what comes of taking the pairs from one threshold up for yes."""

    threshold: float
    precision: Proportion
    recall: Proportion

    @property
    def f1(self) -> float:
        """Return the harmonic mean of precision and recall."""
        return 2 * self.precision.hits / (self.precision.total + self.recall.total)


class Count(NamedTuple):
    """Holds how many pairs reach a threshold, and the scores and texts of the lowest of them."""

    threshold: float
    pairs: int
    examples: list[tuple[float, Pair]]


def cut_at(threshold: float, is_yes: Mask, scores: Floats, clusters: Clusters | None = None) -> Cut:
    """Return the precision and the recall at a threshold, allowing for the pairs' `clusters`."""
    is_taken = scores >= threshold
    precision = Proportion.of(is_yes, is_taken, clusters)
    return Cut(threshold, precision, Proportion.of(is_taken, is_yes, clusters))


def usual_thresholds(scale: Scale, scores: Floats) -> list[float]:
    """Return round thresholds along the scale, from the highest down, that part these scores."""
    steps = np.linspace(scale.high, scale.low, _STEPS + 1).round(_MOST_PLACES)
    reached = len(scores) - np.searchsorted(np.sort(scores), steps)
    is_first_of_all = np.cumsum(reached == len(scores)) <= 1
    return steps[(reached > 0) & is_first_of_all].tolist()


def recommend(
    is_yes: Mask, scores: Floats, precision: float | None = None, clusters: Clusters | None = None
) -> Cut | None:
    """Return the cut with the best F1, or else with the most recall at a `precision` that is sure.

    It is sure if the whole interval is above it. There may be no such cut.
    """
    levels, level_of = np.unique(-scores, return_inverse=True)
    found, taken = (np.cumsum(np.bincount(level_of, rows)) for rows in (is_yes, None))
    if precision is None:
        best = int(np.argmax(found / (taken + is_yes.sum())))
    else:
        # Only a cut right below a yes can be the best, and that keeps the intervals few.
        worthy = np.flatnonzero((np.diff(found, prepend=0) > 0) & (found >= precision * taken))
        # Clusters only widen an interval, and each look at them is a pass over all pairs.
        likely = [at for at in worthy if Proportion(found[at], taken[at]).interval.low >= precision]
        sure = (
            at
            for at in likely[:: -1 - len(likely) // _MOST_CUTS]
            if Proportion.of(is_yes, level_of <= at, clusters).interval.low >= precision
        )
        if (best := int(next(sure, -1))) < 0:
            return None
    lowest, below = -levels[best], -levels[min(best + 1, len(levels) - 1)]
    return cut_at(_round_between(below, lowest), is_yes, scores, clusters)


def counts_by_threshold(
    scores: Floats,
    scale: Scale,
    texts: Callable[[Ints], Sequence[Pair]],
    lowest: float = -np.inf,
) -> list[Count]:
    """Count the pairs at each threshold from `lowest`. `texts` gives some pairs by position."""
    order = np.argsort(-scores, kind="stable")
    thresholds = [each for each in usual_thresholds(scale, scores) if each >= lowest]
    counts = [int((scores >= each).sum()) for each in thresholds]
    shown = [
        order[max(start, end - _EXAMPLES) : end]
        for start, end in zip([0, *counts], counts, strict=False)
    ]
    pairs = iter(texts(np.concatenate([order[:0], *shown])))
    return [
        Count(threshold, count, [(score, next(pairs)) for score in scores[own].tolist()])
        for threshold, count, own in zip(thresholds, counts, shown, strict=True)
    ]


def _round_between(below: float, lowest: float) -> float:
    """Return a short number that `lowest` reaches, and `below` does not unless they are equal."""
    middles = (round((below + lowest) / 2, places) for places in range(2, _MOST_PLACES))
    return float(next((each for each in middles if below < each <= lowest), lowest))
