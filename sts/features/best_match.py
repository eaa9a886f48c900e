"""From word similarities to a sentence similarity (Mihalcea, Corley and Strapparava 2006)."""

import numpy as np

from sts.support.arrays import Floats


def best_match(similarity: Floats, first_weights: Floats, second_weights: Floats) -> float:
    """The weighted mean of each word's best match in the other sentence, averaged both ways.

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
