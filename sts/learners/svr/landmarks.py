"""The best SVR for all rows among the sums of a few rows' kernels (Nyström's method)."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack, solve_triangular

from sts.arrays import Floats, Ints
from sts.learners.svr import linear as linear_svr
from sts.learners.svr.kernel import rbf, row_blocks

_CANDIDATES = 3000
_LEAST_PIVOT = 1e-9


def solve(
    points: Callable[[Ints | slice], Floats],
    y: Floats,
    C: float,
    gamma: float,
    epsilon: float,
    most: int,
    seed: int,
) -> tuple[Ints, Floats, float] | None:
    """At `most` so many rows, their weights and the intercept; None without convergence.

    `points` gives some rows of the scaled table, which is thus never needed whole.
    """
    candidates = np.random.default_rng(seed).permutation(len(y))[:_CANDIDATES]
    sample = points(candidates)
    # Pivoting spreads the landmarks: each is the row that the earlier ones explain least.
    factor, order, rank, _ = lapack.dpstrf(
        rbf(sample, sample, gamma).T, tol=_LEAST_PIVOT, lower=True, overwrite_a=True
    )
    rank = min(rank, most)
    chosen = order[:rank] - 1
    landmarks, lower = sample[chosen], np.tril(factor[:rank, :rank])
    del sample, factor

    workspace = np.empty((linear_svr.design_rows(rank), len(y)))
    for rows in row_blocks(len(y), max(landmarks.shape)):
        kernel = rbf(points(rows), landmarks, gamma)
        workspace[1 : rank + 1, rows] = solve_triangular(lower, kernel.T, lower=True)
    solved = linear_svr.solve(workspace, rank, y, C, epsilon)
    if solved is None:
        return None
    return candidates[chosen], solve_triangular(lower, solved[0], lower=True, trans="T"), solved[1]
