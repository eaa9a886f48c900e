"""Turns sequences of words into arrays of numbers, which compiled code can compare."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence, Sized
from itertools import accumulate, chain, count
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from sts.arrays import Ints

Item = TypeVar("Item", bound=Hashable)


class Numbered(NamedTuple, Generic[Item]):
    """Holds sequence `i` as `numbers[starts[i] : starts[i + 1]]`, which are positions in `items`.

    In a batch of pairs, the two texts of each follow one another.
    """

    numbers: Ints
    starts: Ints
    items: list[Item]


def number(sequences: Sequence[Sequence[Item]]) -> Numbered[Item]:
    """Give equal items equal numbers, counted from 0."""
    known: defaultdict[Item, int] = defaultdict(count().__next__)
    numbers, starts = _flat(map(known.__getitem__, chain.from_iterable(sequences)), sequences)
    return Numbered(numbers, starts, list(known))


def number_pair(first: Sequence[Item], second: Sequence[Item]) -> tuple[Ints, Ints]:
    """Return the numbers of the items of two sequences."""
    numbers = number([first, second]).numbers
    return numbers[: len(first)], numbers[len(first) :]


def join(sequences: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """Return sequences of numbers as one array, and where each starts in it."""
    return _flat(chain.from_iterable(sequences), sequences)


def _flat(numbers: Iterable[int], sequences: Sequence[Sized]) -> tuple[Ints, Ints]:
    starts = np.fromiter(accumulate(map(len, sequences), initial=0), np.int64)
    return np.fromiter(numbers, np.int64, starts[-1]), starts
