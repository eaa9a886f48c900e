"""Shows the pairs that `dedupe` or `match` found, so that a user can judge them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sts.data.pairs import Scale
from sts.data.tables.table import Row, Table
from sts.storage.atomic import write_text
from sts.workflows.results import rounded, rows_at

if TYPE_CHECKING:
    from sts.arrays import Ints
    from sts.evaluation.thresholds import Count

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
        frame: The positions `first` and `second`, and the `similarity`.
        tables: The table of the first rows and that of the second, which may be the same.
        scale: The model's scale.
        threshold: The least score that counted, if there was one.
    """

    frame: Any
    tables: tuple[Table, Table]
    scale: Scale
    threshold: float | None

    def rows(self, chosen: "Ints") -> Iterator[tuple[int, Row, Row, float]]:
        """Yield for these pairs the first row's position, both rows, and the score."""
        firsts, seconds, scores = (own.tolist() for _, own in self.frame.iloc[chosen].items())
        is_one_table = self.tables[0] is self.tables[1]
        own = rows_at(self.tables[0], [*firsts, *seconds] if is_one_table else firsts)
        others = own if is_one_table else rows_at(self.tables[1], seconds)
        for first, second, score in zip(firsts, seconds, scores, strict=True):
            yield first, own[first], others[second], rounded(score)

    def counts(self) -> list["Count"]:
        """Return how many pairs each threshold gives, and the pairs just above it."""
        from sts.evaluation.thresholds import counts_by_threshold

        def texts(chosen: "Ints") -> list[tuple[str, str]]:
            return [(first.texts[0], second.texts[0]) for _, first, second, _ in self.rows(chosen)]

        lowest = lowest_reviewed(self.threshold, self.scale)
        return counts_by_threshold(self.frame["similarity"].to_numpy(), self.scale, texts, lowest)

    def write_page(self, target: str, what: str) -> None:
        """Write the review page. Of too many pairs, it has those closest to the threshold."""
        from sts.analysis.review import ReviewPair, review_page

        scores = self.frame["similarity"].to_numpy()
        lowest = lowest_reviewed(self.threshold, self.scale)
        start = lowest if self.threshold is None else self.threshold
        chosen = np.sort(np.argsort(np.abs(scores - start), kind="stable")[:MOST_PAIRS_ON_A_PAGE])
        pairs = [
            ReviewPair(first.texts[0], second.texts[0], first.line, second.line, score)
            for (_, first, second, _), score in zip(self.rows(chosen), scores[chosen], strict=True)
        ]
        # Without their folders, as the page may go to others.
        files = " and ".join(dict.fromkeys(Path(table.name).name for table in self.tables))
        page = review_page(
            f"{what} in {files}", pairs, len(scores), Scale(lowest, self.scale.high), start
        )
        write_text(Path(target).expanduser(), page)
