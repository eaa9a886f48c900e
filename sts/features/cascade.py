"""Runs a slow feature group only for the pairs that a quick one finds similar enough."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import Pair
from sts.text.frozen.passages import length
from sts.validation import check_list, check_number, check_text, invalid


@dataclass(frozen=True)
class Cascade:
    """Replaces a slow group's score by a linear estimate where a quick group's score is low.

    Between the two, the value is a mix that moves steadily from one to the other. It depends on
    the pair alone, and not on its order or its batch.

    Attributes:
        group: The name of the slow group, whose one column is a score from about 0 to 1.
        gate: The name of the quick group that decides, which also has one column. A cosine serves
            better than the estimate, which takes "not bad" for the opposite of "good".
        thresholds: The gate's score above which the slow group runs, at each of the `lengths`.
        lengths: Numbers of pieces in both texts together, in rising order. A long pair costs more
            and gains less, and so can have a higher threshold.
        width: How far above the threshold the slow group's own score counts in full.
        coefficients: Once it is fitted, the estimate's weight for each other column.
        intercept: The estimate's constant.
    """

    group: str
    gate: str = "embedding"
    thresholds: Sequence[float] = (0.0, 0.7)
    lengths: Sequence[float] = (16, 48)
    width: float = 0.08
    coefficients: Mapping[str, float] = field(default_factory=dict)
    intercept: float = 0.0

    def __post_init__(self) -> None:
        check_text("features.cascade.group", self.group)
        if check_text("features.cascade.gate", self.gate) == self.group:
            raise invalid("features.cascade.gate", self.gate, "another group than the slow one")
        check_number("features.cascade.width", self.width, high=1, above=True)
        lengths = check_list("features.cascade.lengths", self.lengths)
        if [check_number("features.cascade.lengths", n) for n in lengths] != sorted(lengths):
            raise invalid("features.cascade.lengths", lengths, "in rising order")
        if not isinstance(self.thresholds, list | tuple) or len(self.thresholds) != len(lengths):
            raise invalid("features.cascade.thresholds", self.thresholds, "one for each length")
        for threshold in self.thresholds:
            check_number("features.cascade.thresholds", threshold, low=-1, high=1)

    def fitted(self, columns: Mapping[str, Floats], gold: Floats) -> Self:
        """Return a copy that estimates the labels, scaled from 0 to 1, from the other `columns`."""
        from sklearn.linear_model import Ridge
        from sklearn.preprocessing import StandardScaler

        table, scaler = np.column_stack(list(columns.values())), StandardScaler()
        targets = (gold - gold.min()) / (np.ptp(gold) or 1.0)
        # So strong a penalty costs a little on the training corpora, and carries over to others.
        line = Ridge(alpha=len(table)).fit(scaler.fit_transform(table), targets)
        slopes = line.coef_ / scaler.scale_
        coefficients = dict(zip(columns, slopes.tolist(), strict=True))
        intercept = float(line.intercept_ - slopes @ scaler.mean_)
        return replace(self, coefficients=coefficients, intercept=intercept)

    def weights(self, pairs: Sequence[Pair], blocks: Mapping[str, Floats]) -> Floats:
        """Return how much the slow group's score counts for each pair, from the gate's block."""
        pieces = [length(first) + length(second) for first, second in pairs]
        thresholds = np.interp(pieces, self.lengths, self.thresholds)
        return ((blocks[self.gate][:, 0] - thresholds) / self.width).clip(0, 1)

    def estimates(self, columns: Mapping[str, Floats]) -> Floats:
        """Return the estimate of the slow group's score for each row of the other `columns`."""
        # Column by column and in one order, so that every batch and every copy rounds alike.
        terms = (self.coefficients[name] * columns[name] for name in sorted(self.coefficients))
        return sum(terms, np.array(self.intercept))
