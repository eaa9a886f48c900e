"""N-grams, and the usual ways to compare two collections of them. Nothing to compare gives 0."""

import math
from collections.abc import Hashable, Iterator, Sequence, Set
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def ngrams(items: Sequence[Item], size: int) -> Iterator[tuple[Item, ...]]:
    return zip(*[items[start:] for start in range(size)], strict=False)


def dice(shared: float, first_size: float, second_size: float) -> float:
    """The harmonic mean of precision and recall."""
    return 2 * shared / (first_size + second_size) if shared else 0.0


def jaccard(first: Set[Item], second: Set[Item]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def set_cosine(first: Set[Item], second: Set[Item]) -> float:
    shared = len(first & second)
    return shared / math.sqrt(len(first) * len(second)) if shared else 0.0


def containment(first: Set[Item], second: Set[Item]) -> float:
    """The share of the smaller set that is also in the larger."""
    shared = len(first & second)
    return shared / min(len(first), len(second)) if shared else 0.0
