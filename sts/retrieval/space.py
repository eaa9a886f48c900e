"""Turns texts into vectors, whose cosine is the cheap similarity that proposes candidates."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sts.model.model import Model
from sts.retrieval.job import Job
from sts.retrieval.trigrams import Trigrams

# These are the least cosines worth scoring, for thresholds at these shares of the model's scale.
# On close pairs of sentences from sts2012-train, these lose up to about 1% of the duplicates.
_SHARES = (0.0, 0.4, 0.6, 0.8)
_FLOORS = {"embedding": (-1.0, 0.15, 0.4, 0.6), "tfidf": (0.0, 0.04, 0.15, 0.3)}


class Space(NamedTuple):
    """Holds a dense or sparse vector of length 1 for each text, and gives those of other texts."""

    method: str
    vectors: Any
    encode: Callable[[Sequence[str]], Any]

    def floor(self, model: Model, threshold: float) -> float:
        """Return the cosine below which the model is not expected to give `threshold`."""
        low, high = model.scale
        return float(np.interp((threshold - low) / (high - low), _SHARES, _FLOORS[self.method]))


def build_spaces(job: Job, texts: Sequence[str], method: str) -> list[Space]:
    """Return the spaces of one or more texts that a settled `method` names."""
    spaces = []
    if method in ("embedding", "both"):
        spaces.append(Space("embedding", job.vectors(texts), job.vectors))
    if method in ("tfidf", "both"):
        trigrams = Trigrams(texts)
        spaces.append(Space("tfidf", trigrams.vectors, trigrams))
    return spaces
