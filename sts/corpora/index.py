"""The term index says how often each stem occurs in each document of a corpus."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from sts.arrays import Floats, Ints
from sts.corpora.building import Recipe
from sts.corpora.readers import Corpus
from sts.corpora.tokens import Block, load_token_stream
from sts.corpora.vocabulary import UNKNOWN, Vocabulary, save_with_vocabulary
from sts.progress import progress
from sts.storage.npy import array_writer, map_array, row_ranges

_CELLS_PER_PILE = 2_000_000


class TermIndex:
    """Row `r` occurs in `documents[starts[r]:starts[r + 1]]`, as often as `counts` has there."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder)
        self.starts = map_array(folder, "starts")
        self.documents = map_array(folder, "documents")
        self.counts = map_array(folder, "counts")
        self.document_count = int(np.load(folder / "document_count.npy"))

    def idf(self, stems: Iterable[str]) -> Floats:
        """Return ln((N + 1) / df), which is positive, and highest for a stem seen once or never."""
        return self.row_idf(self.vocabulary.rows(stems))

    def row_idf(self, rows: Ints) -> Floats:
        """Return the same for rows of the vocabulary."""
        frequencies = np.where(rows == UNKNOWN, 1, self.starts[rows + 1] - self.starts[rows])
        return np.log((self.document_count + 1) / frequencies)


def load_term_index(corpus: Corpus, max_words: int | None = None) -> TermIndex:
    """Return the index of every stem, stop words too, in each document's first `max_words`."""
    return _RECIPE.load(corpus, max_words=max_words)


def _build(folder: Path, corpus: Corpus, max_words: int | None) -> None:
    """Sort on disk: size each stem's list, deal the cells into piles, and sort each pile."""
    stream = load_token_stream(corpus)
    with progress("Indexing documents", 2 * stream.document_count) as advance:
        frequencies = np.zeros(len(stream.vocabulary), dtype=np.int64)
        for block in stream.blocks(max_words):
            frequencies += np.diff(block.counts(len(frequencies)).indptr)
            advance(block.document_count)

        starts = np.concatenate([[0], frequencies.cumsum()])
        piles = {folder / f"pile-{rows[0]}": rows for rows in row_ranges(starts, _CELLS_PER_PILE)}
        for block in stream.blocks(max_words):
            _deal(block, len(frequencies), piles)
            advance(block.document_count)
    with (
        array_writer(folder / "documents.npy", np.int32, starts[-1]) as add_documents,
        array_writer(folder / "counts.npy", np.int32, starts[-1]) as add_counts,
    ):
        for pile in piles:
            stems, documents, counts = np.fromfile(pile, np.int32).reshape(-1, 3).T
            pile.unlink()
            order = np.argsort(stems, kind="stable")
            add_documents(documents[order])
            add_counts(counts[order])
    seen = frequencies > 0
    hashes, starts = stream.vocabulary.hashes()[seen], np.append(0, starts[1:][seen])
    save_with_vocabulary(folder, hashes, starts=starts, document_count=stream.document_count)


def _deal(block: Block, stem_count: int, piles: Mapping[Path, tuple[int, int]]) -> None:
    """Append each cell, as its stem, document and count, to the file for its range of stems."""
    by_stem = block.counts(stem_count)
    stems = np.repeat(np.arange(stem_count, dtype=np.int32), np.diff(by_stem.indptr))
    parts = stems, by_stem.indices + block.first_document, by_stem.data
    cells = np.stack(parts, axis=1, dtype=np.int32)
    for pile, (first, end) in piles.items():
        with pile.open("ab") as stream:
            stream.write(cells[by_stem.indptr[first] : by_stem.indptr[end]].ravel().data)


_RECIPE = Recipe("term-index", "the term index", _build, TermIndex)
