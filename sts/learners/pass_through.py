"""This learner learns nothing, so that one feature can be evaluated as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from numpy.typing import ArrayLike

from sts.arrays import Floats
from sts.errors import ConfigError
from sts.learners.base import Learner
from sts.validation import check_integer


@dataclass(eq=False, repr=False)
class PassThroughRegressor(Learner):
    """Predict one column of the table as it is.

    Args:
        column: The column's position, from 0. With None, the table must have only one.
    """

    column: int | None = None

    _underfits = True

    def check_columns(self, n_columns: int, column_groups: Sequence[str] | None = None) -> None:
        """Refuse a table that leaves in doubt which column is meant."""
        if self.column is None and n_columns != 1:
            raise ConfigError(
                f"learner=none uses one feature as it is, but there are {n_columns}. Keep one "
                "with features.groups=[...] and features.drop=[...], or choose another learner."
            )
        column = 0 if self.column is None else check_integer("learner.column", self.column, low=0)
        if column >= n_columns:
            raise ConfigError(f"learner.column={self.column}, but the last is {n_columns - 1}.")

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Check the table `X` and the scores `y`, and return this learner."""
        self.check_columns(self._training_table(X, y)[0].shape[1])
        return self

    def _predict(self, table: Floats) -> Floats:
        return table[:, self.column or 0].copy()
