"""Linear epsilon-SVR: roughly on all rows, then exactly on those near the edges of the tube."""

import numpy as np

from sts.arrays import Floats
from sts.learners.svr.interior_point import TILE, iterate, start


def side_of_tube(residual: Floats, epsilon: float) -> Floats:
    """1 above the tube, -1 below it and 0 inside."""
    return np.sign(residual) * (np.abs(residual) > epsilon)


def best_shift(residual: Floats, epsilon: float) -> float:
    """The constant that leaves the least loss. Where a range does, its middle, as in libsvm."""
    edges, n = np.concatenate([residual - epsilon, residual + epsilon]), len(residual)
    edges.partition(n)
    return float(edges[:n].max() + edges[n]) / 2


# Duality gaps, per row and unit of C.
_ROUGH_GAPS = (5e-2, 5e-3)
_FINAL_GAP = 1e-8


def design_rows(rank: int) -> int:
    """How many rows `solve` needs in its workspace for this many features."""
    return (rank + TILE) // TILE * TILE


def solve(
    workspace: Floats, rank: int, y: Floats, C: float, epsilon: float
) -> tuple[Floats, float, Floats] | None:
    """Weights, intercept and fitted values for the features in workspace[1 : rank + 1].

    The target lies in [0, 1]. None if the method does not converge.
    """
    design = workspace[: design_rows(rank)]
    design[0], design[rank + 1 :] = 1, 0
    solved = _minimise(design, y, C, epsilon)
    if solved is None:
        return None
    w, residual = solved
    shift = best_shift(residual, epsilon)
    if not np.isfinite(shift):
        return None
    return w[1 : rank + 1], float(w[0]) + shift, y - residual + shift


def _minimise(design: Floats, y: Floats, C: float, epsilon: float) -> tuple[Floats, Floats] | None:
    w, nothing = np.zeros(len(design)), np.zeros(len(design))
    w[0] = y.mean()
    sides, unit = start(y - w[0], C, epsilon), C * len(y)
    for gap in _ROUGH_GAPS:
        if not iterate(design, sides, w, nothing, gap * unit):
            return None
        residual = y - np.einsum("k,ki->i", w, design)
        # Far from both edges, a row has most likely settled on its side.
        settled = np.abs(np.abs(residual) - epsilon) > gap
        near = np.flatnonzero(~settled)
        if not 0 < len(near) < len(y) / 2:
            continue
        side = side_of_tube(residual, epsilon) * settled
        outside, final = C * np.einsum("ki,i->k", design, side), w.copy()
        if iterate(design.take(near, 1), sides.take(near, 2), final, outside, _FINAL_GAP * unit):
            residual = y - np.einsum("k,ki->i", final, design)
            # If every settled row kept its side, this is the optimum for all rows.
            if np.array_equal(side_of_tube(residual, epsilon) * settled, side):
                return final, residual
    if not iterate(design, sides, w, nothing, _FINAL_GAP * unit):
        return None
    return w, y - np.einsum("k,ki->i", w, design)
