"""The standard learner: one support vector regressor on all columns."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar, Self

from numpy.typing import ArrayLike

from sts.arrays import Floats
from sts.learners.base import FlatKernelMixin, Learner
from sts.learners.scaling import Scaling
from sts.learners.svr.kernel import Expansion
from sts.learners.svr.solver import (
    MOST_KERNEL_ROWS,
    Settings,
    solve_full_rank,
    solve_low_rank,
    solve_without_matrix,
)
from sts.validation import (
    check_choice,
    check_flag,
)


class SupportVectorRegressor(FlatKernelMixin, Learner):
    """Epsilon-SVR with an RBF kernel; by default, Weka's SMOreg.

    `C` and `epsilon` act on the target scaled to [0, 1]. `scaling` ("minmax" or "standard") is for
    the columns. With `relative_gamma`, `gamma` is divided by the scaled columns' total variance, so
    that one value suits any number of them. `solver_` is "low_rank", "dense", "libsvm" or
    "landmarks".
    """

    _stored: ClassVar[Mapping[str, type]] = {
        "column_scaling_": Scaling,
        "target_scaling_": Scaling,
        "expansion_": Expansion,
        "solver_": str,
    }

    def __init__(
        self,
        C: float = 1.0,
        gamma: float = 0.01,
        epsilon: float = 0.001,
        scaling: str = "minmax",
        relative_gamma: bool = False,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.epsilon = epsilon
        self.scaling = scaling
        self.relative_gamma = relative_gamma

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        settings = Settings.checked(self.C, self.gamma, self.epsilon)
        check_choice("learner.scaling", self.scaling, ("minmax", "standard"))
        check_flag("learner.relative_gamma", self.relative_gamma)
        table, target = self._training_table(X, y)
        scale = Scaling.minmax if self.scaling == "minmax" else Scaling.standard
        self.column_scaling_, self.target_scaling_ = scale(table), Scaling.minmax(target)
        table, target = self.column_scaling_.apply(table), self.target_scaling_.apply(target)
        if self.relative_gamma and (variance := float(table.var(axis=0).sum())) > 1e-12:
            settings = replace(settings, gamma=settings.gamma / variance)
        if solved := solve_low_rank(table, target, settings):
            solution = solved[0]
        elif len(table) <= MOST_KERNEL_ROWS:
            solution = solve_full_rank(table, target, settings)
        else:
            solution = solve_without_matrix(table, target, settings)
        self.expansion_ = solution.expansion(table, settings.gamma)
        self.solver_ = solution.solver
        return self

    def predict(self, X: ArrayLike) -> Floats:
        table = self._table(X)
        return self.target_scaling_.invert(self.expansion_(self.column_scaling_.apply(table)))
