"""Whether a model follows meaning: does a paraphrase outrank a minimal change of the sentence?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from sts.arrays import Floats, Mask
from sts.data.triples import Triple, load_triples
from sts.errors import DataError
from sts.evaluation.correlation import CONFIDENCE, Interval
from sts.model.model import Model

# Scores that differ by less than this share of the scale differ by rounding alone.
_TIE = 1e-9


@dataclass(frozen=True)
class Share:
    passed: int
    triples: int

    @property
    def value(self) -> float:
        return self.passed / self.triples

    @property
    def interval(self) -> Interval:
        """Wilson's, which holds near 0 and 1 too."""
        z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
        centre = self.passed + z * z / 2
        margin = z * math.sqrt(self.passed * (1 - self.value) + z * z / 4)
        low, high = ((centre + side * margin) / (self.triples + z * z) for side in (-1, 1))
        return Interval(max(0.0, min(low, self.value)), min(1.0, max(high, self.value)))


@dataclass(frozen=True, eq=False)
class ContrastResult:
    triples: tuple[Triple, ...]
    paraphrase_scores: Floats
    change_scores: Floats
    passed: Mask
    """Where the paraphrase has the higher score. A tie fails."""

    @property
    def overall(self) -> Share:
        return _share(self.passed)

    @property
    def by_kind(self) -> dict[str, Share]:
        kinds = np.array([triple.kind for triple in self.triples])
        return {kind: _share(self.passed[kinds == kind]) for kind in dict.fromkeys(kinds.tolist())}


def contrast(
    model: Model, triples: Sequence[Triple] | None = None, *, workers: int = -1
) -> ContrastResult:
    """Score the triples; by default the built-in ones, which are model-labelled."""
    triples = load_triples() if triples is None else tuple(triples)
    if not triples:
        raise DataError("The contrast diagnostic needs at least one triple.")
    pairs = [(each.sentence, other) for each in triples for other in (each.paraphrase, each.change)]
    paraphrase, change = model.predict(pairs, workers=workers).reshape(-1, 2).T
    passed = paraphrase - change > _TIE * (model.scale.high - model.scale.low)
    return ContrastResult(triples, paraphrase, change, passed)


def _share(passed: Mask) -> Share:
    return Share(int(passed.sum()), len(passed))
