"""An SVR on a very wide table: exact while its kernel matrix is small, else on landmark rows."""

import numpy as np

from sts.learners.kernel import rbf, row_blocks
from sts.learners.scaling import Scaling
from sts.learners.solver import MOST_KERNEL_ROWS, Settings, Solution, solve_full_rank
from sts.support.arrays import Floats
from sts.support.errors import ConfigError

_CANDIDATES = 3000
_LANDMARKS = 600
_LEAST_PIVOT = 1e-9


def solve_wide(
    table: Floats, scaling: Scaling, y: Floats, settings: Settings, seed: int
) -> Solution:
    """`table` is unscaled and may be float32: a large one is only ever converted in blocks."""
    if len(table) <= MOST_KERNEL_ROWS:
        return solve_full_rank(scaling.apply(table), y, settings)
    return solve_on_landmarks(table, scaling, y, settings, seed)


def solve_on_landmarks(
    table: Floats, scaling: Scaling, y: Floats, settings: Settings, seed: int
) -> Solution:
    """The best SVR for all rows among the sums of the landmarks' kernels (Nyström's method)."""
    from scipy.linalg import lapack, solve_triangular

    from sts.learners import linear_svr

    candidates = np.random.default_rng(seed).permutation(len(table))[:_CANDIDATES]
    sample = scaling.apply(table[candidates])
    # Pivoting spreads the landmarks: each is the row that the earlier ones explain least.
    factor, order, rank, _ = lapack.dpstrf(
        rbf(sample, sample, settings.gamma).T, tol=_LEAST_PIVOT, lower=True, overwrite_a=True
    )
    rank = min(rank, _LANDMARKS)
    chosen = order[:rank] - 1
    landmarks, lower = sample[chosen], np.tril(factor[:rank, :rank])
    del sample, factor

    workspace = np.empty((linear_svr.design_rows(rank), len(table)))
    for rows in row_blocks(len(table), max(rank, table.shape[1])):
        kernel = rbf(scaling.apply(table[rows]), landmarks, settings.gamma)
        workspace[1 : rank + 1, rows] = solve_triangular(lower, kernel.T, lower=True)
    solved = linear_svr.solve(workspace, rank, y, settings.C, settings.epsilon)
    if solved is None:
        raise ConfigError(
            f"Phase two does not converge with C={settings.C:g}. Lower learner.phase_two_C."
        )
    weights = solve_triangular(lower, solved[0], lower=True, trans="T")
    return Solution(candidates[chosen], weights, solved[1], "low_rank")
