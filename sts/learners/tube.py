"""Where an SVR's residuals lie against its tube, within which errors cost nothing."""

import numpy as np

from sts.support.arrays import Floats


def side_of_tube(residual: Floats, epsilon: float) -> Floats:
    """1 above the tube, -1 below it and 0 inside."""
    return np.sign(residual) * (np.abs(residual) > epsilon)


def best_shift(residual: Floats, epsilon: float) -> float:
    """The constant that leaves the least loss. Where a range does, its middle, as in libsvm."""
    edges, n = np.concatenate([residual - epsilon, residual + epsilon]), len(residual)
    edges.partition(n)
    return float(edges[:n].max() + edges[n]) / 2
