"""How often each stem occurs in each document of a corpus."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from sts.resources.corpora import Corpus
from sts.resources.token_stream import TokenStream, from_corpus, load_token_stream
from sts.resources.vocabulary import UNKNOWN, Vocabulary, map_array, save_vocabulary
from sts.support.arrays import Floats, Ints
from sts.support.progress import progress

_FORMAT_VERSION = 1


class TermIndex:
    """Row `r` occurs in `documents[starts[r]:starts[r + 1]]`, as often as `counts` has there."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder)
        self.starts = map_array(folder, "starts")
        self.documents = map_array(folder, "documents")
        self.counts = map_array(folder, "counts")
        self.document_count = int(np.load(folder / "document_count.npy"))

    def idf(self, stems: Iterable[str]) -> Floats:
        """ln((N + 1) / df): always positive, and highest for a stem seen once or never."""
        return self.row_idf(self.vocabulary.rows(stems))

    def row_idf(self, rows: Ints) -> Floats:
        frequencies = np.where(rows == UNKNOWN, 1, self.starts[rows + 1] - self.starts[rows])
        return np.log((self.document_count + 1) / frequencies)


def load_term_index(corpus: Corpus, max_words: int | None = None) -> TermIndex:
    """The index of every stem, stop words included, in the first `max_words` of each document."""
    return from_corpus(
        "term-index",
        corpus,
        {"format": _FORMAT_VERSION, "max_words": max_words},
        lambda folder: _build(load_token_stream(corpus), max_words, folder),
        TermIndex,
    )


def _build(stream: TokenStream, max_words: int | None, folder: Path) -> None:
    """One pass sizes each stem's list, and a second writes each block straight to its place."""
    stem_count = len(stream.vocabulary)
    with progress("Indexing documents", 2 * stream.document_count) as advance:
        frequencies = np.zeros(stem_count, dtype=np.int64)
        for block in stream.blocks(max_words):
            frequencies += np.diff(block.counts(stem_count).indptr)
            advance(block.document_count)

        ends = frequencies.cumsum()
        shape = (int(ends[-1]),)
        documents = open_memmap(folder / "documents.npy", "w+", np.int32, shape)
        counts = open_memmap(folder / "counts.npy", "w+", np.int32, shape)
        next_free = ends - frequencies
        for block in stream.blocks(max_words):
            cells = block.counts(stem_count)
            lengths = np.diff(cells.indptr)
            places = np.repeat(next_free - cells.indptr[:-1], lengths) + np.arange(cells.nnz)
            documents[places] = cells.indices + block.first_document
            counts[places] = cells.data
            next_free += lengths
            advance(block.document_count)
    documents.flush()
    counts.flush()
    seen = frequencies > 0
    np.save(folder / "starts.npy", np.concatenate([[0], ends[seen]]))
    np.save(folder / "document_count.npy", stream.document_count)
    save_vocabulary(folder, stream.vocabulary.hashes()[seen])
