"""Counts the pairs that `dedupe` or `match` would find at other thresholds."""

from dataclasses import dataclass

from sts.arrays import Ints
from sts.data.pairs import Pair, Scale
from sts.evaluation.thresholds import Count, counts_by_threshold
from sts.retrieval.links import Links
from sts.tasks.rows.files import FileRows

_SHARE_BELOW_THRESHOLD = 0.2


def lowest_reviewed(threshold: float | None, scale: Scale) -> float:
    """Return the score from which pairs are shown, so that a lower threshold can be judged too."""
    below = _SHARE_BELOW_THRESHOLD * (scale.high - scale.low)
    return scale.low if threshold is None else max(scale.low, round(threshold - below, 10))


@dataclass(frozen=True)
class FoundPairs:
    """Holds pairs of rows, the highest first.

    Attributes:
        links: The positions of each pair's rows, and their score.
        rows: The file of the first rows.
        others: The file of the second rows, which may be the same.
        scale: The model's scale.
        threshold: The least score that counted, if there was one.
    """

    links: Links
    rows: FileRows
    others: FileRows
    scale: Scale
    threshold: float | None

    def counts(self) -> list[Count]:
        """Return how many pairs each threshold gives, and the pairs just above it."""
        lowest = lowest_reviewed(self.threshold, self.scale)
        return counts_by_threshold(self.links["value"], self.scale, self._texts, lowest)

    def _texts(self, chosen: Ints) -> list[Pair]:
        links = self.links[chosen].tolist()
        return [(self.rows.texts[first], self.others.texts[second]) for first, second, _ in links]
