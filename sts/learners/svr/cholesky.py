"""Pivoted Cholesky factor of an RBF kernel matrix that is never formed."""

import numpy as np

from sts.arrays import Floats, Ints
from sts.learners.svr.vectors import add_combination, compiled, inner, largest


@inner
def _exp_of_minus(values: Floats, gamma: float) -> None:
    """exp(-gamma * value) in place, to 1e-15. Unlike the C library's, this one vectorises."""
    for i in range(len(values)):
        x = gamma * values[i]
        x = (x if x < 40.0 else 40.0) * (-1 / 256)
        # A Taylor series for exp(x / 256) - 1, then eight squarings that keep the 1 apart.
        e = x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
        for _ in range(8):
            e *= e + 2
        values[i] = e + 1


@compiled
def factorise(
    columns: Floats, gamma: float, tolerance: float, factor: Floats, pivots: Ints
) -> tuple[int, bool]:
    """Fill rows of `factor` until factor.T @ factor is within `tolerance` of the kernel matrix.

    `columns` is the table transposed. Returns the rank, and whether len(pivots) was enough.
    """
    n = columns.shape[1]
    residual, weights = np.empty(n), np.empty(len(pivots))
    for i in range(n):
        residual[i] = 1.0
    pivot, worst = 0, 1.0
    for rank in range(len(pivots)):
        pivots[rank] = pivot
        row = factor[rank]
        for i in range(n):
            row[i] = 0.0
        for j in range(len(columns)):
            column, centre = columns[j], columns[j, pivot]
            for i in range(n):
                row[i] += (column[i] - centre) * (column[i] - centre)
        _exp_of_minus(row, gamma)
        for k in range(rank):
            weights[k] = -factor[k, pivot]
        add_combination(row, factor, weights, rank)
        scale = 1 / np.sqrt(worst)
        for i in range(n):
            row[i] *= scale
            residual[i] -= row[i] * row[i]
        worst = largest(residual)
        if worst <= tolerance:
            return rank + 1, True
        pivot = 0
        while residual[pivot] < worst:
            pivot += 1
    return len(pivots), False


@compiled
def to_pivot_weights(factor: Floats, pivots: Ints, weights: Floats) -> None:
    """Turn weights on the factor's rows, in place, into weights on the pivots' kernels."""
    for k in range(len(weights) - 1, -1, -1):
        for later in range(k + 1, len(weights)):
            weights[k] -= factor[k, pivots[later]] * weights[later]
        weights[k] /= factor[k, pivots[k]]
