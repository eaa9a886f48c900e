"""Probabilistic latent semantic analysis (Hofmann 1999) finds topics by EM."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from sts.arrays import Floats, Ints
from sts.corpora.building import Recipe
from sts.corpora.readers import Corpus
from sts.corpora.spaces import SEED, DocumentSpace, count_documents
from sts.jit import kernel
from sts.progress import track

_FOLD_IN_STEPS = 15
# Keeps every word possible, and products of two probabilities clear of slow subnormal numbers.
_FLOOR = 1e-12


@kernel(fastmath=True)
def expected_counts(
    starts: Ints, stems: Ints, counts: Floats, mixtures: Floats, topics: Floats
) -> tuple[Floats, Floats]:
    """Share each count among the topics by P(z | d, w), and sum by document and by stem.

    `mixtures[d, z]` is P(z | d), and `topics[w, z]` is P(w | z).
    """
    by_document, by_stem = np.zeros_like(mixtures), np.zeros_like(topics)
    for document in range(len(mixtures)):
        mixture, document_sums = mixtures[document], by_document[document]
        for cell in range(starts[document], starts[document + 1]):
            chances, stem_sums = topics[stems[cell]], by_stem[stems[cell]]
            probability = np.float32(0)
            for topic in range(len(mixture)):
                probability += mixture[topic] * chances[topic]
            scale = counts[cell] / probability
            for topic in range(len(mixture)):
                share = mixture[topic] * chances[topic] * scale
                document_sums[topic] += share
                stem_sums[topic] += share
    return by_document, by_stem


class PlsaSpace(DocumentSpace):
    """This space has a dimension for each topic: `vectors[w, z]` is P(w | z)."""

    def _fold_in(self, rows: Ints, counts: Ints) -> Floats:
        """Return P(z | text), by EM from equal shares with the topics fixed, or zeros."""
        chances = self.vectors[rows].astype(float)
        shares = counts / max(counts.sum(), 1)
        mixture = np.ones(chances.shape[1])
        for _ in range(_FOLD_IN_STEPS):
            mixture *= (shares / (chances @ mixture)) @ chances
        return mixture


def load_plsa(corpus: Corpus, max_words: int | None, topics: int, iterations: int) -> PlsaSpace:
    """Return the PLSA topics of a corpus, which are trained on first use."""
    return _RECIPE.load(corpus, max_words=max_words, topics=topics, iterations=iterations)


def _build(
    folder: Path, corpus: Corpus, max_words: int | None, topics: int, iterations: int
) -> None:
    documents = count_documents(corpus, max_words)
    document_count, stem_count = documents.counts.shape
    generator = np.random.default_rng(SEED)
    mixtures = _normalised(generator.random((document_count, topics), np.float32), axis=1)
    chances = _normalised(generator.random((stem_count, topics), np.float32), axis=0)
    for _ in track(range(iterations), "Training PLSA", iterations):
        mixtures, chances = em_step(documents.counts, mixtures, chances)
    documents.save_space(folder, chances)


def em_step(counts: csr_array, mixtures: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """Return the next P(z | d) and P(w | z) for sparse counts with a row for each document."""
    cells = counts.indptr, counts.indices, counts.data
    by_document, by_stem = expected_counts(*cells, mixtures, chances)
    return _normalised(by_document, axis=1), _normalised(by_stem, axis=0)


def _normalised(weights: Floats, axis: int) -> Floats:
    totals = np.maximum(weights.sum(axis=axis, keepdims=True), _FLOOR)
    return np.maximum(weights / totals, _FLOOR)


_RECIPE = Recipe("plsa", "the PLSA topics", _build, PlsaSpace)
