"""Turns texts into vectors, whose cosine is the cheap similarity that proposes candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sts.arrays import Floats, Ints
from sts.errors import ConfigError
from sts.model.model import Model
from sts.progress import progress
from sts.retrieval import METHODS
from sts.text.normalise import normalise
from sts.validation import check_choice

_COSINES_AT_ONCE = 8_000_000
# These are the least cosines worth scoring, for thresholds at these shares of the model's scale.
# On close pairs of sentences from sts2012-train, these lose up to about 1% of the duplicates.
_SHARES = (0.0, 0.4, 0.6, 0.8)
_FLOORS = {"embedding": (-1.0, 0.15, 0.4, 0.6), "tfidf": (0.0, 0.04, 0.15, 0.3)}


@dataclass(frozen=True)
class Space:
    """Holds a vector of length 1 for each text, dense or sparse."""

    method: str
    vectors: Any

    def floor(self, model: Model, threshold: float) -> float:
        """Return the cosine below which the model is not expected to give `threshold`."""
        low, high = model.scale
        return float(np.interp((threshold - low) / (high - low), _SHARES, _FLOORS[self.method]))

    def cosines(self, rows: Ints) -> Floats:
        """Return the cosines of these texts with all."""
        block = self.vectors[rows] @ self._transposed
        return block if isinstance(block, np.ndarray) else block.toarray()

    def nearest(
        self, rows: Ints, most: int, floor: float, groups: Ints
    ) -> Iterator[tuple[int, Ints, Floats]]:
        """Yield each of `rows`, its closest texts outside its own group, and their cosines."""
        size = max(1, _COSINES_AT_ONCE // len(groups))
        with progress("Finding candidates", len(rows)) as done:
            for start in range(0, len(rows), size):
                block = rows[start : start + size]
                for row, cosines in zip(block.tolist(), self.cosines(block), strict=True):
                    close = np.flatnonzero(cosines >= floor)
                    close = close[groups[close] != groups[row]]
                    if len(close) > most:
                        close = close[np.argpartition(cosines[close], -most)[-most:]]
                    yield row, close, cosines[close]
                done(len(block))

    @cached_property
    def _transposed(self) -> Any:
        return self.vectors.T if isinstance(self.vectors, np.ndarray) else self.vectors.T.tocsr()


def choose_method(model: Model, method: str, *, few: bool) -> str:
    """Return `method` with `auto` settled. `few` says that scoring everything is cheap."""
    check_choice("The method for candidates", method, METHODS)
    has_encoder = model.features.group_that("encodes_texts") is not None
    if method == "embedding" and not has_encoder:
        raise ConfigError("This model has no sentence encoder. Find candidates by tfidf instead.")
    if method != "auto":
        return method
    if few:
        return "all"
    return "embedding" if has_encoder else "tfidf"


def build_space(model: Model, texts: Sequence[str], method: str) -> Space:
    """Return the vectors of the texts, by `embedding` or by `tfidf`."""
    if method == "embedding":
        return Space(method, model.features.sentence_vectors(texts))
    return Space(method, _tfidf(texts))


def _tfidf(texts: Sequence[str]) -> Any:
    """Weigh character trigrams, which bear with typos, endings and scripts without spaces."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    vectoriser = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True, norm=None, dtype=np.float32
    )
    vectors = vectoriser.fit_transform(map(normalise, texts))
    # The root of the idf is left. In full, the words of a text with thousands of near-copies would
    # weigh next to nothing beside the one number or name in which they differ.
    vectors.data /= np.sqrt(vectoriser.idf_)[vectors.indices]
    return normalize(vectors, copy=False)
