"""Explicit semantic analysis gives each stem a weighted list of the documents that hold it."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sts.arrays import Floats, Ints
from sts.corpora.building import Recipe
from sts.corpora.index import TermIndex, load_term_index
from sts.corpora.readers import Corpus
from sts.progress import track
from sts.storage.npy import array_writer, map_array, read_slice, row_ranges, save_arrays

_CELLS_PER_BLOCK = 2_000_000

TF_SCALES: dict[str, Callable[[Ints], Floats]] = {
    "raw": lambda counts: counts.astype(float),
    "log": lambda counts: 1 + np.log(counts),
    "binary": lambda counts: np.ones(len(counts)),
}


@dataclass(frozen=True)
class ConceptWeighting:
    """Holds the settings that decide the vectors. `sts.features.corpus.esa.Esa` describes each."""

    max_words: int | None
    tf: str
    unit_documents: bool
    concepts_per_word: int | None
    unit_word_vectors: bool


class ConceptVectors:
    """Holds the rows of the term index, weighted and pruned. A concept is a document."""

    def __init__(self, folder: Path) -> None:
        self.starts = map_array(folder, "starts")
        self.concepts = map_array(folder, "concepts")
        self.weights = map_array(folder, "weights")
        # The mean length of the rarest stems' vectors, which an unknown stem is given.
        self.rare_length = float(np.load(folder / "rare_length.npy"))


def load_concept_vectors(corpus: Corpus, weighting: ConceptWeighting) -> ConceptVectors:
    """Return the concept vectors of a corpus, which are built on first use."""
    return _RECIPE.load(corpus, **asdict(weighting))


def _build(folder: Path, corpus: Corpus, **settings: Any) -> None:
    weighting = ConceptWeighting(**settings)
    index = load_term_index(corpus, weighting.max_words)
    frequencies = np.diff(index.starts)
    kept = np.minimum(frequencies, weighting.concepts_per_word or index.document_count)
    starts = np.concatenate([[0], kept.cumsum()])
    lengths = np.ones(len(frequencies))
    with (
        array_writer(folder / "concepts.npy", np.int32, starts[-1]) as add_concepts,
        array_writer(folder / "weights.npy", np.float32, starts[-1]) as add_weights,
    ):
        for first, rows, concepts, weights in _pruned_blocks(index, weighting):
            block_lengths = np.sqrt(np.bincount(rows, weights**2))
            if weighting.unit_word_vectors:
                weights /= block_lengths[rows]
            else:
                lengths[first : first + len(block_lengths)] = block_lengths
            add_concepts(concepts)
            add_weights(weights)
    save_arrays(folder, starts=starts, rare_length=lengths[frequencies == frequencies.min()].mean())


def _pruned_blocks(
    index: TermIndex, weighting: ConceptWeighting
) -> Iterator[tuple[int, Ints, Ints, Floats]]:
    """Yield each block's first row, then the cells that it keeps, as `_tf_idf` gives them."""
    blocks = row_ranges(index.starts, _CELLS_PER_BLOCK)
    squares = np.zeros(index.document_count)
    if weighting.unit_documents:
        for first, end in blocks:
            _, concepts, weights = _tf_idf(index, first, end, weighting.tf)
            squares += np.bincount(concepts, weights**2, minlength=index.document_count)

    for first, end in track(blocks, "Weighting concepts", len(blocks)):
        rows, concepts, weights = _tf_idf(index, first, end, weighting.tf)
        if weighting.unit_documents:
            weights /= np.sqrt(squares[concepts])
        if weighting.concepts_per_word:
            ranks = np.arange(index.starts[first], index.starts[end]) - index.starts[first + rows]
            best = np.sort(np.lexsort((-weights, rows))[ranks < weighting.concepts_per_word])
            rows, concepts, weights = rows[best], concepts[best], weights[best]
        yield first, rows, concepts, weights


def _tf_idf(index: TermIndex, first: int, end: int, tf: str) -> tuple[Ints, Ints, Floats]:
    """Return the row (counted from `first`), document and weight of each cell of some rows."""
    cells = index.starts[first], index.starts[end]
    rows = np.repeat(np.arange(end - first), np.diff(index.starts[first : end + 1]))
    counts = read_slice(index.counts, *cells)
    idf = index.row_idf(np.arange(first, end))
    return rows, read_slice(index.documents, *cells), TF_SCALES[tf](counts) * idf[rows]


_RECIPE = Recipe("concepts", "the ESA concept vectors", _build, ConceptVectors)
