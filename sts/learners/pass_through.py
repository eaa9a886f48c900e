"""No learning: one feature is the prediction."""

from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from sts.arrays import Floats
from sts.errors import ConfigError
from sts.learners.base import Learner
from sts.validation import (
    check_integer,
)


class PassThroughRegressor(Learner):
    """Predicts the table's only column as it is, or the one at position `column`, from 0."""

    def __init__(self, column: int | None = None) -> None:
        self.column = column

    def check_columns(self, n_columns: int, column_groups: Sequence[str] | None = None) -> None:
        """Refuse a table that leaves in doubt which column is meant."""
        if self.column is None and n_columns != 1:
            raise ConfigError(
                f"learner=none uses one feature as it is, but there are {n_columns}. Keep one "
                "with features.groups=[...] and features.drop=[...], or choose another learner."
            )
        if (
            self.column is not None
            and check_integer("learner.column", self.column, low=0) >= n_columns
        ):
            raise ConfigError(f"learner.column={self.column}, but the last is {n_columns - 1}.")

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.check_columns(self._training_table(X, y)[0].shape[1])
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._table(X)[:, self.column or 0].copy()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags
