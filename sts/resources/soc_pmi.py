"""Second-order co-occurrence PMI (Islam and Inkpen 2006): words that keep the same company."""

from pathlib import Path

import numpy as np

from sts.resources.cooccurrence import Cooccurrence, load_cooccurrence
from sts.resources.corpora import Corpus
from sts.resources.stored_arrays import map_array, map_square, save_square
from sts.resources.token_stream import from_corpus
from sts.resources.vocabulary import Vocabulary, save_vocabulary
from sts.support.arrays import Floats, Ints
from sts.support.progress import track

_FORMAT_VERSION = 1


class SecondOrderPmi:
    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder)
        self._strengths = map_square(folder, "strengths")  # Positive PMI to the power gamma.
        self._neighbours = map_square(folder, "neighbours")  # 1 / beta for a row's best beta.
        self._self_scores = map_array(folder, "self_scores")

    def scores(self, first_rows: Ints, second_rows: Ints) -> Floats:
        """The published score, which has no upper bound, of each row with each."""
        return self._one_way(first_rows, second_rows) + self._one_way(second_rows, first_rows).T

    def similarity(self, first_rows: Ints, second_rows: Ints) -> Floats:
        """The score over the geometric mean of the two words' scores with themselves."""
        scale = np.sqrt(np.outer(self._self_scores[first_rows], self._self_scores[second_rows]))
        return np.minimum(self.scores(first_rows, second_rows) / np.where(scale > 0, scale, 1), 1)

    def _one_way(self, rows: Ints, other_rows: Ints) -> Floats:
        return (self._strengths[rows] @ self._neighbours[other_rows].T).toarray()


def load_soc_pmi(corpus: Corpus, window: int, delta: float, gamma: float) -> SecondOrderPmi:
    return from_corpus(
        "soc-pmi",
        corpus,
        {"format": _FORMAT_VERSION, "window": window, "delta": delta, "gamma": gamma},
        lambda folder: _build(load_cooccurrence(corpus, window), delta, gamma, folder),
        SecondOrderPmi,
    )


def _build(pairs: Cooccurrence, delta: float, gamma: float, folder: Path) -> None:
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
    np.save(folder / "self_scores.npy", self_scores)
    save_vocabulary(folder, pairs.vocabulary.hashes())
