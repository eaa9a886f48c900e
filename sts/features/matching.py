"""Measures how much of each sentence a word alignment covers, and how much it leaves out."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats


def best_match(similarity: Floats, first_weights: Floats, second_weights: Floats) -> float:
    """Return the weighted mean of each word's best match in the other text, averaged both ways.

    `similarity` has a row for each word of the first sentence and a column for each of the second.
    """
    if similarity.size == 0:
        return 0.0
    forward = _weighted_mean(similarity.max(axis=1), first_weights)
    backward = _weighted_mean(similarity.max(axis=0), second_weights)
    return (forward + backward) / 2


def _weighted_mean(values: Floats, weights: Floats) -> float:
    total = weights.sum()
    return float(values @ weights / total if total > 0 else np.mean(values))


class Coverage(NamedTuple):
    """Says which share of the words' weight is matched, and how much weight is not."""

    lower: float  # The share in the less well matched sentence.
    higher: float
    both: float  # The share over both sentences' words together.
    least_missing: float  # The logarithm of the unmatched weight, in the sentence with less of it.
    most_missing: float
    heaviest_missing: float  # The unmatched weight of the single word with the most.


def coverage(matched: tuple[Floats, Floats], weights: tuple[Floats, Floats]) -> Coverage:
    """Return the coverage from each word's degree of match, 0 to 1, in each sentence."""
    missing = [weight * (1 - match) for match, weight in zip(matched, weights, strict=True)]
    return coverage_of_weights(
        totals=[float(weight.sum()) for weight in weights],
        lost=[float(side.sum()) for side in missing],
        heaviest=float(np.concatenate(missing).max(initial=0.0)),
    )


def coverage_of_weights(
    totals: Sequence[float], lost: Sequence[float], heaviest: float
) -> Coverage:
    """Return the coverage from each sentence's whole and unmatched weight, and the worst word's."""
    (my_total, their_total), (my_loss, their_loss) = totals, lost
    if not my_total and not their_total:
        return Coverage(1.0, 1.0, 1.0, 0.0, 0.0, 0.0)  # An empty text is covered only by another.
    mine = 1 - my_loss / my_total if my_total else 0.0
    theirs = 1 - their_loss / their_total if their_total else 0.0
    return Coverage(
        lower=min(mine, theirs),
        higher=max(mine, theirs),
        both=1 - (my_loss + their_loss) / (my_total + their_total),
        least_missing=math.log1p(min(lost)),
        most_missing=math.log1p(max(lost)),
        heaviest_missing=heaviest,
    )


def best_matches(similarity: Floats) -> tuple[Floats, Floats]:
    """Return the best score of each row, and of each column."""
    return similarity.max(axis=1, initial=0.0), similarity.max(axis=0, initial=0.0)
