"""Turns texts into vectors, whose cosine is the cheap similarity that proposes candidates."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sts.model.model import Model
from sts.retrieval.floors import cosine_floor
from sts.retrieval.job import Job
from sts.retrieval.trigrams import Trigrams


class Space(NamedTuple):
    """Holds a dense or sparse vector of length 1 for each text, and gives those of other texts."""

    method: str
    vectors: Any
    encode: Callable[[Sequence[str]], Any]

    def floor(self, model: Model, threshold: float) -> float:
        """Return the cosine below which the model is not expected to give `threshold`."""
        return cosine_floor(model, self.method, threshold)


def build_spaces(job: Job, texts: Sequence[str], method: str) -> list[Space]:
    """Return the spaces of one or more texts that a settled `method` names."""
    spaces = []
    if method in ("embedding", "both"):
        spaces.append(Space("embedding", job.vectors(texts), job.vectors))
    if method in ("tfidf", "both"):
        trigrams = Trigrams(texts)
        spaces.append(Space("tfidf", trigrams.vectors, trigrams))
    return spaces
