"""The contrast set asks whether a model ranks a paraphrase above a minimal change of meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats, Mask
from sts.data.triples import Triple, load_triples
from sts.errors import DataError
from sts.evaluation.clusters import Clusters, cluster_keys
from sts.evaluation.correlation import Interval
from sts.evaluation.decisions import Proportion
from sts.model.model import Model

# Scores that differ by less than this share of the scale differ by rounding alone.
_TIE = 1e-9


@dataclass(frozen=True)
class Share:
    """A share counts how many of the `triples` a model has `passed`.

    If triples share a sentence, `effective` is the number of independent ones that they are worth.
    """

    passed: int
    triples: int
    effective: float | None = None

    @property
    def value(self) -> float:
        """Return the share as a number from 0 to 1."""
        return self.passed / self.triples

    @property
    def interval(self) -> Interval:
        """Return Wilson's 95% interval, which is valid near 0 and 1 too."""
        return Proportion(self.passed, self.triples, self.effective).interval


@dataclass(frozen=True, eq=False)
class ContrastResult:
    """A triple has `passed` if its paraphrase scores higher than its change. A tie fails."""

    triples: tuple[Triple, ...]
    paraphrase_scores: Floats
    change_scores: Floats
    passed: Mask

    @property
    def overall(self) -> Share:
        """Return the share of all triples that passed."""
        return self._share(np.ones(len(self.triples), bool))

    @property
    def by_kind(self) -> dict[str, Share]:
        """Return the share that passed for each kind of change, such as negation."""
        kinds = np.array([triple.kind for triple in self.triples])
        return {kind: self._share(kinds == kind) for kind in dict.fromkeys(kinds.tolist())}

    def _share(self, is_chosen: Mask) -> Share:
        keys = cluster_keys([(each.sentence, each.paraphrase) for each in self.triples])
        return Share(*Proportion.of(self.passed, is_chosen, Clusters.of(keys)))


def contrast(
    model: Model, triples: Sequence[Triple] | None = None, *, workers: int = -1
) -> ContrastResult:
    """Score each triple's sentence against its paraphrase, and against its minimal change.

    Args:
        model: The model to diagnose.
        triples: The triples; by default the built-in ones, which are model-labelled.
        workers: The number of processes, or -1 for all cores.

    Returns:
        The scores, and the shares of the triples that passed.
    """
    triples = load_triples() if triples is None else tuple(triples)
    if not triples:
        raise DataError("The contrast diagnostic needs at least one triple.")
    pairs = [(each.sentence, other) for each in triples for other in (each.paraphrase, each.change)]
    paraphrase, change = model.predict(pairs, workers=workers).reshape(-1, 2).T
    passed = paraphrase - change > _TIE * (model.scale.high - model.scale.low)
    return ContrastResult(triples, paraphrase, change, passed)
