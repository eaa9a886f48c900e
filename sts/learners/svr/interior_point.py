"""Linear epsilon-SVR with a free intercept, by Mehrotra's predictor-corrector method.

Each row has two sides: above the tube (sign +1) and below it (-1). A side has a multiplier
`alpha` with `room` = C - alpha, and a `slack` and a `loss`, which at the optimum satisfy

    slack - loss = epsilon - sign * residual,    alpha * slack = 0,    room * loss = 0.

Eliminating all four leaves one system of the size of the rank for each step.
"""

import numpy as np

from sts.arrays import Floats
from sts.learners.svr.vectors import add_combination, compiled, dot, inner, largest

# The Gram matrix is summed in tiles of TILE x TILE cells, over blocks of rows that fit the cache.
TILE = 3
BLOCK = 512


@inner
def weighted_gram(design: Floats, weights: Floats, gram: Floats, scratch: Floats) -> None:
    """The lower triangle of design @ diag(weights) @ design.T; len(design) is a multiple of 3."""
    for j in range(len(design)):
        for k in range(len(design)):
            gram[j, k] = 0.0
    for start in range(0, len(weights), BLOCK):
        block = weights[start : start + BLOCK]
        for j in range(0, len(design), TILE):
            for k in range(TILE):
                source, target = design[j + k][start:], scratch[k]
                for i in range(len(block)):
                    target[i] = source[i] * block[i]
            a0, a1, a2 = scratch[0], scratch[1], scratch[2]
            for k in range(0, j + 1, TILE):
                b0, b1, b2 = design[k][start:], design[k + 1][start:], design[k + 2][start:]
                s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = 0.0
                for i in range(len(block)):
                    s00 += a0[i] * b0[i]
                    s01 += a0[i] * b1[i]
                    s02 += a0[i] * b2[i]
                    s10 += a1[i] * b0[i]
                    s11 += a1[i] * b1[i]
                    s12 += a1[i] * b2[i]
                    s20 += a2[i] * b0[i]
                    s21 += a2[i] * b1[i]
                    s22 += a2[i] * b2[i]
                gram[j, k] += s00
                gram[j, k + 1] += s01
                gram[j, k + 2] += s02
                gram[j + 1, k] += s10
                gram[j + 1, k + 1] += s11
                gram[j + 1, k + 2] += s12
                gram[j + 2, k] += s20
                gram[j + 2, k + 1] += s21
                gram[j + 2, k + 2] += s22


@inner
def decompose(matrix: Floats) -> bool:
    """Cholesky's decomposition of a lower triangle, in place. False if round-off defeats it."""
    for j in range(len(matrix)):
        row = matrix[j]
        for k in range(j):
            row[k] = (row[k] - dot(row, matrix[k], k)) / matrix[k, k]
        square = row[j] - dot(row, row, j)
        if square <= 0:
            return False
        row[j] = np.sqrt(square)
    return True


@inner
def substitute(lower: Floats, vector: Floats) -> None:
    """Solve lower @ lower.T @ x = vector, in place."""
    for j in range(len(lower)):
        vector[j] = (vector[j] - dot(lower[j], vector, j)) / lower[j, j]
    for j in range(len(lower) - 1, -1, -1):
        row, solved = lower[j], vector[j] / lower[j, j]
        vector[j] = solved
        for k in range(j):
            vector[k] -= row[k] * solved


# A side's arrays. An aim is what the step should make of a product, divided by its first factor.
_ALPHA, _ROOM, _SLACK, _LOSS = range(4)
_GAIN, _STEP, _SLACK_AIM, _LOSS_AIM, _D_SLACK, _D_LOSS, _FALL = range(4, 11)
_MOST_ITERATIONS = 100
_FIRST_SLACK = 1.0
_STEP_SHARE = 0.995


def start(residual: Floats, C: float, epsilon: float) -> Floats:
    """Both sides' arrays at a feasible point, for weights of zero."""
    sides = np.empty((2, _FALL + 1, len(residual)))
    beyond = np.array([residual - epsilon, -residual - epsilon])
    sides[:, _ALPHA] = sides[:, _ROOM] = C / 2
    sides[:, _LOSS] = np.maximum(beyond, 0) + _FIRST_SLACK
    sides[:, _SLACK] = sides[:, _LOSS] - beyond
    return sides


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
def _direction(side: Floats, sign: float, moved: Floats) -> tuple[float, float]:
    """Finish the step, given how the fitted values move.

    Returns the fastest relative fall of any variable, and the duality gap's second-order term.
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
    fall = side[_FALL]
    for i in range(n):
        fall[i] = max(-d_slack[i] / slack[i], -d_loss[i] / loss[i])
    for i in range(n):
        fall[i] = max(fall[i], abs(step[i]) / (alpha[i] if step[i] < 0 else room[i]))
    return largest(fall), dot(step, d_slack, n) - dot(step, d_loss, n)


@inner
def _advance(side: Floats, length: float, n: int) -> None:
    alpha, room, slack, loss = side[_ALPHA], side[_ROOM], side[_SLACK], side[_LOSS]
    step, d_slack, d_loss = side[_STEP], side[_D_SLACK], side[_D_LOSS]
    for i in range(n):
        alpha[i] += length * step[i]
        room[i] -= length * step[i]
    for i in range(n):
        slack[i] += length * d_slack[i]
        loss[i] += length * d_loss[i]


@compiled
def iterate(design: Floats, sides: Floats, w: Floats, outside: Floats, goal: float) -> bool:
    """Improve `w` and `sides` until the duality gap is under `goal`. False if that fails.

    design[0] is all ones, and w[0] the intercept. `outside` is the sum of multiplier times
    features over any rows that were left out.
    """
    size, n = design.shape
    gram, scratch = np.empty((size, size)), np.empty((TILE, BLOCK))
    buffer, d_w = np.empty(n), np.empty(size)
    for _ in range(_MOST_ITERATIONS):
        gap = 0.0
        for s in range(2):
            side = sides[s]
            gap += dot(side[_ALPHA], side[_SLACK], n) + dot(side[_ROOM], side[_LOSS], n)
        if gap <= goal:
            return True
        for i in range(n):
            buffer[i] = 0.0
        for s in range(2):
            _aim_at_zero(sides[s], buffer)
        weighted_gram(design, buffer, gram, scratch)
        for k in range(1, size):
            gram[k, k] += 1.0
        if not decompose(gram):
            return False
        length = 0.0
        for corrector in range(2):
            for i in range(n):
                buffer[i] = 0.0
            for s in range(2):
                _pull(sides[s], 1.0 - 2 * s, buffer)
            for k in range(size):
                d_w[k] = outside[k] + dot(design[k], buffer, n) - (w[k] if k else 0.0)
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
        for s in range(2):
            _advance(sides[s], length, n)
    return False
