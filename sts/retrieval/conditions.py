"""Rules out the pairs of rows in which a field is not equal, or not near enough."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sts.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Conditions:
    """Holds the fields that must agree, as numbers, with a column for each field.

    Attributes:
        values: Each row's values. Texts that must be equal are numbered, and a blank is NaN.
        tolerances: How far from each value another may be. The larger of a pair's two counts.
    """

    values: Floats
    tolerances: Floats

    def __getitem__(self, rows: Any) -> "Conditions":
        return Conditions(self.values[rows], self.tolerances[rows])

    def allow(self, others: "Conditions") -> Mask:
        """Tell for each row whether it fits the one of `others`. A blank fits anything."""
        is_far = abs(self.values - others.values) > np.maximum(self.tolerances, others.tolerances)
        return np.asarray(~is_far.any(axis=-1))

    def blocks(self, others: "Conditions", size: int) -> Iterator[tuple[Ints, Ints]]:
        """Yield these rows in blocks of at least `size`, each with the `others` that it may fit.

        The rows are sorted by the field with most values, and equal values stay in one block.
        """
        field = int(np.argmax([len(np.unique(own)) for own in self.values.T]))
        mine, theirs = self[:, field], others[:, field]
        order = np.argsort(mine.values, kind="stable")
        values = mine.values[order]
        ends = np.searchsorted(values, values[size - 1 :: size], "right")
        for rows in filter(len, np.split(order, np.unique([*ends, np.isfinite(values).sum()]))):
            own = mine[rows]
            gaps = np.maximum(own.values[0] - theirs.values, theirs.values - own.values[-1])
            yield (
                rows,
                np.flatnonzero(~(gaps > np.maximum(own.tolerances.max(), theirs.tolerances))),
            )
