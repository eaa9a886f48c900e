"""Relates words by second-order gloss vectors (Patwardhan and Pedersen 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats, Ints
from sts.cache import bounded_cache
from sts.corpora.readers import Corpus
from sts.features.knowledge.senses import WordNetGroup, best_senses
from sts.jit import kernel
from sts.lexicons.wordnet.database import Senses
from sts.lexicons.wordnet.glosses import (
    load_gloss_vectors,
)


@dataclass(eq=False, repr=False)
class GlossVector(WordNetGroup):
    """Gives the cosine of the contexts of the words in two senses' glosses.

    Args:
        idf_corpus: The corpus by whose inverse document frequencies the words are weighted.
        tagged_senses: Whether a word has only the senses of the part of speech of its tag.
    """

    source = "Patwardhan and Pedersen 2006"
    most_words = 50

    idf_corpus: Corpus = "wikipedia"
    tagged_senses: bool = True

    def columns(self) -> Sequence[str]:
        return ("gloss_vector",)

    def load_measure(self) -> None:
        load_gloss_vectors()

    def relate(self, first: Sequence[Senses], second: Sequence[Senses]) -> Floats:
        return best_senses(gloss_cosines, first, second)


def gloss_cosines(first: Ints, second: Ints) -> Floats:
    """Return the cosine of each two synsets' gloss vectors; 0 for a gloss of unknown words."""
    rows, columns = (np.stack([*map(_unit_vector, side.tolist())]) for side in (first, second))
    return rows @ columns.T


@bounded_cache(2_000)  # Each takes about 40 kB.
def _unit_vector(synset: int) -> Floats:
    glosses, contexts = load_gloss_vectors()
    gloss = slice(glosses.starts[synset], glosses.starts[synset + 1])
    vector = _weighted_sum(glosses.columns[gloss], glosses.values[gloss], *contexts)
    vector /= np.sqrt(vector @ vector) or 1
    return vector


@kernel()
def _weighted_sum(
    rows: Ints, weights: Floats, starts: Ints, columns: Ints, values: Floats
) -> Floats:
    """Return the weighted sum of some rows of a square sparse matrix."""
    total = np.zeros(len(starts) - 1, np.float32)
    for position, row in enumerate(rows):
        weight = weights[position]
        row_columns = columns[starts[row] : starts[row + 1]]
        row_values = values[starts[row] : starts[row + 1]]
        for cell in range(len(row_columns)):
            total[row_columns[cell]] += weight * row_values[cell]
    return total
