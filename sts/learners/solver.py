"""One RBF support vector regression, by the cheaper of two solvers that agree."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sts.learners.arguments import number
from sts.learners.kernel import Expansion, rbf
from sts.support.arrays import Floats, Ints

MOST_KERNEL_ROWS = 6000  # a kernel matrix of 288 MB
_MOST_FACTOR_CELLS = 2**25
_LIBSVM_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Settings:
    """An SVR's arguments, for a target in [0, 1]."""

    C: float
    gamma: float
    epsilon: float

    @classmethod
    def checked(cls, C: object, gamma: object, epsilon: object, prefix: str = "") -> Self:
        return cls(
            number(f"{prefix}C", C, positive=True),
            number(f"{prefix}gamma", gamma, positive=True),
            number(f"{prefix}epsilon", epsilon),
        )


@dataclass(frozen=True)
class Solution:
    """Weights on the kernels of some training rows."""

    rows: Ints
    weights: Floats
    intercept: float
    low_rank: bool

    def expansion(self, table: Floats, gamma: float) -> Expansion:
        return Expansion(table[self.rows], self.weights, self.intercept, gamma)


def solve_low_rank(table: Floats, y: Floats, settings: Settings) -> tuple[Solution, Floats] | None:
    """The solution and its fitted values, or None where libsvm is the better choice."""
    from sts.learners import cholesky, interior_point

    n = len(table)
    pivots = np.empty(_affordable_rank(n, settings.C), dtype=np.int64)
    # Only the rows that the factor reaches are ever touched, and so take memory.
    workspace = np.empty((interior_point.design_rows(len(pivots)), n))
    factor = workspace[1:]
    rank, accurate = cholesky.factorise(
        np.require(table.T, requirements="CW"),
        settings.gamma,
        _tolerance(n, settings),
        factor,
        pivots,
    )
    if not accurate:
        return None
    solved = interior_point.solve(workspace, rank, y, settings.C, settings.epsilon)
    if solved is None:
        return None
    weights, intercept, fitted = solved
    cholesky.to_pivot_weights(factor, pivots, weights)
    return Solution(pivots[:rank].copy(), weights, intercept, low_rank=True), fitted


def solve_libsvm(table: Floats, y: Floats, settings: Settings, precompute: bool) -> Solution:
    from sklearn.svm import SVR

    svr = SVR(C=settings.C, gamma=settings.gamma, epsilon=settings.epsilon, tol=_LIBSVM_TOLERANCE)
    if precompute:
        svr.set_params(kernel="precomputed").fit(rbf(table, table, settings.gamma), y)
    else:
        svr.fit(table, y)
    return Solution(svr.support_, svr.dual_coef_[0], float(svr.intercept_[0]), low_rank=False)


def _tolerance(n: int, settings: Settings) -> float:
    """What the factor may leave out: the error sums n such terms with multipliers of ±C."""
    return float(np.clip(5e-5 / (settings.C * np.sqrt(n)), 1e-13, 1e-5))


def _affordable_rank(n: int, C: float) -> int:
    """The rank at which n * rank^2 work costs as much as libsvm's n^2, which grows with C."""
    return max(1, min(n, int(8 * np.sqrt(n) * max(1.0, C) ** 0.3), _MOST_FACTOR_CELLS // n))
