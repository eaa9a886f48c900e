"""One RBF support vector regression, by the cheapest solver that suits its size and rank."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from sts.arrays import Floats, Ints
from sts.errors import ConfigError
from sts.learners.svr.kernel import Expansion, rbf
from sts.validation import (
    check_number,
)

MOST_KERNEL_ROWS = 6000  # a kernel matrix of 288 MB
MOST_EXACT_ROWS = 30_000  # of a high rank, which costs their square in time or in memory
_MOST_FACTOR_CELLS = 2**25
_LANDMARKS = 600
_LIBSVM_TOLERANCE = 1e-5
# From this C, and up to this size, factorising the whole kernel matrix beats libsvm.
_LEAST_DENSE_C = 8
_MOST_DENSE_ROWS = 4000


@dataclass(frozen=True)
class Settings:
    """An SVR's arguments, for a target in [0, 1]."""

    C: float
    gamma: float
    epsilon: float

    @classmethod
    def checked(cls, C: object, gamma: object, epsilon: object, prefix: str = "") -> Self:
        return cls(
            check_number(f"learner.{prefix}C", C, above=True),
            check_number(f"learner.{prefix}gamma", gamma, above=True),
            check_number(f"learner.{prefix}epsilon", epsilon),
        )


@dataclass(frozen=True)
class Solution:
    """Weights on the kernels of some training rows."""

    rows: Ints
    weights: Floats
    intercept: float
    solver: str

    def expansion(self, table: Floats, gamma: float) -> Expansion:
        return Expansion(table[self.rows], self.weights, self.intercept, gamma)


def solve_low_rank(table: Floats, y: Floats, settings: Settings) -> tuple[Solution, Floats] | None:
    """The solution and its fitted values, or None where the rank is too high to pay off."""
    from sts.learners.svr import cholesky
    from sts.learners.svr import linear as linear_svr

    n = len(table)
    pivots = np.empty(_affordable_rank(n, settings.C), dtype=np.int64)
    # Only the rows that the factor reaches are ever touched, and so take memory.
    workspace = np.empty((linear_svr.design_rows(len(pivots)), n))
    factor = workspace[1:]
    rank, accurate = cholesky.factorise(
        table.T.copy(),
        settings.gamma,
        _tolerance(n, settings),
        factor,
        pivots,
    )
    if not accurate:
        return None
    solved = linear_svr.solve(workspace, rank, y, settings.C, settings.epsilon)
    if solved is None:
        return None
    weights, intercept, fitted = solved
    cholesky.to_pivot_weights(factor, pivots, weights)
    return Solution(pivots[:rank].copy(), weights, intercept, "low_rank"), fitted


def solve_full_rank(table: Floats, y: Floats, settings: Settings) -> Solution:
    """Through the whole kernel matrix, which one matrix product gives."""
    kernel = rbf(table, table, settings.gamma)
    if _suits_dense(len(table), settings.C):
        from sts.learners.svr import dense as dense_svr

        if solved := dense_svr.solve(kernel, y, settings.C, settings.epsilon):
            return Solution(np.arange(len(table)), *solved, "dense")
    return solve_libsvm(kernel, y, settings, "precomputed")


def solve_without_matrix(table: Floats, y: Floats, settings: Settings) -> Solution:
    """For any rank: by libsvm, or on landmarks where its time would be out of bounds."""
    if len(table) <= MOST_EXACT_ROWS:
        return solve_libsvm(table, y, settings)
    solution = solve_on_landmarks(table.__getitem__, y, settings, seed=0)
    if solution is None:
        raise ConfigError(
            f"The SVR does not converge on {len(table):,} rows with C={settings.C:g}. "
            "Lower the learner's C."
        )
    return solution


def solve_on_landmarks(
    points: Callable[[Ints | slice], Floats], y: Floats, settings: Settings, seed: int
) -> Solution | None:
    """An approximation whose time and memory grow in step with the rows."""
    from sts.learners.svr import landmarks

    solved = landmarks.solve(points, y, **vars(settings), most=_LANDMARKS, seed=seed)
    return Solution(*solved, "landmarks") if solved else None


def solve_libsvm(table: Floats, y: Floats, settings: Settings, kernel: str = "rbf") -> Solution:
    from sklearn.svm import SVR

    svr = SVR(kernel=kernel, tol=_LIBSVM_TOLERANCE, **vars(settings)).fit(table, y)
    return Solution(svr.support_, svr.dual_coef_[0], float(svr.intercept_[0]), "libsvm")


def _suits_dense(n: int, C: float) -> bool:
    return C >= _LEAST_DENSE_C and n <= _MOST_DENSE_ROWS


def _tolerance(n: int, settings: Settings) -> float:
    """What the factor may leave out of a kernel value.

    A prediction's error sums n such terms with multipliers of up to C, and grows outside the
    training range the faster, the narrower the kernel is.
    """
    tolerance = min(1e-5, 5e-5 / (settings.C * np.sqrt(n))) / (1 + min(settings.gamma, 1e3)) ** 3
    return max(float(tolerance), 1e-13)


def _affordable_rank(n: int, C: float) -> int:
    """The rank at which n * rank^2 work costs as much as libsvm's n^2, which grows with C."""
    rank = int(8 * np.sqrt(n) * max(1.0, C) ** 0.3)
    if _suits_dense(n, C):
        rank = min(rank, max(n // 3, 200))
    # A factor no larger than the landmarks' is never too large: they would take its place.
    return max(1, min(rank, n, max(_MOST_FACTOR_CELLS // n, _LANDMARKS)))
