"""This solver fits an SVR through a low-rank factor of its kernel matrix, in Numba.

`factorise` finds the factor by pivoted Cholesky. On the factor's rows the SVR is linear, and
`solve_linear` fits it by Mehrotra's predictor-corrector method.

In that method each row has two sides, for errors above epsilon (sign +1) and below -epsilon (-1).
A side has a multiplier `alpha` with `room` = C - alpha, and a `slack` and a `loss`, which at the
optimum satisfy

    slack - loss = epsilon - sign * residual,    alpha * slack = 0,    room * loss = 0.

Eliminating all four leaves one system of the size of the rank for each step.

All compiled code is in this file, because Numba's cache notices changes only to the file of the
function that Python calls.
"""

import numpy as np
from numba import njit

from sts.arrays import Floats, Ints
from sts.jit import kernel

# The Gram matrix is summed in tiles of TILE x TILE cells, over blocks of rows that fit the cache.
TILE = 3
BLOCK = 512
# A side's arrays. An aim is what the step should make of a product, divided by its first factor.
_ALPHA, _ROOM, _SLACK, _LOSS = range(4)
_GAIN, _STEP, _SLACK_AIM, _LOSS_AIM, _D_SLACK, _D_LOSS, _FALL = range(4, 11)
_MOST_ITERATIONS = 100
_FIRST_SLACK = 1.0
_STEP_SHARE = 0.995
# Duality gaps, per row and unit of C.
_ROUGH_GAPS = (5e-2, 5e-3)
_FINAL_GAP = 1e-8

# Reordering sums is what lets the compiler use SIMD; results still repeat from run to run.
compiled = kernel(fastmath=True, error_model="numpy")
# Inlined, as a call would reach one build of the function in the process that compiles it and
# another in those that load it from the cache, and the two round differently.
inner = njit(
    forceinline=True,
    fastmath=True,
    error_model="numpy",
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)


def design_rows(rank: int) -> int:
    """Return how many rows `solve_linear` needs in its workspace for this many features."""
    return (rank + TILE) // TILE * TILE


def solve_linear(
    workspace: Floats, rank: int, y: Floats, C: float, epsilon: float
) -> tuple[Floats, float, Floats] | None:
    """Return the weights, intercept and fitted values for the features workspace[1 : rank + 1].

    The target lies in [0, 1]. The result is None if the method does not converge.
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
    """Solve roughly on all rows, and then exactly on those whose error is close to epsilon."""
    w, nothing = np.zeros(len(design)), np.zeros(len(design))
    w[0] = y.mean()
    sides, unit = _start(y - w[0], C, epsilon), C * len(y)
    for gap in _ROUGH_GAPS:
        if not iterate(design, sides, w, nothing, gap * unit):
            return None
        residual = y - np.einsum("k,ki->i", w, design)
        # With an error far from epsilon, a row has most likely settled on its side.
        settled = np.abs(np.abs(residual) - epsilon) > gap
        near = np.flatnonzero(~settled)
        if not 0 < len(near) < len(y) / 2:
            continue
        side = _error_sign(residual, epsilon) * settled
        outside, final = C * np.einsum("ki,i->k", design, side), w.copy()
        if iterate(design.take(near, 1), sides.take(near, 2), final, outside, _FINAL_GAP * unit):
            residual = y - np.einsum("k,ki->i", final, design)
            # If every settled row kept its side, this is the optimum for all rows.
            if np.array_equal(_error_sign(residual, epsilon) * settled, side):
                return final, residual
    if not iterate(design, sides, w, nothing, _FINAL_GAP * unit):
        return None
    return w, y - np.einsum("k,ki->i", w, design)


def _error_sign(residual: Floats, epsilon: float) -> Floats:
    """Return the sign of each residual, or 0 where it is within epsilon."""
    return np.sign(residual) * (np.abs(residual) > epsilon)


def best_shift(residual: Floats, epsilon: float) -> float:
    """Return the constant that leaves the least loss. Of a range, libsvm too takes the middle."""
    edges, n = np.concatenate([residual - epsilon, residual + epsilon]), len(residual)
    edges.partition(n)
    return float(edges[:n].max() + edges[n]) / 2


@inner
def dot(left: Floats, right: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += left[i] * right[i]
    return total


@inner
def largest(values: Floats) -> float:
    """Return the maximum, if positive. Such floats sort as their bits, and integers vectorise."""
    bits, most = values.view(np.int64), 0
    for i in range(len(bits)):
        most = bits[i] if bits[i] > most else most
    return np.int64(most).view(np.float64)


@inner
def add_combination(out: Floats, rows: Floats, weights: Floats, count: int) -> None:
    """Add weights[:count] @ rows[:count, :len(out)] to `out`, four rows at a time."""
    for k in range(0, count - 3, 4):
        r0, r1, r2, r3 = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
        w0, w1, w2, w3 = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for i in range(len(out)):
            out[i] += w0 * r0[i] + w1 * r1[i] + w2 * r2[i] + w3 * r3[i]
    for k in range(count - count % 4, count):
        r0, w0 = rows[k], weights[k]
        for i in range(len(out)):
            out[i] += w0 * r0[i]


@inner
def _exp_of_minus(values: Floats, gamma: float) -> None:
    """Compute exp(-gamma * value) in place, to 1e-15. Unlike the C library's, it vectorises."""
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


@inner
def weighted_gram(design: Floats, weights: Floats, gram: Floats, scratch: Floats) -> None:
    """Fill the lower triangle of design @ diag(weights) @ design.T. TILE divides len(design)."""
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
    """Factor a lower triangle by Cholesky, in place. Return False if round-off defeats that."""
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


def _start(residual: Floats, C: float, epsilon: float) -> Floats:
    """Return both sides' arrays at a feasible point, for weights of zero."""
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
    alpha, slack, loss = side[_ALPHA], side[_SLACK], side[_LOSS]
    gain, step = side[_GAIN], side[_STEP]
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
    """Improve `w` and `sides` until the duality gap is under `goal`, and return whether it is.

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
