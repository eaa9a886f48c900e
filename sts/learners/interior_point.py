"""Linear epsilon-SVR with a free intercept, by Mehrotra's predictor-corrector method.

Each row has two sides: above the tube (sign +1) and below it (-1). A side has a multiplier
`alpha` with `room` = C - alpha, and a `slack` and a `loss`, which at the optimum satisfy

    slack - loss = epsilon - sign * residual,    alpha * slack = 0,    room * loss = 0.

Eliminating all four leaves one system of the size of the rank for each step.
"""

import numpy as np

from sts.learners.cholesky import add_combination, compiled, inner
from sts.learners.normal_equations import BLOCK, TILE, decompose, dot, substitute, weighted_gram
from sts.support.arrays import Floats

# A side's arrays. An aim is what the step should make of a product, divided by its first factor.
_ALPHA, _ROOM, _SLACK, _LOSS, _GAIN, _STEP, _SLACK_AIM, _LOSS_AIM, _D_SLACK, _D_LOSS = range(10)
_MOST_ITERATIONS = 80
_GAP_PER_ROW = 1e-8
_STEP_SHARE = 0.995


@inner
def _start(side: Floats, sign: float, residual: Floats, C: float, epsilon: float) -> None:
    for i in range(len(residual)):
        beyond = sign * residual[i] - epsilon
        side[_ALPHA, i] = side[_ROOM, i] = C / 2
        side[_LOSS, i] = (beyond if beyond > 0 else 0.0) + 0.1
        side[_SLACK, i] = side[_LOSS, i] - beyond


@inner
def _aim_at_zero(side: Floats, weights: Floats) -> None:
    """Set up the predictor, and add the side's part of each row's weight in the system."""
    alpha, room, slack, loss = side[_ALPHA], side[_ROOM], side[_SLACK], side[_LOSS]
    gain, slack_aim, loss_aim = side[_GAIN], side[_SLACK_AIM], side[_LOSS_AIM]
    for i in range(len(weights)):
        gain[i] = alpha[i] * room[i] / (slack[i] * room[i] + loss[i] * alpha[i])
    for i in range(len(weights)):
        weights[i] += gain[i]
        slack_aim[i] = loss_aim[i] = 0.0


@inner
def _aim_at_centre(side: Floats, centre: float, n: int) -> None:
    """Set up the corrector: aim at the central path, less the predictor's second-order error."""
    alpha, room, step = side[_ALPHA], side[_ROOM], side[_STEP]
    d_slack, d_loss = side[_D_SLACK], side[_D_LOSS]
    slack_aim, loss_aim = side[_SLACK_AIM], side[_LOSS_AIM]
    for i in range(n):
        slack_aim[i] = (centre - step[i] * d_slack[i]) / alpha[i]
    for i in range(n):
        loss_aim[i] = (centre + step[i] * d_loss[i]) / room[i]


@inner
def _pull(side: Floats, sign: float, pull: Floats) -> None:
    """Add the multipliers that the aims ask for if the fitted values stay as they are."""
    alpha, slack, loss, gain, step = (
        side[_ALPHA],
        side[_SLACK],
        side[_LOSS],
        side[_GAIN],
        side[_STEP],
    )
    slack_aim, loss_aim = side[_SLACK_AIM], side[_LOSS_AIM]
    for i in range(len(pull)):
        step[i] = gain[i] * (loss[i] - slack[i] + slack_aim[i] - loss_aim[i])
    for i in range(len(pull)):
        pull[i] += sign * (alpha[i] + step[i])


@inner
def _direction(side: Floats, sign: float, moved: Floats) -> tuple[int, float]:
    """Finish the step, given how the fitted values move.

    Returns the fastest relative fall of any variable, in 2**-20ths because a maximum of integers
    vectorises, and the second-order term of the duality gap along the step.
    """
    alpha, room, slack, loss = side[_ALPHA], side[_ROOM], side[_SLACK], side[_LOSS]
    gain, step, d_slack, d_loss = side[_GAIN], side[_STEP], side[_D_SLACK], side[_D_LOSS]
    slack_aim, loss_aim = side[_SLACK_AIM], side[_LOSS_AIM]
    n = len(moved)
    for i in range(n):
        step[i] -= sign * gain[i] * moved[i]
    for i in range(n):
        d_slack[i] = slack_aim[i] - slack[i] - slack[i] * step[i] / alpha[i]
    for i in range(n):
        d_loss[i] = loss_aim[i] - loss[i] + loss[i] * step[i] / room[i]
    fastest, curvature = 0.0, 0.0
    for i in range(n):
        fall = abs(step[i]) / (alpha[i] if step[i] < 0 else room[i])
        fall = max(fall, max(-d_slack[i] / slack[i], -d_loss[i] / loss[i]))
        fastest = max(fastest, fall)
        curvature += step[i] * (d_slack[i] - d_loss[i])
    return fastest, curvature


