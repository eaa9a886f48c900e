"""This module holds what the latent spaces share: their vectors, and the counts behind them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, sparray, vstack

from sts.arrays import Floats, Ints
from sts.corpora.readers import Corpus, corpus_parts
from sts.corpora.tokens import load_token_stream
from sts.corpora.vocabulary import UNKNOWN, Vocabulary, save_with_vocabulary
from sts.errors import DataError
from sts.storage.npy import map_array

SEED = 0
_MOST_STEMS = 50_000


class WordSpace:
    """A word space has a dense vector for each stem that it knows."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder)
        self.vectors = map_array(folder, "vectors")

    def lookup(self, stems: Iterable[str]) -> Floats:
        """Return a row of unit length for each stem, or of zeros for an unknown one."""
        rows = self.vocabulary.rows(stems)
        vectors = self.vectors[rows].astype(float) * (rows != UNKNOWN)[:, None]
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors / np.where(lengths > 0, lengths, 1)


class DocumentSpace(WordSpace):
    """A document space was trained on documents, and can fold new ones in."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.idf = map_array(folder, "idf")

    def embed(self, stems: Sequence[str], counts: Ints) -> Floats:
        """Return the vector of a text with these counts of distinct stems, or zeros."""
        rows = self.vocabulary.rows(stems)
        return self._fold_in(rows[rows != UNKNOWN], counts[rows != UNKNOWN])

    def _fold_in(self, rows: Ints, counts: Ints) -> Floats:
        raise NotImplementedError


class DocumentCounts(NamedTuple):
    """Holds a sparse matrix with a row for each document and a column for each stem."""

    counts: csr_array
    idf: Floats
    hashes: Ints

    def save_space(self, folder: Path, vectors: Floats) -> None:
        """Store a `DocumentSpace` with a vector for each of these stems."""
        vectors = np.ascontiguousarray(vectors, dtype=np.float32)
        save_with_vocabulary(folder, self.hashes, idf=self.idf, vectors=vectors)


def count_documents(corpus: Corpus, max_words: int | None) -> DocumentCounts:
    """Count, in memory, the content stems that occur in two documents or more."""
    stream = load_token_stream(corpus)
    stem_count = len(stream.vocabulary)
    counts = vstack(
        [block.content().counts(stem_count).tocsr() for block in stream.blocks(max_words)]
    )
    frequencies = np.bincount(counts.indices, minlength=stem_count)
    kept = commonest_stems(frequencies, corpus)
    idf = np.log((stream.document_count + 1) / frequencies[kept])
    return DocumentCounts(counts[:, kept].astype(np.float32), idf, stream.vocabulary.hashes()[kept])


def commonest_stems(frequencies: Ints, corpus: Corpus) -> Ints:
    """Return the rows that a model keeps, in order: those seen twice or more, up to a limit."""
    commonest = np.argsort(-frequencies, kind="stable")[:_MOST_STEMS]
    kept = np.sort(commonest[frequencies[commonest] >= 2])
    if len(kept) < 2:
        raise DataError(
            f"The corpus {', '.join(corpus_parts(corpus))} is too small to train on: "
            "fewer than two of its content words recur."
        )
    return kept


def truncated_svd(matrix: sparray, dimensions: int) -> tuple[Floats, Floats]:
    """Return the leading right singular vectors, as columns, and their values, none zero."""
    from sklearn.utils.extmath import randomized_svd

    rank = min(dimensions, *matrix.shape)
    _, values, vectors = randomized_svd(matrix, rank, n_iter=4, random_state=SEED)
    real = values > 1e-5 * values[0]
    return vectors[real].T, values[real]
