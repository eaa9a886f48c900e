"""This module scores two words by how they occur together, or with the same neighbours."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from sts.arrays import Floats, Ints
from sts.corpora.building import Recipe
from sts.corpora.readers import Corpus
from sts.corpora.spaces import commonest_stems
from sts.corpora.tokens import load_token_stream
from sts.corpora.vocabulary import UNKNOWN, Vocabulary, save_with_vocabulary
from sts.progress import progress, track
from sts.storage.npy import map_array, map_square, save_square


class Cooccurrence:
    """Counts how often two content stems occur near each other."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder)
        self.counts = map_square(folder, "counts")  # Symmetric, with an empty diagonal.
        self.totals = map_array(folder, "totals")  # The sums of its rows.
        self.frequencies = map_array(folder, "frequencies")
        self.token_count, self.type_count = np.load(folder / "corpus_size.npy").tolist()
        self._total = float(self.totals.sum())

    def similarity(self, first_rows: Ints, second_rows: Ints) -> Floats:
        """Return the normalised PMI (Bouma 2009) of each row with each, or 0 if negative."""
        joint = np.zeros((len(first_rows), len(second_rows)))
        starts, columns, counts = self.counts.indptr, self.counts.indices, self.counts.data
        order = np.argsort(second_rows)  # Searching is quicker for keys in order.
        wanted = second_rows[order].astype(columns.dtype)
        for position, row in enumerate(first_rows):
            start, end = starts[row], starts[row + 1]
            if start < end:
                cells = start + columns[start : end - 1].searchsorted(wanted)
                joint[position, order] = counts[cells] * (columns[cells] == wanted)
        seen = joint > 0
        expected = np.outer(self.totals[first_rows], self.totals[second_rows])[seen] / self._total
        joint[seen] = np.log(joint[seen] / expected) / np.log(self._total / joint[seen])
        return np.maximum(joint, 0)


def load_cooccurrence(corpus: Corpus, window: int) -> Cooccurrence:
    """Return the counts within `window` words on either side, with stop words taken out."""
    return _COUNTS.load(corpus, window=window)


def _build_counts(folder: Path, corpus: Corpus, window: int) -> None:
    stream = load_token_stream(corpus)
    frequencies = np.zeros(len(stream.vocabulary), dtype=np.int64)
    for block in stream.blocks():
        frequencies += np.bincount(block.content().stems, minlength=len(frequencies))
    kept = commonest_stems(frequencies, corpus)
    renumbered = np.full(len(frequencies), UNKNOWN, dtype=np.int32)
    renumbered[kept] = np.arange(len(kept))

    upper = csr_array((len(kept), len(kept)), dtype=np.int32)
    with progress("Counting word pairs", stream.document_count) as advance:
        for block in stream.blocks():
            content = block.content()
            upper += _count_pairs(renumbered[content.stems], content.documents, window, len(kept))
            advance(block.document_count)
    counts = upper + upper.T
    counts.sort_indices()
    save_square(folder, "counts", counts)
    save_with_vocabulary(
        folder,
        stream.vocabulary.hashes()[kept],
        totals=counts.sum(axis=1).astype(float),
        frequencies=frequencies[kept],
        corpus_size=[frequencies.sum(), np.count_nonzero(frequencies)],
    )


def _count_pairs(rows: Ints, documents: Ints, window: int, size: int) -> csr_array:
    """Return the upper triangle of the counts for a run of tokens."""
    codes = []
    for gap in range(1, window + 1):
        low, high = np.minimum(rows[:-gap], rows[gap:]), np.maximum(rows[:-gap], rows[gap:])
        wanted = (low != UNKNOWN) & (low != high) & (documents[:-gap] == documents[gap:])
        codes.append(low[wanted].astype(np.int64) * size + high[wanted])
    pairs, counts = np.unique(np.concatenate(codes), return_counts=True)
    starts = pairs.searchsorted(np.arange(size + 1) * size)
    parts = tuple(part.astype(np.int32) for part in (counts, pairs % size, starts))
    return csr_array(parts, shape=(size, size))


class SecondOrderPmi:
    """Second-order PMI (Islam and Inkpen 2006) is high for words that keep the same company."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder)
        self._strengths = map_square(folder, "strengths")  # Positive PMI to the power gamma.
        self._neighbours = map_square(folder, "neighbours")  # 1 / beta for a row's best beta.
        self._self_scores = map_array(folder, "self_scores")

    def scores(self, first_rows: Ints, second_rows: Ints) -> Floats:
        """Return the published score, which has no upper bound, of each row with each."""
        return self._one_way(first_rows, second_rows) + self._one_way(second_rows, first_rows).T

    def similarity(self, first_rows: Ints, second_rows: Ints) -> Floats:
        """Return the score over the geometric mean of the two words' scores with themselves."""
        scale = np.sqrt(np.outer(self._self_scores[first_rows], self._self_scores[second_rows]))
        return np.minimum(self.scores(first_rows, second_rows) / np.where(scale > 0, scale, 1), 1)

    def _one_way(self, rows: Ints, other_rows: Ints) -> Floats:
        return (self._strengths[rows] @ self._neighbours[other_rows].T).toarray()


def load_soc_pmi(corpus: Corpus, window: int, delta: float, gamma: float) -> SecondOrderPmi:
    """Return the second-order PMI of a corpus, which is built on first use."""
    return _SECOND_ORDER.load(corpus, window=window, delta=delta, gamma=gamma)


def _build_second_order(
    folder: Path, corpus: Corpus, window: int, delta: float, gamma: float
) -> None:
    pairs = load_cooccurrence(corpus, window)
    frequencies = pairs.frequencies
    betas = np.log(frequencies) ** 2 * np.log2(pairs.type_count) / delta
    betas = np.maximum(betas.astype(int), 1)
    strengths = pairs.counts.astype(np.float32)
    neighbours = strengths.copy()
    self_scores = np.zeros(len(betas))
    for row, beta in enumerate(track(betas, "Ranking neighbours", len(betas))):
        cells = slice(*strengths.indptr[row : row + 2])
        expected = frequencies[row] * frequencies[strengths.indices[cells]] / pairs.token_count
        strength = np.maximum(np.log2(strengths.data[cells] / expected), 0) ** gamma
        best = np.argsort(-strength, kind="stable")[: min(beta, np.count_nonzero(strength))]
        strengths.data[cells] = strength
        neighbours.data[cells] = 0
        neighbours.data[cells][best] = 1 / beta
        self_scores[row] = 2 * strength[best].sum() / beta
    for name, matrix in (("strengths", strengths), ("neighbours", neighbours)):
        matrix.eliminate_zeros()
        save_square(folder, name, matrix)
    save_with_vocabulary(folder, pairs.vocabulary.hashes(), self_scores=self_scores)


_COUNTS = Recipe("cooccurrence", "the counts of word pairs", _build_counts, Cooccurrence)
_SECOND_ORDER = Recipe("soc-pmi", "the second-order PMI", _build_second_order, SecondOrderPmi)
