"""The weighted longest common subsequence of ROUGE-W (Lin 2004), compiled."""

import numpy as np
from numba import njit

from sts.support.arrays import Ints


@njit(cache=True, nogil=True)
def weighted_subsequence(first: Ints, second: Ints, exponent: float) -> float:
    """Lin's dynamic programme, in which a run of k matches is worth k ** exponent."""
    worth = np.arange(min(len(first), len(second)) + 1) ** exponent
    scores = np.zeros(len(second) + 1)
    runs = np.zeros(len(second) + 1, np.int64)
    for item in first:
        diagonal_score, diagonal_run = 0.0, 0
        for column in range(1, len(second) + 1):
            above_score, above_run = scores[column], runs[column]
            if item == second[column - 1]:
                scores[column] = diagonal_score + (worth[diagonal_run + 1] - worth[diagonal_run])
                runs[column] = diagonal_run + 1
            else:
                scores[column] = max(above_score, scores[column - 1])
                runs[column] = 0
            diagonal_score, diagonal_run = above_score, above_run
    return scores[-1]
