"""Many sequences as one array of numbers, so that one call of compiled code serves them all."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence, Sized
from itertools import accumulate, chain, count
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from sts.arrays import Ints

Item = TypeVar("Item", bound=Hashable)


class Numbered(NamedTuple, Generic[Item]):
    """Sequence `i` is `numbers[starts[i] : starts[i + 1]]`, and a number stands for an item.

    In a batch of pairs, the two texts of each follow one another.
    """

    numbers: Ints
    starts: Ints
    items: list[Item]

    def merged_by(self, key: Callable[[Item], Item]) -> "Numbered[Item]":
        """The sequences of the items' keys."""
        keys = number([list(map(key, self.items))])
        return Numbered(keys.numbers[self.numbers], self.starts, keys.items)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    @property
    def owners(self) -> Ints:
        """For each number, the position of its sequence."""
        return np.repeat(np.arange(len(self.starts) - 1), self.lengths)


def number(sequences: Sequence[Sequence[Item]]) -> Numbered[Item]:
    """Equal items get equal numbers, counted from 0."""
    known: defaultdict[Item, int] = defaultdict(count().__next__)
    numbers, starts = _flat(map(known.__getitem__, chain.from_iterable(sequences)), sequences)
    return Numbered(numbers, starts, list(known))


def number_pair(first: Sequence[Item], second: Sequence[Item]) -> tuple[Ints, Ints]:
    """The numbers of just two sequences."""
    numbers = number([first, second]).numbers
    return numbers[: len(first)], numbers[len(first) :]


def join(sequences: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """Sequences that are numbers already: all of them in turn, and where each starts."""
    return _flat(chain.from_iterable(sequences), sequences)


def _flat(numbers: Iterable[int], sequences: Sequence[Sized]) -> tuple[Ints, Ints]:
    starts = np.fromiter(accumulate(map(len, sequences), initial=0), np.int64)
    return np.fromiter(numbers, np.int64, starts[-1]), starts
