"""Spares the model the pairs whose cosine is too low for them to reach a threshold."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sts.arrays import Floats, Mask
from sts.cache import BoundedCache
from sts.model.model import Model
from sts.retrieval.floors import cosine_floor
from sts.retrieval.links import Links
from sts.text.frozen.passages import is_longer, split_sentences

_SENTENCES_CACHED = 100_000


class DocumentScreen:
    """Picks the pairs of long texts that are worth reading in full.

    Two documents on one subject have a high cosine even if they share no statement. So this
    matches each sentence with its closest in the other text, as the model will, and holds the mean
    of those cosines against the floor.

    Args:
        model: The model that will score the pairs.
        lowest: The least score that is of interest.
    """

    def __init__(self, model: Model, lowest: float) -> None:
        self._features, self._most = model.features, model.features.passage_length
        method = "embedding" if model.features.group_that("encodes_texts") else "tfidf"
        self._floor = cosine_floor(model, method, lowest)
        self._documents = BoundedCache(self._encode, lambda _, own: len(own[1]), _SENTENCES_CACHED)

    def passes(self, firsts: Sequence[str], seconds: Sequence[str], links: Links) -> Mask:
        """Tell for each link whether to score it. Every pair with a short text passes."""
        if (most := self._most) is None:
            return np.ones(len(links), bool)
        pairs = (
            (firsts[a], seconds[b]) for a, b in zip(links["first"], links["second"], strict=True)
        )
        passing = (
            not (is_longer(a, most) and is_longer(b, most)) or self._cosine(a, b) >= self._floor
            for a, b in pairs
        )
        return np.fromiter(passing, bool, len(links))

    def _cosine(self, first: str, second: str) -> float:
        (mine, my_lengths), (theirs, their_lengths) = self._documents.get_many([first, second])
        cosines = mine @ theirs.T
        cosines = cosines if isinstance(cosines, np.ndarray) else cosines.toarray()
        closest = np.append(cosines.max(axis=1), cosines.max(axis=0))
        return float(np.average(closest, weights=np.append(my_lengths, their_lengths)))

    def _encode(self, texts: list[str]) -> list[tuple[Any, Floats]]:
        """Return the vectors and the lengths of each text's sentences."""
        assert self._most
        documents = (split_sentences(text, self._most) for text in texts)
        return [
            (self._features.sentence_vectors(own), np.array(list(map(len, own)), float))
            for own in documents
        ]
