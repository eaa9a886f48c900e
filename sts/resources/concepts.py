"""Each stem as a weighted list of the documents, or concepts, in which it occurs."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from sts.resources.corpora import Corpus
from sts.resources.term_index import TermIndex, load_term_index
from sts.resources.token_stream import from_corpus
from sts.resources.vocabulary import map_array
from sts.support.arrays import Floats, Ints
from sts.support.progress import track

_FORMAT_VERSION = 1
_CELLS_PER_BLOCK = 2_000_000

TF_SCALES: dict[str, Callable[[Ints], Floats]] = {
    "raw": lambda counts: counts.astype(float),
    "log": lambda counts: 1 + np.log(counts),
    "binary": lambda counts: np.ones(len(counts)),
}


@dataclass(frozen=True)
class ConceptWeighting:
    max_words: int | None
    tf: str
    unit_documents: bool
    concepts_per_word: int | None
    unit_word_vectors: bool


class ConceptVectors:
    """The rows of the term index, weighted and pruned."""

    def __init__(self, folder: Path) -> None:
        self.starts = map_array(folder, "starts")
        self.concepts = map_array(folder, "concepts")
        self.weights = map_array(folder, "weights")
        # The mean length of the rarest stems' vectors, which an unknown stem is given.
        self.rare_length = float(np.load(folder / "rare_length.npy"))


def load_concept_vectors(corpus: Corpus, weighting: ConceptWeighting) -> ConceptVectors:
    return from_corpus(
        "concepts",
        corpus,
        {"format": _FORMAT_VERSION, **asdict(weighting)},
        lambda folder: _build(load_term_index(corpus, weighting.max_words), weighting, folder),
        ConceptVectors,
    )


def _build(index: TermIndex, weighting: ConceptWeighting, folder: Path) -> None:
    frequencies = np.diff(index.starts)
    kept = np.minimum(frequencies, weighting.concepts_per_word or index.document_count)
    starts = np.concatenate([[0], kept.cumsum()])
    all_concepts = open_memmap(folder / "concepts.npy", "w+", np.int32, (int(starts[-1]),))
    all_weights = open_memmap(folder / "weights.npy", "w+", np.float32, (int(starts[-1]),))
    marks = index.starts.searchsorted(np.arange(0, index.starts[-1], _CELLS_PER_BLOCK))
    blocks = list(pairwise(np.unique([*marks, len(frequencies)]).tolist()))

    squares = np.zeros(index.document_count)
    if weighting.unit_documents:
        for first, end in blocks:
            _, concepts, weights = _tf_idf(index, first, end, weighting.tf)
            squares += np.bincount(concepts, weights**2, minlength=index.document_count)

    lengths = np.ones(len(frequencies))
    for first, end in track(blocks, "Weighting concepts", len(blocks)):
        rows, concepts, weights = _tf_idf(index, first, end, weighting.tf)
        if weighting.unit_documents:
            weights /= np.sqrt(squares[concepts])
        if weighting.concepts_per_word:
            ranks = np.arange(index.starts[first], index.starts[end]) - index.starts[first + rows]
            best = np.sort(np.lexsort((-weights, rows))[ranks < weighting.concepts_per_word])
            rows, concepts, weights = rows[best], concepts[best], weights[best]
        block_lengths = np.sqrt(np.bincount(rows, weights**2))
        if weighting.unit_word_vectors:
            weights /= block_lengths[rows]
        else:
            lengths[first:end] = block_lengths
        all_concepts[starts[first] : starts[end]] = concepts
        all_weights[starts[first] : starts[end]] = weights
    all_concepts.flush()
    all_weights.flush()
    np.save(folder / "starts.npy", starts)
    np.save(folder / "rare_length.npy", lengths[frequencies == frequencies.min()].mean())


def _tf_idf(index: TermIndex, first: int, end: int, tf: str) -> tuple[Ints, Ints, Floats]:
    """Each cell of some rows: its row, counted from `first`, its document and its weight."""
    cells = slice(index.starts[first], index.starts[end])
    rows = np.repeat(np.arange(end - first), np.diff(index.starts[first : end + 1]))
    counts = index.counts[cells]
    idf = index.row_idf(np.arange(first, end))
    return rows, index.documents[cells], TF_SCALES[tf](counts) * idf[rows]
