"""Defines a benchmark's suite and its tasks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sts.data.loading import Reference, load_sets
from sts.data.pairs import PairSet
from sts.data.tables.layout import Layout

# More pairs than these would hardly move a threshold, and a slow system would pay for each.
_THRESHOLD_PAIRS = 1_000


@dataclass(frozen=True, eq=False)
class Task:
    """Holds one column of a benchmark.

    Attributes:
        name: The column's name.
        data: The `data` node of a run's config, which names the training and test sets.
        whole_test: The test sets as they were read, with any unscored pairs.
        measure: The name of the task's figure, among `MEASURES`.
        pooled: Whether that is taken over all pairs together, or else averaged over the sets.
        sample: How many test pairs to draw, or None for all.
        seed: The seed of that sample, and of each run.
    """

    name: str
    data: Mapping[str, Any]
    whole_test: tuple[PairSet, ...]
    measure: str
    pooled: bool = False
    sample: int | None = None
    seed: int = 0

    @cached_property
    def test(self) -> tuple[PairSet, ...]:
        """Return the scored test pairs that every system gets."""
        return _sample(self.whole_test, self.sample, self.seed)

    @cached_property
    def train(self) -> tuple[PairSet, ...]:
        """Return the training sets, which are read only if a system needs them."""
        references: Sequence[Reference] = self.data["train"]
        return load_sets(references, Layout.from_config(self.data))

    @cached_property
    def threshold_sets(self) -> tuple[PairSet, ...]:
        """Return the training pairs on which a fixed system's yes/no threshold is chosen."""
        if not any(each.is_yes_no for each in self.test):
            return ()
        size = min(self.sample or _THRESHOLD_PAIRS, _THRESHOLD_PAIRS)
        return _sample([each for each in self.train if each.is_yes_no], size, self.seed)


@dataclass(frozen=True)
class Suite:
    """Holds the tasks of a benchmark."""

    name: str
    tasks: tuple[Task, ...]


def _sample(sets: Sequence[PairSet], size: int | None, seed: int) -> tuple[PairSet, ...]:
    """Return about `size` scored pairs, with the same share of each set."""
    scored = tuple(each.scored() for each in sets)
    total = sum(map(len, scored))
    if size is None or size >= total:
        return scored
    generator, drawn = np.random.default_rng(seed), []
    for each in scored:
        # The candidates of a ranking task's item share a row, and so stay together.
        rows = generator.permutation(np.unique(each.rows))
        drawn.append(each.select(np.isin(each.rows, rows[: math.ceil(len(rows) * size / total)])))
    return tuple(drawn)
