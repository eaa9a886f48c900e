"""This module chooses the subsets of a table's columns that each get a model of their own."""

import random
from collections.abc import Sequence
from itertools import combinations
from math import comb

import numpy as np

from sts.arrays import Mask
from sts.errors import ConfigError
from sts.validation import check_choice, check_integer, check_limit


def units(subsets_of: str, n_columns: int, column_groups: Sequence[str] | None) -> Mask:
    """Return what subsets are made of: a mask of columns for each column, or for each group."""
    if check_choice("learner.subsets_of", subsets_of, ("columns", "groups")) == "columns":
        return np.eye(n_columns, dtype=bool)
    if column_groups is None or len(column_groups) != n_columns:
        raise ConfigError(
            f"learner.subsets_of=groups needs column_groups, with {n_columns} names: one a column."
        )
    return np.array([np.equal(column_groups, name) for name in dict.fromkeys(column_groups)])


class SubsetPlan:
    """A plan covers all non-empty subsets of `units` up to a size, or a random sample of them."""

    def __init__(
        self, units: Mask, max_size: int | None, sample_size: int | None, limit: int
    ) -> None:
        self.units, self.limit = units, limit
        n = len(units)
        self.max_size = min(n, check_limit("learner.max_subset_size", max_size) or n)
        self._counts = {size: comb(n, size) for size in range(1, self.max_size + 1)}
        self._total = sum(self._counts.values())
        self.count = min(self._total, check_limit("learner.n_subsets", sample_size) or self._total)

    def check(self, more_advice: str = "") -> None:
        """Refuse more subsets than the limit, and say how to get fewer."""
        count = self.count
        if count > check_integer("learner.subset_limit", self.limit):
            amount = f"{count:,}" if count < 10**12 else f"over 10^{len(str(count)) - 1}"
            raise ConfigError(
                f"{self.units.shape[1]} columns give {amount} subsets, past "
                f"learner.subset_limit={self.limit}. Cap their size (learner.max_subset_size=2), "
                f"take a seeded sample (learner.n_subsets={min(self.limit, 2047)}), or use subsets "
                f"of feature groups (learner.subsets_of=groups).{more_advice}"
            )

    def subsets(self, seed: int) -> Mask:
        """Return a mask of columns for each subset, starting with those of the fewest units."""
        indices, sizes = range(len(self.units)), list(self._counts)
        if self.count == self._total:
            chosen = [members for size in sizes for members in combinations(indices, size)]
        else:
            generator = random.Random(seed)
            shares = [count / self._total for count in self._counts.values()]
            drawn: set[tuple[int, ...]] = set()
            while len(drawn) < self.count:
                (size,) = generator.choices(sizes, shares)
                drawn.add(tuple(sorted(generator.sample(indices, size))))
            chosen = sorted(drawn, key=lambda members: (len(members), members))
        return np.array([self.units[list(members)].any(axis=0) for members in chosen])
