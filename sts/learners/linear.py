"""Ridge regression on standardised columns."""

from collections.abc import Mapping
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from sts.arrays import Floats
from sts.learners.base import Learner
from sts.learners.scaling import Scaling
from sts.validation import (
    check_number,
)


class LinearRegressor(Learner):
    """`alpha` penalises the standardised weights; `coef_` is in the columns' own units."""

    _stored: ClassVar[Mapping[str, type]] = {"coef_": np.ndarray, "intercept_": float}

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        from sklearn.linear_model import Ridge

        alpha = check_number("learner.alpha", self.alpha, above=True)
        table, target = self._training_table(X, y)
        scaling = Scaling.standard(table)
        ridge = Ridge(alpha).fit(scaling.apply(table), target)
        self.coef_ = ridge.coef_ / scaling.span
        self.intercept_ = float(ridge.intercept_ - self.coef_ @ scaling.offset)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._table(X) @ self.coef_ + self.intercept_
