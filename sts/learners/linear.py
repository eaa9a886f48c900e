"""The linear learner gives each feature a weight that can be read."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from sts.arrays import Floats
from sts.learners.base import Learner
from sts.learners.scaling import Scaling
from sts.validation import check_number


@dataclass(eq=False, repr=False)
class LinearRegressor(Learner):
    """Fit ridge regression to the standardised columns.

    Args:
        alpha: The penalty on the weights of the standardised columns.

    Attributes:
        coef_: The weight of each column, in that column's own units.
        intercept_: The prediction for a row of zeros.
    """

    alpha: float = 1.0

    _stored: ClassVar = {"coef_": np.ndarray, "intercept_": float}

    def check_settings(self) -> None:
        """Raise a `ConfigError` for an argument that is wrong whatever the table."""
        check_number("learner.alpha", self.alpha, above=True)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the feature table `X` and the scores `y`, and return this learner."""
        from sklearn.linear_model import Ridge

        table, target = self._training_table(X, y)
        scaling = Scaling.standard(table)
        ridge = Ridge(self.alpha).fit(scaling.apply(table), target)
        self.coef_ = ridge.coef_ / scaling.span
        self.intercept_ = float(ridge.intercept_ - self.coef_ @ scaling.offset)
        return self

    def _predict(self, table: Floats) -> Floats:
        return table @ self.coef_ + self.intercept_
