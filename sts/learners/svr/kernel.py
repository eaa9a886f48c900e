"""Every fitted SVR predicts by a weighted sum of RBF kernels on its support vectors."""

from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats

_CELLS_PER_BLOCK = 2**21


def rbf(left: Floats, right: Floats, gamma: float) -> Floats:
    """Return the kernel between two sets of rows, in the memory of one matrix product."""
    kernel = left @ right.T
    kernel *= 2 * gamma
    kernel -= gamma * np.einsum("ij,ij->i", left, left)[:, None]
    kernel -= gamma * np.einsum("ij,ij->i", right, right)
    return np.exp(np.minimum(kernel, 0, out=kernel), out=kernel)


def row_blocks(n_rows: int, width: int, cells: int = _CELLS_PER_BLOCK) -> list[slice]:
    """Return slices of the rows, such that a matrix of `width` columns for each stays small."""
    step = max(1, cells // max(1, width))
    return [slice(start, start + step) for start in range(0, n_rows, step)]


@dataclass(frozen=True)
class Expansion:
    """An expansion predicts the intercept plus the sum of weight * exp(-gamma |x - point|^2)."""

    points: Floats
    weights: Floats
    intercept: float
    gamma: float

    def __call__(self, table: Floats) -> Floats:
        values = np.empty(len(table))
        for rows in row_blocks(len(table), len(self.points)):
            values[rows] = rbf(table[rows], self.points, self.gamma) @ self.weights
        return values + self.intercept
