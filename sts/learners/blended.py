"""This learner joins a trained regressor with further scores that it does not know."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from sts.arrays import Floats
from sts.learners.base import Learner


@dataclass(eq=False, repr=False)
class BlendedRegressor(Learner):
    """Fit a weighted sum of a base model's prediction and the table's last column.

    No weight is negative, since two scores that are nearly alike would otherwise cancel by chance.

    Args:
        base: A trained model of the other columns, as a `sklearn.frozen.FrozenEstimator`.
        base_range: The lowest and highest value to which its prediction is clipped.

    Attributes:
        coef_: The weights of the prediction and of the last column.
    """

    base: Any
    base_range: Sequence[float]

    _stored: ClassVar = {"coef_": np.ndarray, "intercept_": float}

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the feature table `X` and the scores `y`, and return this learner."""
        from sklearn.linear_model import LinearRegression

        table, target = self._training_table(X, y)
        line = LinearRegression(positive=True).fit(self._scores(table), target)
        self.coef_, self.intercept_ = line.coef_, float(line.intercept_)
        return self

    def _predict(self, table: Floats) -> Floats:
        return self._scores(table) @ self.coef_ + self.intercept_

    def _scores(self, table: Floats) -> Floats:
        low, high = self.base_range
        return np.column_stack([self.base.predict(table[:, :-1]).clip(low, high), table[:, -1]])
