"""The linear algebra of one interior-point step, without BLAS and so without its threads."""

import numpy as np

from sts.learners.vectors import dot, inner
from sts.support.arrays import Floats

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
