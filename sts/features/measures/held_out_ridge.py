"""Ridge regression that also gives, in closed form, each row's prediction from the other groups.

scikit-learn's `RidgeCV` leaves out single rows only, so a row's repeat would give its score away.
"""

from typing import NamedTuple

import numpy as np

from sts.support.arrays import Floats, Ints

# Per column, so that the same range suits any width of standardised table.
PENALTIES = np.logspace(-2, 2, 9)


class RidgeFit(NamedTuple):
    weights: Floats
    intercept: float
    penalty: float
    held_out: Floats


def fit_ridge(table: Floats, target: Floats, groups: Ints) -> RidgeFit:
    """On standardised columns, with the penalty whose held-out error is least. Needs two groups."""
    centre, spread = table.mean(axis=0, dtype=float), table.std(axis=0, dtype=float)
    spread[spread == 0] = 1.0
    standard = (table - centre) / spread
    basis, variances = _principal_basis(standard)
    mean = float(target.mean())
    projected = basis.T @ (target - mean)

    penalties = PENALTIES * table.shape[1]
    shrinkage = variances[:, None] / (variances[:, None] + penalties)
    residuals = (target - mean)[:, None] - basis @ (shrinkage * projected[:, None])
    errors = residuals / (1 - 1 / len(target) - basis**2 @ shrinkage)
    for rows in _repeated(groups):
        part = basis[rows]
        for column, shrink in enumerate(shrinkage.T):
            leverage = (part * shrink) @ part.T + 1 / len(target)
            outside = np.eye(len(rows)) - leverage
            errors[rows, column] = np.linalg.solve(outside, residuals[rows, column])

    best = int((errors**2).sum(axis=0).argmin())
    weights = standard.T @ (basis @ (projected / (variances + penalties[best]))) / spread
    intercept = mean - float(centre @ weights)
    return RidgeFit(weights, intercept, float(penalties[best]), target - errors[:, best])


def _principal_basis(table: Floats) -> tuple[Floats, Floats]:
    """The left singular vectors and squared singular values, through the smaller Gram matrix."""
    is_wide = len(table) <= table.shape[1]
    variances, vectors = np.linalg.eigh(table @ table.T if is_wide else table.T @ table)
    real = variances > max(variances[-1], 1.0) * 1e-10
    variances, vectors = variances[real], vectors[:, real]
    return (vectors if is_wide else table @ (vectors / np.sqrt(variances))), variances


def _repeated(groups: Ints) -> list[Ints]:
    """The rows of each group that has more than one."""
    order = np.argsort(groups, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    return [rows for rows in members if len(rows) > 1]
