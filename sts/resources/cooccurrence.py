"""How often two content stems occur within a few words of each other."""

from pathlib import Path
from typing import Any

import numpy as np

from sts.resources.corpora import Corpus
from sts.resources.stored_arrays import map_array, map_square, save_square
from sts.resources.token_stream import from_corpus, load_token_stream
from sts.resources.vocabulary import UNKNOWN, Vocabulary, save_vocabulary
from sts.resources.word_space import commonest_stems
from sts.support.arrays import Floats, Ints
from sts.support.progress import progress

_FORMAT_VERSION = 1


class Cooccurrence:
    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder)
        self.counts = map_square(folder, "counts")  # Symmetric, with an empty diagonal.
        self.totals = map_array(folder, "totals")  # The sums of its rows.
        self.frequencies = map_array(folder, "frequencies")
        self.token_count, self.type_count = np.load(folder / "corpus_size.npy").tolist()
        self._total = float(self.totals.sum())

    def similarity(self, first_rows: Ints, second_rows: Ints) -> Floats:
        """Normalised PMI (Bouma 2009) of each row with each, or 0 where that is negative."""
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
    """Counts within `window` words on either side, once stop words are taken out."""
    key = {"format": _FORMAT_VERSION, "window": window}
    return from_corpus(
        "cooccurrence", corpus, key, lambda folder: _build(corpus, window, folder), Cooccurrence
    )


def _build(corpus: Corpus, window: int, folder: Path) -> None:
    from scipy.sparse import csr_array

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
    save_vocabulary(folder, stream.vocabulary.hashes()[kept])
    np.save(folder / "totals.npy", counts.sum(axis=1).astype(float))
    np.save(folder / "frequencies.npy", frequencies[kept])
    np.save(folder / "corpus_size.npy", [frequencies.sum(), np.count_nonzero(frequencies)])


def _count_pairs(rows: Ints, documents: Ints, window: int, size: int) -> Any:
    """The upper triangle of the counts for a run of tokens."""
    from scipy.sparse import csr_array

    codes = []
    for gap in range(1, window + 1):
        low, high = np.minimum(rows[:-gap], rows[gap:]), np.maximum(rows[:-gap], rows[gap:])
        wanted = (low != UNKNOWN) & (low != high) & (documents[:-gap] == documents[gap:])
        codes.append(low[wanted].astype(np.int64) * size + high[wanted])
    pairs, counts = np.unique(np.concatenate(codes), return_counts=True)
    starts = pairs.searchsorted(np.arange(size + 1) * size)
    parts = tuple(part.astype(np.int32) for part in (counts, pairs % size, starts))
    return csr_array(parts, shape=(size, size))
