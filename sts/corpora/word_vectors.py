"""Count-based word vectors are the SVD of positive PMI (Levy, Goldberg and Dagan 2015)."""

from pathlib import Path
from typing import Any

import numpy as np

from sts.corpora.pmi import Cooccurrence, load_cooccurrence
from sts.corpora.readers import Corpus, corpus_parts
from sts.corpora.spaces import WordSpace, truncated_svd
from sts.corpora.tokens import from_corpus
from sts.corpora.vocabulary import save_vocabulary
from sts.errors import DataError

DEFAULT_CORPUS = ("wikipedia", "wordnet")
_FORMAT_VERSION = 1
_CONTEXT_SMOOTHING = 0.75  # Makes rare contexts, which PMI overrates, count as less rare.


def load_word_vectors(
    corpus: Corpus = DEFAULT_CORPUS, window: int = 2, dimensions: int = 300
) -> WordSpace:
    """Return vectors of a corpus's content stems, which are built on first use.

    Args:
        corpus: `wikipedia`, `wordnet`, a path, or a list of these.
        window: How many content words on either side count as a word's context.
        dimensions: The most that a vector has.

    Returns:
        The space. A stop word has no vector, unless a content word shares its stem.
    """

    def build(folder: Path) -> None:
        pairs = load_cooccurrence(corpus, window)
        if not pairs.counts.nnz:
            names = ", ".join(corpus_parts(corpus))
            raise DataError(f"No two recurring words of the corpus {names} occur side by side.")
        vectors, values = truncated_svd(_positive_pmi(pairs).T, dimensions)
        np.save(folder / "vectors.npy", np.ascontiguousarray(vectors * np.sqrt(values)))
        save_vocabulary(folder, pairs.vocabulary.hashes())

    key = {"format": _FORMAT_VERSION, "window": window, "dimensions": dimensions}
    return from_corpus("word-vectors", corpus, key, build, WordSpace)


def _positive_pmi(pairs: Cooccurrence) -> Any:
    """Return a sparse matrix with a row for each word and a column for each context."""
    matrix = pairs.counts.astype(np.float32)
    contexts = pairs.totals**_CONTEXT_SMOOTHING
    expected = np.repeat(pairs.totals / contexts.sum(), np.diff(matrix.indptr))
    expected *= contexts[matrix.indices]
    matrix.data[:] = np.maximum(np.log(matrix.data / expected), 0)
    matrix.eliminate_zeros()
    return matrix
