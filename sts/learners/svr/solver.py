"""This module fits one SVR by the cheapest method that suits its size and rank.

The methods are imported when they are used, so that a saved learner needs neither Numba nor SciPy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from sts.arrays import Floats, Ints
from sts.errors import ConfigError
from sts.learners.svr.kernel import Expansion, rbf, row_blocks
from sts.validation import check_number

MOST_KERNEL_ROWS = 6000  # a kernel matrix of 288 MB
MOST_EXACT_ROWS = 30_000  # of a high rank, which costs their square in time or in memory
_MOST_FACTOR_CELLS = 2**25
_LANDMARKS = 600
_LANDMARK_CANDIDATES = 3000
_LEAST_PIVOT = 1e-9
_LIBSVM_TOLERANCE = 1e-5
# From this C, and up to this size, factorising the whole kernel matrix beats libsvm.
_LEAST_DENSE_C = 8
_MOST_DENSE_ROWS = 4000


@dataclass(frozen=True)
class Settings:
    """The settings of an SVR apply to a target in [0, 1]."""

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
    """A solution puts weights on the kernels of some training rows."""

    rows: Ints
    weights: Floats
    intercept: float
    solver: str

    def expansion(self, table: Floats, gamma: float) -> Expansion:
        return Expansion(table[self.rows], self.weights, self.intercept, gamma)


def solve(table: Floats, y: Floats, settings: Settings) -> Solution:
    """Fit an SVR to a scaled table and a target in [0, 1]."""
    if solved := solve_low_rank(table, y, settings):
        return solved[0]
    if len(table) <= MOST_KERNEL_ROWS:
        return solve_full_rank(table, y, settings)
    return solve_without_matrix(table, y, settings)


def solve_low_rank(table: Floats, y: Floats, settings: Settings) -> tuple[Solution, Floats] | None:
    """Return the solution and its fitted values, or None if the rank is too high to pay off."""
    from sts.learners.svr import low_rank

    n = len(table)
    pivots = np.empty(_affordable_rank(n, settings.C), dtype=np.int64)
    # Only the rows that the factor reaches are ever touched, and so take memory.
    workspace = np.empty((low_rank.design_rows(len(pivots)), n))
    factor, tolerance = workspace[1:], _tolerance(n, settings)
    rank, accurate = low_rank.factorise(table.T.copy(), settings.gamma, tolerance, factor, pivots)
    solved = accurate and low_rank.solve_linear(workspace, rank, y, settings.C, settings.epsilon)
    if not solved:
        return None
    weights, intercept, fitted = solved
    low_rank.to_pivot_weights(factor, pivots, weights)
    return Solution(pivots[:rank].copy(), weights, intercept, "low_rank"), fitted


def solve_full_rank(table: Floats, y: Floats, settings: Settings) -> Solution:
    """Solve on the whole kernel matrix, which one matrix product gives."""
    kernel = rbf(table, table, settings.gamma)
    if _suits_dense(len(table), settings.C):
        from sts.learners.svr import dense

        if solved := dense.solve(kernel, y, settings.C, settings.epsilon):
            return Solution(np.arange(len(table)), *solved, "dense")
    return solve_libsvm(kernel, y, settings, "precomputed")


def solve_without_matrix(table: Floats, y: Floats, settings: Settings) -> Solution:
    """Solve at any rank: by libsvm, or on landmarks where libsvm would take too long."""
    if len(table) <= MOST_EXACT_ROWS:
        return solve_libsvm(table, y, settings)
    return solve_on_landmarks(table.__getitem__, y, settings, seed=0, key="C")


def solve_on_landmarks(
    points: Callable[[Ints | slice], Floats], y: Floats, settings: Settings, seed: int, key: str
) -> Solution:
    """Find the best SVR among the sums of a few rows' kernels (Nyström's method).

    Time and memory grow in step with the rows. `points` gives some rows of the scaled table, which
    is never needed whole. `key` is the setting to name if the method does not converge.
    """
    from scipy.linalg import lapack, solve_triangular

    from sts.learners.svr import low_rank

    candidates = np.random.default_rng(seed).permutation(len(y))[:_LANDMARK_CANDIDATES]
    sample = points(candidates)
    # Pivoting spreads the landmarks: each is the row that the earlier ones explain least.
    factor, order, rank, _ = lapack.dpstrf(
        rbf(sample, sample, settings.gamma).T, tol=_LEAST_PIVOT, lower=True, overwrite_a=True
    )
    rank = min(rank, _LANDMARKS)
    chosen = order[:rank] - 1
    landmarks, lower = sample[chosen], np.tril(factor[:rank, :rank])
    del sample, factor

    workspace = np.empty((low_rank.design_rows(rank), len(y)))
    for rows in row_blocks(len(y), max(landmarks.shape)):
        kernel = rbf(points(rows), landmarks, settings.gamma)
        workspace[1 : rank + 1, rows] = solve_triangular(lower, kernel.T, lower=True)
    solved = low_rank.solve_linear(workspace, rank, y, settings.C, settings.epsilon)
    if solved is None:
        raise ConfigError(
            f"The SVR does not converge on {len(y):,} rows with {key}={settings.C:g}. "
            f"Lower the learner's {key}."
        )
    weights = solve_triangular(lower, solved[0], lower=True, trans="T")
    return Solution(candidates[chosen], weights, solved[1], "landmarks")


def solve_libsvm(table: Floats, y: Floats, settings: Settings, kernel: str = "rbf") -> Solution:
    """Solve by scikit-learn's `SVR`, and keep only its support vectors and their weights."""
    from sklearn.svm import SVR

    svr = SVR(kernel=kernel, tol=_LIBSVM_TOLERANCE, **vars(settings)).fit(table, y)
    return Solution(svr.support_, svr.dual_coef_[0], float(svr.intercept_[0]), "libsvm")


def _suits_dense(n: int, C: float) -> bool:
    return C >= _LEAST_DENSE_C and n <= _MOST_DENSE_ROWS


def _tolerance(n: int, settings: Settings) -> float:
    """Return what the factor may leave out of a kernel value.

    A prediction's error sums n such terms with multipliers of up to C, and grows outside the
    training range the faster, the narrower the kernel is.
    """
    tolerance = min(1e-5, 5e-5 / (settings.C * np.sqrt(n))) / (1 + min(settings.gamma, 1e3)) ** 3
    return max(float(tolerance), 1e-13)


def _affordable_rank(n: int, C: float) -> int:
    """Return the rank at which n * rank^2 work costs as much as libsvm, which slows with C."""
    rank = int(8 * np.sqrt(n) * max(1.0, C) ** 0.3)
    if _suits_dense(n, C):
        rank = min(rank, max(n // 3, 200))
    # A factor no larger than the landmarks' is never too large: they would take its place.
    return max(1, min(rank, n, max(_MOST_FACTOR_CELLS // n, _LANDMARKS)))
