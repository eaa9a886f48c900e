"""A choice of feature groups, and the table that they make together."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.base import clone

from sts.data.pairs import Pair
from sts.features.cache import group_resources
from sts.features.extraction import Extractor
from sts.features.group import FeatureGroup
from sts.support.arrays import Floats, Ints
from sts.support.errors import ConfigError


@dataclass(frozen=True)
class Extracted:
    """Pairs with the values of the groups that learn nothing, which every fold can share."""

    pairs: Sequence[Pair]
    blocks: Mapping[str, Floats]

    def take(self, rows: Ints) -> "Extracted":
        blocks = {name: block[rows] for name, block in self.blocks.items()}
        return Extracted([self.pairs[row] for row in rows], blocks)


@dataclass(frozen=True)
class FeatureSet:
    groups: Mapping[str, FeatureGroup]
    dropped_columns: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if not self.columns:
            raise ConfigError("No feature is left: check features.groups and features.drop.")
        if repeated := [name for name, count in Counter(self.columns).items() if count > 1]:
            raise ConfigError(f"Two feature groups both give the column {repeated[0]}.")

    @cached_property
    def _layout(self) -> list[tuple[str, int, str]]:
        """The group, position within the group and name of each column that is kept."""
        return [
            (name, position, column)
            for name, group in self.groups.items()
            for position, column in enumerate(group.columns())
            if column not in self.dropped_columns
        ]

    @property
    def columns(self) -> list[str]:
        return [column for _, _, column in self._layout]

    @property
    def column_groups(self) -> list[str]:
        return [name for name, _, _ in self._layout]

    @property
    def learns(self) -> bool:
        return any(group.learns for group in self.groups.values())

    def resources(self) -> dict[str, str]:
        return {
            name: checksum
            for group in self.groups.values()
            for name, checksum in group_resources(group).items()
        }

    def without(self, names: Iterable[str]) -> Self:
        """Less the named groups and columns. A group with no column left is never computed."""
        dropped = set(self.dropped_columns)
        every_column = [column for group in self.groups.values() for column in group.columns()]
        for name in names:
            if name in self.groups:
                dropped.update(self.groups[name].columns())
            elif name in every_column:
                dropped.add(name)
            else:
                raise ConfigError(
                    f"Cannot drop {name}: it is neither a chosen group ({', '.join(self.groups)}) "
                    f"nor a column of one ({', '.join(every_column)})."
                )
        return self._dropping(dropped)

    def only(self, columns: Iterable[str]) -> Self:
        return self._dropping(self.dropped_columns | (set(self.columns) - set(columns)))

    def _dropping(self, dropped: Iterable[str]) -> Self:
        dropped = frozenset(dropped)
        groups = {name: g for name, g in self.groups.items() if set(g.columns()) - dropped}
        remaining = {column for group in groups.values() for column in group.columns()}
        return replace(self, groups=groups, dropped_columns=dropped & remaining)

    def extract(self, pairs: Sequence[Pair], extractor: Extractor) -> Extracted:
        fixed = {name: group for name, group in self.groups.items() if not group.learns}
        return Extracted(pairs, extractor.extract(fixed, pairs))

    def fit(self, pairs: Sequence[Pair], gold: Floats) -> Self:
        """A copy in which the groups that learn have learned from these pairs."""
        groups = {
            name: clone(group).fit(pairs, gold) if group.learns else group
            for name, group in self.groups.items()
        }
        return replace(self, groups=groups)

    def table(self, extracted: Extracted) -> Floats:
        """A row for each pair, and the values of `columns`."""
        learned = {name: group for name, group in self.groups.items() if group.learns}
        blocks = dict(extracted.blocks)
        if learned:
            blocks |= Extractor(workers=1, cache=False).extract(learned, extracted.pairs)
        return np.column_stack([blocks[name][:, position] for name, position, _ in self._layout])
