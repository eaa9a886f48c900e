"""Weighted textual matrix factorisation (Guo and Diab 2012) is fit by alternating least squares.

It minimises sum W * (X - Q Pᵀ)² + regularisation * (|P|² + |Q|²). X holds the tf-idf of each
document's words; W is 1 for a word that is present, and `missing_weight` for one that is not.
"""

import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from sts.arrays import Floats, Ints
from sts.corpora.building import Recipe
from sts.corpora.readers import Corpus
from sts.corpora.spaces import SEED, DocumentSpace, count_documents, truncated_svd
from sts.progress import track
from sts.storage.npy import map_array, save_arrays

log = logging.getLogger(__name__)

_CELLS_PER_BATCH = 4_000


@dataclass(frozen=True)
class WtmfSettings:
    """Holds the settings, which default to the published ones. `max_words` cuts each document."""

    max_words: int | None = None
    dimensions: int = 100
    missing_weight: float = 0.01
    regularisation: float = 20.0
    iterations: int = 20


class WtmfSpace(DocumentSpace):
    """Gives a text the latent vector that fits its words best."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._whitener = map_array(folder, "whitener")
        self._missing_weight = float(np.load(folder / "missing_weight.npy"))

    def _fold_in(self, rows: Ints, counts: Ints) -> Floats:
        present = self.vectors[rows] @ self._whitener
        tf_idf = counts * self.idf[rows]
        return self._whitener @ _solve(present[None], tf_idf[None], self._missing_weight)[0]


def load_wtmf(corpus: Corpus, settings: WtmfSettings | None = None) -> WtmfSpace:
    """Return the WTMF model of a corpus, which is trained on first use.

    Args:
        corpus: `wikipedia`, `wordnet`, a path, or a list of these.
        settings: By default the published ones.

    Returns:
        The space, whose `lookup` gives words' vectors and `embed` a text's.
    """
    return _RECIPE.load(corpus, **asdict(settings or WtmfSettings()))


def _build(folder: Path, corpus: Corpus, **settings: Any) -> None:
    documents = count_documents(corpus, settings["max_words"])
    tf_idf = documents.counts
    tf_idf.data *= documents.idf[tf_idf.indices]
    scaled = _scaled_to_corpus(WtmfSettings(**settings), tf_idf)
    words = _factorise(tf_idf, scaled)
    documents.save_space(folder, words)
    save_arrays(folder, whitener=_whitener(words, scaled), missing_weight=scaled.missing_weight)


def _factorise(by_document: csr_array, settings: WtmfSettings) -> Floats:
    """Return P, which has a vector for each column of a sparse matrix."""
    by_word = by_document.T.tocsr()
    shape = by_word.shape[0], settings.dimensions
    words: Floats = np.random.default_rng(SEED).standard_normal(shape, dtype=np.float32)
    # The systems are so small that threads only get in each other's way.
    with threadpool_limits(1):
        for _ in track(range(settings.iterations), "Training WTMF", settings.iterations):
            words = best_factors(by_word, best_factors(by_document, words, settings), settings)
    return words


def best_factors(matrix: csr_array, fixed: Floats, settings: WtmfSettings) -> Floats:
    """Return the exact best vector for each row of `matrix`, given a fixed one for each column."""
    whitener = _whitener(fixed, settings).astype(fixed.dtype)
    whitened = fixed @ whitener
    solved = np.zeros((matrix.shape[0], fixed.shape[1]), dtype=fixed.dtype)
    lengths = np.diff(matrix.indptr)
    # Rows with equally many cells have systems of one size, which are solved together.
    for length in np.unique(lengths[lengths > 0]):
        alike = np.flatnonzero(lengths == length)
        batch = max(1, _CELLS_PER_BATCH // length)
        for first in range(0, len(alike), batch):
            rows = alike[first : first + batch]
            cells = matrix.indptr[rows, None] + np.arange(length)
            present = whitened[matrix.indices[cells]]
            solved[rows] = _solve(present, matrix.data[cells], settings.missing_weight)
    return solved @ whitener.T


def _scaled_to_corpus(settings: WtmfSettings, tf_idf: csr_array) -> WtmfSettings:
    """Lower the regularisation if it would shrink a dimension to nothing.

    It does so to any with a smaller singular value: on some hundred short documents, to all.
    """
    limit = float(truncated_svd(tf_idf, settings.dimensions)[1][-1]) / 2
    if settings.regularisation <= limit:
        return settings
    log.warning(
        "The corpus is too small for a WTMF regularisation of %g; using %.2g.",
        settings.regularisation,
        limit,
    )
    return replace(settings, regularisation=limit)


def _whitener(fixed: Floats, settings: WtmfSettings) -> Floats:
    """Return the change of basis that turns what all the rows' systems share into the identity."""
    shared = settings.missing_weight * (fixed.T @ fixed).astype(float)
    shared += settings.regularisation * np.eye(len(shared))
    return np.linalg.inv(np.linalg.cholesky(shared)).T


def _solve(present: Floats, targets: Floats, missing_weight: float) -> Floats:
    """Return (I + c UᵀU)⁻¹ Uᵀ x for each U, as the equal Uᵀ (I + c UUᵀ)⁻¹ x if U is short."""
    transposed = present.mT
    is_short = present.shape[1] < present.shape[2]
    system = present @ transposed if is_short else transposed @ present
    system *= 1 - missing_weight
    system += np.eye(system.shape[-1], dtype=system.dtype)
    if is_short:
        return (transposed @ np.linalg.solve(system, targets[..., None]))[..., 0]
    return np.linalg.solve(system, transposed @ targets[..., None])[..., 0]


_RECIPE = Recipe("wtmf", "the WTMF model", _build, WtmfSpace, version=2)
