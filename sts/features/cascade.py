"""Runs a slow feature group only for the pairs that the quick ones find similar enough."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import Pair
from sts.text.frozen.passages import length
from sts.validation import check_list, check_number, check_text, invalid

_PENALTY = 0.01


@dataclass(frozen=True)
class Cascade:
    """Replaces a slow group's score by a linear estimate where that estimate is low.

    Between the two, the value is a mix that moves steadily from one to the other. It depends on
    the pair alone, and not on its order or its batch.

    Attributes:
        group: The name of the slow group, whose one column is a score from about 0 to 1.
        thresholds: The estimate above which that group runs, for pairs of each of the `lengths`.
        lengths: Numbers of pieces in both texts together, in rising order. A long pair costs more
            and gains less, and so can have a higher threshold.
        width: How far above the threshold the group's own score counts in full.
        coefficients: Once it is fitted, the estimate's weight for each quick column.
        intercept: The estimate's constant.
    """

    group: str
    thresholds: Sequence[float] = (0.3, 0.66)
    lengths: Sequence[float] = (24, 48)
    width: float = 0.08
    coefficients: Mapping[str, float] = field(default_factory=dict)
    intercept: float = 0.0

    def __post_init__(self) -> None:
        check_text("features.cascade.group", self.group)
        check_number("features.cascade.width", self.width, high=1, above=True)
        lengths = check_list("features.cascade.lengths", self.lengths)
        if [check_number("features.cascade.lengths", n) for n in lengths] != sorted(lengths):
            raise invalid("features.cascade.lengths", lengths, "in rising order")
        if not isinstance(self.thresholds, list | tuple) or len(self.thresholds) != len(lengths):
            raise invalid("features.cascade.thresholds", self.thresholds, "one for each length")
        for threshold in self.thresholds:
            check_number("features.cascade.thresholds", threshold, high=1)

    def fitted(self, columns: Mapping[str, Floats], gold: Floats) -> Self:
        """Return a copy that estimates the labels, scaled from 0 to 1, from the quick `columns`."""
        from sklearn.linear_model import Ridge

        targets = (gold - gold.min()) / (np.ptp(gold) or 1.0)
        line = Ridge(_PENALTY).fit(np.column_stack(list(columns.values())), targets)
        coefficients = dict(zip(columns, line.coef_.tolist(), strict=True))
        return replace(self, coefficients=coefficients, intercept=float(line.intercept_))

    def estimate(
        self, pairs: Sequence[Pair], columns: Mapping[str, Floats]
    ) -> tuple[Floats, Floats]:
        """Return each pair's estimate, and the weight that the slow group's score has beside it."""
        estimates = np.full(len(pairs), self.intercept)
        # Column by column and in one order, so that every batch and every copy rounds alike.
        for name in sorted(self.coefficients):
            estimates += self.coefficients[name] * columns[name]
        pieces = [length(first) + length(second) for first, second in pairs]
        thresholds = np.interp(pieces, self.lengths, self.thresholds)
        return estimates, ((estimates - thresholds) / self.width).clip(0, 1)
