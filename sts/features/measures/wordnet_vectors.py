"""Second-order gloss vectors (Patwardhan and Pedersen 2006)."""

from functools import lru_cache

import numpy as np
from numba import njit

from sts.features.measures.wordnet_glosses import load_gloss_vectors
from sts.support.arrays import Floats, Ints


def gloss_cosines(first: Ints, second: Ints) -> Floats:
    """For each two synsets, the cosine of their gloss vectors; 0 for a gloss of unknown words."""
    rows, columns = (np.stack([*map(_unit_vector, side.tolist())]) for side in (first, second))
    return rows @ columns.T


@lru_cache(maxsize=2_000)  # Of about 40 kB each.
def _unit_vector(synset: int) -> Floats:
    glosses, contexts = load_gloss_vectors()
    gloss = slice(glosses.starts[synset], glosses.starts[synset + 1])
    vector = _weighted_sum(glosses.columns[gloss], glosses.values[gloss], *contexts)
    vector /= np.sqrt(vector @ vector) or 1
    return vector


@njit(cache=True, nogil=True)
def _weighted_sum(
    rows: Ints, weights: Floats, starts: Ints, columns: Ints, values: Floats
) -> Floats:
    """Of some rows of a square sparse matrix."""
    total = np.zeros(len(starts) - 1, np.float32)
    for position, row in enumerate(rows):
        weight = weights[position]
        row_columns = columns[starts[row] : starts[row + 1]]
        row_values = values[starts[row] : starts[row + 1]]
        for cell in range(len(row_columns)):
            total[row_columns[cell]] += weight * row_values[cell]
    return total