@inner
def _advance(side: Floats, length: float, n: int) -> float:
    """Take the step, and return the side's part of the duality gap."""
    alpha, room, slack, loss = side[_ALPHA], side[_ROOM], side[_SLACK], side[_LOSS]
    step, d_slack, d_loss = side[_STEP], side[_D_SLACK], side[_D_LOSS]
    for i in range(n):
        alpha[i] += length * step[i]
        room[i] -= length * step[i]
    for i in range(n):
        slack[i] += length * d_slack[i]
        loss[i] += length * d_loss[i]
    return dot(alpha, slack, n) + dot(room, loss, n)


@compiled
def _iterate(design: Floats, y: Floats, C: float, epsilon: float, w: Floats, sides: Floats) -> int:
    """Fit `w` from zero; design[0] is all ones, and w[0] the intercept. 0 if it fails."""
    size, n = design.shape
    gram, scratch = np.empty((size, size)), np.empty((TILE, BLOCK))
    buffer, d_w = np.empty(n), np.empty(size)
    gap = 0.0
    for s in range(2):
        _start(sides[s], 1.0 - 2 * s, y, C, epsilon)
        gap += dot(sides[s, _ALPHA], sides[s, _SLACK], n) + dot(sides[s, _ROOM], sides[s, _LOSS], n)
    for iteration in range(1, _MOST_ITERATIONS):
        for i in range(n):
            buffer[i] = 0.0
        for s in range(2):
            _aim_at_zero(sides[s], buffer)
        weighted_gram(design, buffer, gram, scratch)
        for k in range(1, size):
            gram[k, k] += 1.0
        if not decompose(gram):
            return 0
        length = 0.0
        for corrector in range(2):
            for i in range(n):
                buffer[i] = 0.0
            for s in range(2):
                _pull(sides[s], 1.0 - 2 * s, buffer)
            for k in range(size):
                d_w[k] = dot(design[k], buffer, n) - (w[k] if k else 0.0)
            substitute(gram, d_w)
            for i in range(n):
                buffer[i] = 0.0
            add_combination(buffer, design, d_w, size)
            fastest, curvature = _STEP_SHARE, 0.0
            for s in range(2):
                fall, term = _direction(sides[s], 1.0 - 2 * s, buffer)
                fastest, curvature = max(fastest, fall), curvature + term
            length = _STEP_SHARE / fastest
            if not corrector:
                shrink = 1 - length + length * length * curvature / gap
                for s in range(2):
                    _aim_at_centre(sides[s], shrink * shrink * shrink * gap / (4 * n), n)
        for k in range(size):
            w[k] += length * d_w[k]
        gap = _advance(sides[0], length, n) + _advance(sides[1], length, n)
        if gap <= _GAP_PER_ROW * C * n:
            return iteration
    return 0


def design_rows(rank: int) -> int:
    """How many rows `solve` needs in its workspace for a factor of this rank."""
    return (rank + TILE) // TILE * TILE


def solve(
    workspace: Floats, rank: int, y: Floats, C: float, epsilon: float
) -> tuple[Floats, float, Floats] | None:
    """Weights, intercept and fitted values for the features in workspace[1 : rank + 1].

    The target lies in [0, 1]. None if the method does not converge.
    """
    design = workspace[: design_rows(rank)]
    design[0], design[rank + 1 :] = 1, 0
    w = np.zeros(len(design))
    if not _iterate(design, y - y.mean(), C, epsilon, w, np.empty((2, _D_LOSS + 1, len(y)))):
        return None
    weights = w[1 : rank + 1]
    fitted = np.einsum("k,ki->i", weights, design[1 : rank + 1])
    # A range of intercepts may be optimal. Like libsvm, take its middle.
    residual = y - fitted
    intercept = float(np.median(np.concatenate([residual - epsilon, residual + epsilon])))
    return (weights, intercept, fitted + intercept) if np.isfinite(intercept) else None
