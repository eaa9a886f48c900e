"""Which subsets of a table's columns get a model of their own."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from sts.arrays import Mask
from sts.errors import ConfigError
from sts.validation import (
    check_choice,
    check_integer,
)


def units(subsets_of: str, n_columns: int, column_groups: Sequence[str] | None) -> Mask:
    """What subsets are made of, as one row of columns for each column or each group."""
    check_choice("learner.subsets_of", subsets_of, ("columns", "groups"))
    if subsets_of == "columns":
        return np.eye(n_columns, dtype=bool)
    if column_groups is None or len(column_groups) != n_columns:
        raise ConfigError(
            f"learner.subsets_of=groups needs column_groups, with {n_columns} names: one a column."
        )
    return np.array(
        [[own == name for own in column_groups] for name in dict.fromkeys(column_groups)]
    )


@dataclass(frozen=True)
class SubsetPlan:
    """All non-empty subsets of `units` up to a size, or a sample of them. Refuses too many."""

    units: Mask
    max_size: int | None
    sample_size: int | None
    limit: int

    def check(self, other_way_out: str = "") -> None:
        wanted = self._wanted()
        if wanted > check_integer("learner.subset_limit", self.limit):
            amount = f"{wanted:,}" if wanted < 10**12 else f"over 10^{len(str(wanted)) - 1}"
            raise ConfigError(
                f"{self.units.shape[1]} columns give {amount} subsets, past "
                f"learner.subset_limit={self.limit}. Cap their size (learner.max_subset_size=2), "
                f"take a seeded sample (learner.n_subsets={min(self.limit, 2047)}), or use subsets "
                f"of feature groups (learner.subsets_of=groups).{other_way_out}"
            )

    def subsets(self, seed: int) -> Mask:
        """One row of columns for each subset, those of the fewest units first."""
        n, counts, wanted = len(self.units), self._counts(), self._wanted()
        if wanted == sum(counts.values()):
            chosen = [members for size in counts for members in combinations(range(n), size)]
        else:
            generator, total = random.Random(seed), sum(counts.values())
            shares = [number / total for number in counts.values()]
            drawn: set[tuple[int, ...]] = set()
            while len(drawn) < wanted:
                (size,) = generator.choices(list(counts), shares)
                drawn.add(tuple(sorted(generator.sample(range(n), size))))
            chosen = sorted(drawn, key=lambda members: (len(members), members))
        return np.array([self.units[list(members)].any(axis=0) for members in chosen])

    def largest_size(self) -> int:
        n = len(self.units)
        return (
            n
            if self.max_size is None
            else min(n, check_integer("learner.max_subset_size", self.max_size))
        )

    def _counts(self) -> dict[int, int]:
        return {size: comb(len(self.units), size) for size in range(1, self.largest_size() + 1)}

    def _wanted(self) -> int:
        total = sum(self._counts().values())
        if self.sample_size is None:
            return total
        return min(total, check_integer("learner.n_subsets", self.sample_size))
