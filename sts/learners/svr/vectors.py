"""Numba settings and vector loops that the solver's kernels share.

Numba's cache watches only the file of the function that Python calls: after a change here or in
`normal_equations`, delete this folder's __pycache__.
"""

import numpy as np
from numba import njit

from sts.arrays import Floats

# Reordering sums is what lets the compiler use SIMD; results still repeat from run to run.
compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
# Inlined, as a call would reach one build of the function in the process that compiles it and
# another in those that load it from the cache, and the two round differently.
inner = njit(
    forceinline=True,
    fastmath=True,
    error_model="numpy",
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)


@inner
def dot(left: Floats, right: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += left[i] * right[i]
    return total


@inner
def largest(values: Floats) -> float:
    """The maximum, if it is positive. Such floats sort as their bits do, and integers vectorise."""
    bits, most = values.view(np.int64), 0
    for i in range(len(bits)):
        most = bits[i] if bits[i] > most else most
    return np.int64(most).view(np.float64)


@inner
def add_combination(out: Floats, rows: Floats, weights: Floats, count: int) -> None:
    """out += weights[:count] @ rows[:count, :len(out)], four rows at a time."""
    for k in range(0, count - 3, 4):
        r0, r1, r2, r3 = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
        w0, w1, w2, w3 = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for i in range(len(out)):
            out[i] += w0 * r0[i] + w1 * r1[i] + w2 * r2[i] + w3 * r3[i]
    for k in range(count - count % 4, count):
        r0, w0 = rows[k], weights[k]
        for i in range(len(out)):
            out[i] += w0 * r0[i]
