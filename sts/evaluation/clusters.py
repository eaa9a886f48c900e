"""Estimates the uncertainty of a figure whose pairs share sentences or groups.

A cluster is all the pairs with one sentence, on either side, or with one `group`. The jackknife
leaves out each cluster in turn, and adds up the squared changes of the figure. Clusters overlap, so
what two of them share is subtracted, and what three share is added again (Cameron, Gelbach and
Miller 2011). Two pairs thus count as dependent only if they share something themselves, and a long
chain of shared sentences does not become one cluster.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, repeat
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from sts.arrays import Floats, Ints, Mask
from sts.data.overlap import sentence_key
from sts.data.pairs import Pair
from sts.evaluation.correlation import CONFIDENCE

_NO_KEY = 0


def cluster_keys(pairs: Sequence[Pair], groups: Iterable[Hashable] | None = None) -> Ints:
    """Return a row for each pair with the hashes of its two sentences and of its group.

    The repeats of a pair, in either order, have the same first two. Hashes hold within one process.
    """
    keys = []
    for pair, group in zip(pairs, repeat(None) if groups is None else groups, strict=False):
        first, second = sorted(hash(("text", sentence_key(text))) for text in pair)
        has_group = not pd.isna(group) and group != ""
        own = hash(("group", group)) if has_group else _NO_KEY
        keys.append((first, _NO_KEY if second == first else second, own))
    return np.array(keys, np.int64).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Clusters:
    """Lists the clusters of one set and their intersections.

    Attributes:
        ids: A hash for each, which is the same in every set that has it.
        signs: -1 for an intersection of two clusters, and 1 for the others.
        rows: The row of each member, for all clusters end to end.
        owners: The position in `ids` of each member's cluster.
    """

    ids: Ints
    signs: Ints
    rows: Ints
    owners: Ints

    @classmethod
    def of(cls, keys: Ints) -> Self:
        """Return the clusters of rows that have these `cluster_keys`."""
        # What every pair shares is a condition of the figure, and no source of chance.
        common = [key for key in keys[0] if (keys == key).any(axis=1).all()]
        has_key = ~np.isin(keys, [_NO_KEY, *common])
        columns, ids, signs, rows = range(keys.shape[1]), [], [], []
        for size in range(1, len(columns) + 1):
            for chosen in map(list, combinations(columns, size)):
                rows.append(np.flatnonzero(has_key[:, chosen].all(axis=1)))
                ids.append(keys[rows[-1]][:, chosen].sum(axis=1))
                signs.append(np.full(len(rows[-1]), 1 if size % 2 else -1))
        owners, distinct = pd.factorize(np.concatenate(ids))
        return cls(distinct, _by_owner(owners, np.concatenate(signs)), np.concatenate(rows), owners)

    def sums(self, values: Floats | Mask) -> Floats:
        """Return the sum of the rows' values in each cluster."""
        return np.bincount(self.owners, values[self.rows]).astype(float)

    def jackknife(self, changes: Floats, shares: Floats) -> "Jackknife":
        """Return the jackknife, given each cluster's change of the figure and share of its rows."""
        # For G clusters of one size, this is the jackknife's usual factor of (G - 1) / G.
        return Jackknife(self.ids, self.signs, changes * np.sqrt(1 - shares), shares)


@dataclass(frozen=True, eq=False)
class Jackknife:
    """Holds each cluster's `effects` on a figure, and its `shares` of the figure's rows."""

    ids: Ints
    signs: Ints
    effects: Floats
    shares: Floats

    @classmethod
    def of_sum(cls, parts: Sequence[Self], weights: Sequence[float]) -> Self:
        """Return the jackknife of a weighted sum of figures, which may have clusters in common."""
        owners, ids = pd.factorize(np.concatenate([each.ids for each in parts]))
        sizes = [len(each.ids) for each in parts]
        factors = np.repeat(weights, sizes)
        effects = np.concatenate([each.effects for each in parts]) * factors
        shares = np.concatenate([each.shares for each in parts]) * np.abs(factors)
        return cls(
            ids,
            _by_owner(owners, np.concatenate([each.signs for each in parts])),
            np.bincount(owners, effects).astype(float),
            np.bincount(owners, shares) / np.abs(weights).sum(),
        )

    @property
    def variance(self) -> float:
        """Return the figure's variance."""
        return max(0.0, float(self.signs @ self.effects**2))

    @property
    def size(self) -> float:
        """Return the effective number of clusters, which is less than all if a few are large."""
        return 1 / (float(self.signs @ self.shares**2) or 1.0)

    @property
    def degrees_of_freedom(self) -> float:
        """Return the degrees of freedom of `variance`."""
        return max(1.0, self.size - 1)

    @property
    def margin(self) -> float:
        """Return half the width of the figure's 95% interval, by Student's t."""
        return float(stdtrit(self.degrees_of_freedom, (1 + CONFIDENCE) / 2) * self.variance**0.5)

    def p(self, value: float) -> float:
        """Return the two-sided p-value of the figure's `value` against zero."""
        if not self.variance:
            return float(value == 0)
        return float(2 * stdtr(self.degrees_of_freedom, -abs(value) / self.variance**0.5))


def _by_owner(owners: Ints, signs: Ints) -> Ints:
    return np.sign(np.bincount(owners, signs)).astype(int)
