"""This learner gives a trained model's whole score, so that `sts train` can build on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sts.arrays import Floats
from sts.learners.base import Learner


def with_topic(scores: Floats, topics: Floats, score_range: Sequence[float]) -> Floats:
    """Move each score towards its pair's topic. `topics` has a weight and a score from 0 to 1."""
    (low, high), (weights, shares) = score_range, topics.T
    return scores + weights * (low + shares * (high - low) - np.clip(scores, low, high))


@dataclass(eq=False, repr=False)
class WithTopicRegressor(Learner):
    """Mix a trained model's prediction with the topic in the table's first two columns.

    Args:
        base: A trained model of the other columns, as a `sklearn.frozen.FrozenEstimator`.
        base_range: The lowest and highest value of its scale.
    """

    base: Any
    base_range: Sequence[float]

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Note the width of the table `X`, and return this learner. It learns nothing from `y`."""
        self._training_table(X, y)
        return self

    def _predict(self, table: Floats) -> Floats:
        scores = self.base.predict(np.ascontiguousarray(table[:, 2:]))
        return with_topic(scores, table[:, :2], self.base_range)
