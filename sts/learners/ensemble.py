"""The weighted mean of a smooth learner and a piecewise-constant one, which err differently."""

from collections.abc import Sequence
from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import clone

from sts.arrays import Floats, State
from sts.learners.base import Learner
from sts.learners.boosted import BoostedRegressor
from sts.learners.standard import SupportVectorRegressor
from sts.learners.state import export_learner, restore_learner
from sts.validation import (
    check_number,
)


class EnsembleRegressor(Learner):
    """`svr_weight` times an SVR, plus the rest times LightGBM.

    The default SVR has a width that suits any number of columns. It scales them by their range,
    since standardising a rare yes/no column puts its yeses far from every other row.
    `n_jobs` and `random_state` replace those of `lightgbm`.
    """

    def __init__(
        self,
        svr: SupportVectorRegressor | None = None,
        lightgbm: BoostedRegressor | None = None,
        svr_weight: float = 0.5,
        n_jobs: int | None = -1,
        random_state: int | None = 0,
    ) -> None:
        self.svr = svr
        self.lightgbm = lightgbm
        self.svr_weight = svr_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    def check_columns(self, n_columns: int, column_groups: Sequence[str] | None = None) -> None:
        """Refuse a table that LightGBM's monotone constraints do not fit."""
        if self.lightgbm is not None:
            self.lightgbm.check_columns(n_columns, column_groups)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_number("learner.svr_weight", self.svr_weight, high=1)
        table, target = self._training_table(X, y)
        svr = self.svr or SupportVectorRegressor(
            C=1.0, gamma=0.05, epsilon=0.05, relative_gamma=True
        )
        trees = clone(self.lightgbm or BoostedRegressor())
        trees.set_params(n_jobs=self.n_jobs, random_state=self.random_state)
        self.svr_, self.lightgbm_ = clone(svr).fit(table, target), trees.fit(table, target)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        table, weight = self._table(X), self.svr_weight
        return weight * self.svr_.predict(table) + (1 - weight) * self.lightgbm_.predict(table)

    def fitted_state(self) -> State:
        state = super().fitted_state()
        return state | {
            "svr_": export_learner(self.svr_),
            "lightgbm_": export_learner(self.lightgbm_),
        }

    def load_fitted_state(self, state: State) -> None:
        super().load_fitted_state(state)
        self.svr_ = restore_learner(state["svr_"])
        self.lightgbm_ = restore_learner(state["lightgbm_"])
