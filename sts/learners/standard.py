"""The standard learner fits one support vector regressor to all columns."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

from numpy.typing import ArrayLike

from sts.arrays import Floats
from sts.learners.base import Learner
from sts.learners.scaling import Scaling
from sts.learners.svr.kernel import Expansion
from sts.learners.svr.solver import Settings, solve
from sts.validation import check_choice, check_flag


@dataclass(eq=False, repr=False)
class SupportVectorRegressor(Learner):
    """Fit an epsilon-SVR with an RBF kernel. The defaults are those of Weka's SMOreg.

    The target is scaled to [0, 1] first, and `C` and `epsilon` act on that scale.

    Args:
        C: The cost of an error larger than `epsilon`.
        gamma: The kernel is exp(-gamma * squared distance).
        epsilon: The size of an error that costs nothing.
        scaling: How the columns are scaled: "minmax" or "standard".
        relative_gamma: Whether to divide `gamma` by the total variance of the scaled columns, so
            that one value suits any number of them.

    Attributes:
        solver_: The solver that was used: "low_rank", "dense", "libsvm" or "landmarks".
    """

    C: float = 1.0
    gamma: float = 0.01
    epsilon: float = 0.001
    scaling: str = "minmax"
    relative_gamma: bool = False

    _underfits = True
    _stored: ClassVar = {
        "column_scaling_": Scaling,
        "target_scaling_": Scaling,
        "expansion_": Expansion,
        "solver_": str,
    }

    def check_settings(self) -> None:
        """Raise a `ConfigError` for an argument that is wrong whatever the table."""
        Settings.checked(self.C, self.gamma, self.epsilon)
        check_choice("learner.scaling", self.scaling, ("minmax", "standard"))
        check_flag("learner.relative_gamma", self.relative_gamma)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the feature table `X` and the scores `y`, and return this learner."""
        settings = Settings.checked(self.C, self.gamma, self.epsilon)
        table, target = self._training_table(X, y)
        scale = Scaling.minmax if self.scaling == "minmax" else Scaling.standard
        self.column_scaling_, self.target_scaling_ = scale(table), Scaling.minmax(target)
        table, target = self.column_scaling_.apply(table), self.target_scaling_.apply(target)
        if self.relative_gamma and (variance := float(table.var(axis=0).sum())) > 1e-12:
            settings = replace(settings, gamma=settings.gamma / variance)
        solution = solve(table, target, settings)
        self.expansion_ = solution.expansion(table, settings.gamma)
        self.solver_ = solution.solver
        return self

    def _predict(self, table: Floats) -> Floats:
        return self.target_scaling_.invert(self.expansion_(self.column_scaling_.apply(table)))
