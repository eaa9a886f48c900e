"""Many sequences as one array of numbers, so that one call of compiled code serves them all."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate, chain, count
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from sts.support.arrays import Ints

Item = TypeVar("Item", bound=Hashable)


class Numbered(NamedTuple, Generic[Item]):
    """Sequence `i` is `numbers[starts[i] : starts[i + 1]]`, and a number stands for an item.

    In a batch of pairs, the two texts of each follow one another.
    """

    numbers: Ints
    starts: Ints
    items: list[Item]

    def sequence(self, position: int) -> Ints:
        return self.numbers[self.starts[position] : self.starts[position + 1]]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)


def number(sequences: Sequence[Sequence[Item]]) -> Numbered[Item]:
    """Equal items get equal numbers, counted from 0."""
    starts = np.fromiter(accumulate(map(len, sequences), initial=0), np.int64)
    known: defaultdict[Item, int] = defaultdict(count().__next__)
    numbers = map(known.__getitem__, chain.from_iterable(sequences))
    return Numbered(np.fromiter(numbers, np.int64, starts[-1]), starts, list(known))
