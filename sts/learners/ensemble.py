"""The ensemble averages a smooth learner and a piecewise-constant one, which err differently."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from numpy.typing import ArrayLike

from sts.arrays import Floats
from sts.learners.base import Learner
from sts.learners.boosted import BoostedRegressor
from sts.learners.standard import SupportVectorRegressor
from sts.validation import check_number


@dataclass(eq=False, repr=False)
class EnsembleRegressor(Learner):
    """Predict the weighted mean of an SVR and gradient-boosted trees.

    Args:
        svr: The SVR. The default has a kernel width that suits any number of columns. It scales
            them by their range, as standardising a rare yes/no column isolates its yeses.
        lightgbm: The trees; by default a `BoostedRegressor` with its default arguments.
        svr_weight: The SVR's share of the prediction, from 0 to 1. The trees have the rest.
        n_jobs: The trees' number of threads, which replaces their own.
        random_state: The trees' seed, which replaces their own.
    """

    svr: SupportVectorRegressor | None = None
    lightgbm: BoostedRegressor | None = None
    svr_weight: float = 0.5
    n_jobs: int | None = -1
    random_state: int | None = 0

    _stored: ClassVar = {"svr_": Learner, "lightgbm_": Learner}

    def check_settings(self) -> None:
        """Raise a `ConfigError` for an argument that is wrong whatever the table."""
        check_number("learner.svr_weight", self.svr_weight, high=1)
        for part in (self.svr, self.lightgbm or BoostedRegressor()):
            if isinstance(part, Learner):
                part.check_settings()

    def check_columns(self, n_columns: int, column_groups: Sequence[str] | None = None) -> None:
        """Refuse a table that LightGBM's monotone constraints do not fit."""
        if self.lightgbm is not None:
            self.lightgbm.check_columns(n_columns, column_groups)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the feature table `X` and the scores `y`, and return this learner."""
        from sklearn.base import clone

        table, target = self._training_table(X, y)
        svr = self.svr or SupportVectorRegressor(
            C=1.0, gamma=0.05, epsilon=0.05, relative_gamma=True
        )
        trees = clone(self.lightgbm or BoostedRegressor())
        trees.set_params(n_jobs=self.n_jobs, random_state=self.random_state)
        self.svr_, self.lightgbm_ = clone(svr).fit(table, target), trees.fit(table, target)
        return self

    def _predict(self, table: Floats) -> Floats:
        weight = self.svr_weight
        return weight * self.svr_.predict(table) + (1 - weight) * self.lightgbm_.predict(table)
