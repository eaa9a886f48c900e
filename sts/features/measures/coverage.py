"""How much of each sentence a word alignment covers, and how much it leaves out."""

import math
from typing import NamedTuple

import numpy as np

from sts.support.arrays import Floats


class Coverage(NamedTuple):
    lower: float
    """The weighted share that is matched of the less well matched sentence."""
    higher: float
    both: float
    """The same share over both sentences' words together."""
    least_missing: float
    """The logarithm of the unmatched weight, in the sentence with less of it."""
    most_missing: float
    heaviest_missing: float
    """The unmatched weight of the single word with the most."""


def coverage(matched: tuple[Floats, Floats], weights: tuple[Floats, Floats]) -> Coverage:
    """`matched` has, for each sentence, each word's degree of match in [0, 1]."""
    missing = [weight * (1 - match) for match, weight in zip(matched, weights, strict=True)]
    totals = [float(weight.sum()) for weight in weights]
    lost = [float(side.sum()) for side in missing]
    # An empty text is covered only by another.
    empty = float(not any(totals))
    shares = [
        1 - part / total if total else empty for part, total in zip(lost, totals, strict=True)
    ]
    return Coverage(
        lower=min(shares),
        higher=max(shares),
        both=1 - sum(lost) / sum(totals) if any(totals) else 1.0,
        least_missing=math.log1p(min(lost)),
        most_missing=math.log1p(max(lost)),
        heaviest_missing=float(np.concatenate(missing).max(initial=0.0)),
    )


def best_matches(similarity: Floats) -> tuple[Floats, Floats]:
    return similarity.max(axis=1, initial=0.0), similarity.max(axis=0, initial=0.0)
