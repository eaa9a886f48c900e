"""Probabilistic latent semantic analysis (Hofmann 1999), by expectation-maximisation."""

from pathlib import Path
from typing import Any

import numpy as np

from sts.resources.corpora import Corpus
from sts.resources.token_stream import from_corpus
from sts.resources.word_space import SEED, DocumentSpace, count_documents
from sts.support.arrays import Floats, Ints
from sts.support.progress import track

_FORMAT_VERSION = 1
_FOLD_IN_STEPS = 15
# Keeps every word possible, and products of two probabilities clear of slow subnormal numbers.
_FLOOR = 1e-12


class PlsaSpace(DocumentSpace):
    """`vectors[w, z]` is P(w | z)."""

    def _fold_in(self, rows: Ints, counts: Ints) -> Floats:
        """P(z | text), by EM from equal shares with the topics held fixed. Zeros for no words."""
        chances = self.vectors[rows].astype(float)
        shares = counts / max(counts.sum(), 1)
        mixture = np.ones(chances.shape[1])
        for _ in range(_FOLD_IN_STEPS):
            mixture *= (shares / (chances @ mixture)) @ chances
        return mixture


def load_plsa(corpus: Corpus, max_words: int | None, topics: int, iterations: int) -> PlsaSpace:
    def build(folder: Path) -> None:
        documents = count_documents(corpus, max_words)
        document_count, stem_count = documents.counts.shape
        generator = np.random.default_rng(SEED)
        mixtures = _normalised(generator.random((document_count, topics), np.float32), axis=1)
        chances = _normalised(generator.random((stem_count, topics), np.float32), axis=0)
        for _ in track(range(iterations), "Training PLSA", iterations):
            mixtures, chances = em_step(documents.counts, mixtures, chances)
        documents.save_space(folder, chances)

    key = {"max_words": max_words, "topics": topics, "iterations": iterations}
    return from_corpus("plsa", corpus, {"format": _FORMAT_VERSION, **key}, build, PlsaSpace)


def em_step(counts: Any, mixtures: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """The next P(z | d) and P(w | z) for sparse counts, which have a row for each document."""
    from sts.resources.plsa_step import expected_counts

    cells = counts.indptr, counts.indices, counts.data
    by_document, by_stem = expected_counts(*cells, mixtures, chances)
    return _normalised(by_document, axis=1), _normalised(by_stem, axis=0)


def _normalised(weights: Floats, axis: int) -> Floats:
    totals = np.maximum(weights.sum(axis=axis, keepdims=True), _FLOOR)
    return np.maximum(weights / totals, _FLOOR)
