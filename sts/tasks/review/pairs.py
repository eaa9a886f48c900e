"""Shows the pairs that `dedupe` or `match` found in files, so that a user can judge them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sts.arrays import Ints
from sts.data.pairs import Pair, Scale
from sts.evaluation.thresholds import Count, counts_by_threshold
from sts.retrieval.links import Links
from sts.storage.atomic import write_text
from sts.tasks.review.page import ReviewPair, review_page
from sts.tasks.rows.files import FileRows

MOST_PAIRS_ON_A_PAGE = 20_000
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

    def write_page(self, target: str, what: str) -> None:
        """Write the review page. Of too many pairs, it has those closest to the threshold."""
        scores, lowest = self.links["value"], lowest_reviewed(self.threshold, self.scale)
        start = lowest if self.threshold is None else self.threshold
        chosen = np.sort(np.argsort(np.abs(scores - start), kind="stable")[:MOST_PAIRS_ON_A_PAGE])
        rows, others = self.rows, self.others
        pairs = [
            ReviewPair(rows.texts[a], others.texts[b], rows.lines[a], others.lines[b], score)
            for a, b, score in self.links[chosen].tolist()
        ]
        # Without their folders, as the page may go to others.
        files = " and ".join(dict.fromkeys(Path(own.table.name).name for own in (rows, others)))
        page = review_page(
            f"{what} in {files}", pairs, len(scores), Scale(lowest, self.scale.high), start
        )
        write_text(Path(target).expanduser(), page)

    def _texts(self, chosen: Ints) -> list[Pair]:
        links = self.links[chosen].tolist()
        return [(self.rows.texts[first], self.others.texts[second]) for first, second, _ in links]
