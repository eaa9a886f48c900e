"""This solver fits an SVR on a whole kernel matrix. With a large C, libsvm takes millions of steps.

It is the method of `low_rank`, with each step solved in the multipliers instead of the weights.
LAPACK takes nearly all of the time, so the rest is plain numpy.
"""

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from sts.arrays import Floats
from sts.learners.svr.low_rank import best_shift

_MOST_ITERATIONS = 60
_FINAL_GAP = 1e-8
_STEP_SHARE = 0.995
_SIGNS = np.array([[1.0], [-1.0]])  # errors above epsilon, and below -epsilon
_TURNS = _SIGNS[:, :, None]  # a multiplier, and its room below C


def solve(kernel: Floats, y: Floats, C: float, epsilon: float) -> tuple[Floats, float] | None:
    """Return each row's weight and the intercept, or None if the method does not converge."""
    n = len(y)
    beyond = _SIGNS * (y - y.mean()) - epsilon
    loss = np.maximum(beyond, 0) + 1
    # Complementary pairs: (alpha, room) and (slack, loss), each for both sides of every row.
    dual, primal = np.full((2, 2, n), C / 2), np.array([loss - beyond, loss])
    system = np.empty_like(kernel)
    for _ in range(_MOST_ITERATIONS):
        weights, gap = dual[0, 0] - dual[0, 1], float((dual * primal).sum())
        if gap <= _FINAL_GAP * min(C, 10) * n:
            return weights, best_shift(y - kernel @ weights, epsilon)
        gain = 1 / (primal / dual).sum(axis=0)
        ridge = 1 / gain.sum(axis=0)
        np.copyto(system, kernel)
        system.flat[:: n + 1] += ridge
        try:
            factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
        except LinAlgError:
            return None
        per_intercept = cho_solve(factor, np.ones(n), check_finite=False)
        aim = np.zeros_like(primal)
        for _predictor_then_corrector in range(2):
            pull = gain * (_TURNS * (aim - primal)).sum(axis=0)
            wanted = ridge * (pull[0] - pull[1])
            d_weights = cho_solve(factor, wanted, check_finite=False)
            d_intercept = (d_weights.sum() + weights.sum()) / per_intercept.sum()
            moved = wanted - ridge * (d_weights - d_intercept * per_intercept)
            d_dual = _TURNS * (pull - _SIGNS * gain * moved)
            d_primal = aim - primal - primal * d_dual / dual
            fastest = max(_STEP_SHARE, (-d_dual / dual).max(), (-d_primal / primal).max())
            length = _STEP_SHARE / fastest
            shrink = ((dual + length * d_dual) * (primal + length * d_primal)).sum() / gap
            aim = (shrink**3 * gap / (4 * n) - d_dual * d_primal) / dual
        dual += length * d_dual
        primal += length * d_primal
    return None
