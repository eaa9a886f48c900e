"""A set of sentence pairs with its gold scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from sts.arrays import Floats, Ints, Mask
from sts.storage.digests import json_sha256

Pair: TypeAlias = tuple[str, str]


class Scale(NamedTuple):
    low: float
    high: float

    def convert(self, scores: Floats, to: "Scale") -> Floats:
        """Map scores on this scale linearly onto another."""
        if self == to:
            return scores
        return to.low + (scores - self.low) * (to.high - to.low) / (self.high - self.low)

    def __str__(self) -> str:
        return f"{self.low:g}{' to ' if self.low < 0 else '-'}{self.high:g}"


SEMEVAL_SCALE = Scale(0.0, 5.0)
UNIT_SCALE = Scale(0.0, 1.0)


@dataclass(frozen=True, eq=False)
class PairSet:
    name: str
    """As in metric names, such as `MSRpar`. A training set serves the test set of its name."""
    source: str
    """What `data.train` and `data.test` call it: `sts2012/MSRpar`, or a path."""
    pairs: tuple[Pair, ...]
    gold: Floats
    """NaN for an unscored pair, which is predicted but neither learned from nor evaluated."""
    rows: Ints
    """The 1-based line of each pair in its file."""
    scale: Scale = SEMEVAL_SCALE
    semeval_output: str | None = None
    """The file name under which the task expected a system's scores for this set."""
    groups: tuple[str, ...] | None = None
    """Pairs of one group, such as the answers to one question, belong in one fold."""

    def __len__(self) -> int:
        return len(self.pairs)

    @cached_property
    def checksum(self) -> str:
        """Of the texts and scores, so the same in every file format."""
        return json_sha256([self.pairs, self.gold.tolist()])

    @property
    def is_yes_no(self) -> bool:
        """Whether the labels are 0 and 1, both, and nothing else."""
        return self.scale == UNIT_SCALE and set(self.scored().gold.tolist()) == {0.0, 1.0}

    def select(self, keep: Mask) -> Self:
        if keep.all():
            return self
        positions = np.flatnonzero(keep)
        pairs = tuple(self.pairs[position] for position in positions)
        groups = self.groups and tuple(self.groups[position] for position in positions)
        # A SemEval output file has a line for every input line, which a part cannot give.
        return replace(
            self,
            pairs=pairs,
            gold=self.gold[keep],
            rows=self.rows[keep],
            semeval_output=None,
            groups=groups,
        )

    def scored(self) -> Self:
        return self.select(~np.isnan(self.gold))
