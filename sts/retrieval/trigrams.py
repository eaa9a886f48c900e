"""Weighs texts' character trigrams, which bear with typos, endings and scripts without spaces."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from sts.progress import track
from sts.text.frozen.normalise import normalise

_JOINTS = re.compile(r"(?<=\w)[-/._'](?=\w)")
_PUNCTUATION = re.compile(r"[-/.,;:()\[\]\"|]")


class Trigrams:
    """Gives texts sparse tf-idf vectors of length 1.

    Args:
        texts: The texts that decide the weights.
        codes: Whether rare words should decide, as codes and names do between records. If not, only
            the root of the idf is used. In full, the words of a text with thousands of near-copies
            weigh next to nothing beside the one number or name in which they differ.

    Attributes:
        vectors: A row for each of `texts`.
    """

    def __init__(self, texts: Sequence[str], *, codes: bool = False) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._codes = codes
        self._vectoriser = TfidfVectorizer(
            analyzer="char_wb",
            ngram_range=(3, 3),
            preprocessor=plain_codes if codes else _plain,
            sublinear_tf=True,
            norm=None,
            dtype=np.float32,
        )
        read = track(texts, "Counting trigrams", len(texts))
        self.vectors = self._scaled(self._vectoriser.fit_transform(read))

    def __call__(self, texts: Sequence[str]) -> Any:
        """Return the vectors of other texts."""
        return self._scaled(self._vectoriser.transform(texts))

    def _scaled(self, vectors: Any) -> Any:
        from sklearn.preprocessing import normalize

        if not self._codes:
            vectors.data /= np.sqrt(self._vectoriser.idf_)[vectors.indices]
        return normalize(vectors, copy=False)


def _plain(text: str) -> str:
    return normalise(text).lower()


def plain_codes(text: str) -> str:
    """Return a text in which DSC-W120/B and (dscw120b) are spelt alike."""
    return _PUNCTUATION.sub(" ", _JOINTS.sub("", _plain(text))).strip() or text
