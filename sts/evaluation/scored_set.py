"""This module sets predictions beside gold scores: in a run's table, and as arrays for each set."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sts.arrays import Floats, Ints
from sts.data.pairs import Pair, PairSet
from sts.evaluation.clusters import Clusters, cluster_keys
from sts.evaluation.correlation import FEWEST_PAIRS, pearson, why_undefined


@dataclass(frozen=True, eq=False)
class ScoredSet:
    """A scored set holds those pairs of one set that have a gold score."""

    name: str
    gold: Floats
    predictions: Floats
    pair_ids: Ints
    """The ids count from 0. Repeats of a pair share one, and a bootstrap draws them together."""
    threshold: float | None = None
    """From this prediction on, the answer is yes. It was chosen on training pairs."""
    items: Ints | None = None
    """The ids count from 0. In a ranking task the candidates of one item share theirs."""
    keys: Ints | None = None
    """Each pair's `cluster_keys`. Without them, only the repeats of a pair form a cluster."""

    @classmethod
    def of_texts(
        cls,
        name: str,
        gold: Floats,
        predictions: Floats,
        pairs: Sequence[Pair],
        groups: Iterable[Hashable] | None = None,
    ) -> Self:
        """Return a set whose repeats and clusters follow from its texts and groups."""
        keys = cluster_keys(pairs, groups)
        return cls(name, gold, predictions, numbered(map(tuple, keys[:, :2].tolist())), keys=keys)

    def __len__(self) -> int:
        return len(self.gold)

    @cached_property
    def distinct_pairs(self) -> int:
        """Return the number of pairs, counting repeats once."""
        return len(np.unique(self.pair_ids))

    @cached_property
    def clusters(self) -> Clusters:
        """Return the pairs that share a sentence or a group."""
        if self.keys is not None:
            return Clusters.of(self.keys)
        # Sets with the same gold scores are the same pairs, scored twice.
        return Clusters.of(self.pair_ids[:, None] ^ hash(self.gold.tobytes()))

    @cached_property
    def is_yes_no(self) -> bool:
        """Return whether the labels are 0 and 1, both, and nothing else."""
        return set(self.gold.tolist()) == {0.0, 1.0}

    @cached_property
    def is_ranking(self) -> bool:
        """Return whether every item has several candidates, of which one is right."""
        if self.items is None or not self.is_yes_no:
            return False
        right, candidates = np.bincount(self.items, self.gold), np.bincount(self.items)
        return bool((right == 1).all() and (candidates > 1).all())

    @cached_property
    def unusable(self) -> str | None:
        """Say why no system could have a correlation on this set, or return None."""
        if self.distinct_pairs < FEWEST_PAIRS <= len(self):
            return f"fewer than {FEWEST_PAIRS} distinct pairs"
        return why_undefined(self.gold)

    @cached_property
    def undefined(self) -> str | None:
        """Say why these predictions have no correlation, or return None."""
        return self.unusable or why_undefined(self.gold, self.predictions)

    @cached_property
    def pearson(self) -> float:
        """Return Pearson's r, or NaN if it is `undefined`."""
        return math.nan if self.undefined else pearson(self.gold, self.predictions)


def prediction_table(name: str, pair_set: PairSet, predictions: Floats) -> pd.DataFrame:
    """Return the table of one set's predictions that a run stores."""
    table = pd.DataFrame(
        {
            "dataset": name,
            "row": pair_set.rows,
            "gold": pair_set.gold,
            "prediction": predictions,
            "text_a": [first for first, _ in pair_set.pairs],
            "text_b": [second for _, second in pair_set.pairs],
        }
    )
    return table.assign(group=list(pair_set.groups)) if pair_set.groups else table


def scored_sets(
    table: pd.DataFrame, thresholds: Mapping[str, float] | None = None
) -> Sequence[ScoredSet]:
    """Split a table of `prediction_table`'s columns by set, leaving out unscored pairs."""
    sets = []
    for name, rows in table.groupby("dataset", sort=False):
        scored = rows[rows["gold"].notna()]
        pairs = list(zip(scored["text_a"].tolist(), scored["text_b"].tolist(), strict=True))
        gold, predictions = scored["gold"].to_numpy(), scored["prediction"].to_numpy()
        plain = ScoredSet.of_texts(name, gold, predictions, pairs, scored.get("group"))
        threshold, items = (thresholds or {}).get(name), numbered(scored["row"].tolist())
        sets.append(replace(plain, threshold=threshold, items=items))
    return sets


def pool(sets: Sequence[ScoredSet]) -> ScoredSet:
    """Join sets on one scale into a set called `pooled`, for a correlation over all their pairs."""
    keys = [each.keys for each in sets if each.keys is not None]
    return ScoredSet(
        "pooled",
        np.concatenate([each.gold for each in sets]),
        np.concatenate([each.predictions for each in sets]),
        numbered((each.name, pair) for each in sets for pair in each.pair_ids.tolist()),
        keys=np.concatenate(keys) if len(keys) == len(sets) else None,
    )


def numbered(keys: Iterable[Hashable]) -> Ints:
    """Number the keys from 0 in order of appearance, so that equal keys get the same number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=int)
