"""Count-based word vectors are the SVD of positive PMI (Levy, Goldberg and Dagan 2015)."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from sts.corpora.building import Recipe
from sts.corpora.pmi import Cooccurrence, load_cooccurrence
from sts.corpora.readers import Corpus
from sts.corpora.spaces import WordSpace, truncated_svd
from sts.corpora.vocabulary import save_with_vocabulary
from sts.errors import DataError

DEFAULT_CORPUS = ("wikipedia", "wordnet")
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
    return _RECIPE.load(corpus, window=window, dimensions=dimensions)


def _build(folder: Path, corpus: tuple[str, ...], window: int, dimensions: int) -> None:
    pairs = load_cooccurrence(corpus, window)
    if not pairs.counts.nnz:
        names = ", ".join(corpus)
        raise DataError(f"No two recurring words of the corpus {names} occur side by side.")
    vectors, values = truncated_svd(_positive_pmi(pairs).T, dimensions)
    vectors = np.ascontiguousarray(vectors * np.sqrt(values))
    save_with_vocabulary(folder, pairs.vocabulary.hashes(), vectors=vectors)


def _positive_pmi(pairs: Cooccurrence) -> csr_array:
    """Return a sparse matrix with a row for each word and a column for each context."""
    matrix = pairs.counts.astype(np.float32)
    contexts = pairs.totals**_CONTEXT_SMOOTHING
    expected = np.repeat(pairs.totals / contexts.sum(), np.diff(matrix.indptr))
    expected *= contexts[matrix.indices]
    matrix.data[:] = np.maximum(np.log(matrix.data / expected), 0)
    matrix.eliminate_zeros()
    return matrix


_RECIPE = Recipe("word-vectors", "the word vectors", _build, WordSpace)
