"""This module sets predictions beside gold scores: in a run's table, and as arrays for each set."""

import logging
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sts.arrays import Floats, Ints
from sts.data.overlap import pair_key
from sts.data.pairs import PairSet
from sts.evaluation.correlation import FEWEST_PAIRS, pearson, why_undefined

log = logging.getLogger(__name__)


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

    def __len__(self) -> int:
        return len(self.gold)

    @cached_property
    def distinct_pairs(self) -> int:
        """Return the number of pairs, counting repeats once."""
        return len(np.unique(self.pair_ids))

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


def warn_of_repeats(sets: Iterable[ScoredSet]) -> None:
    """Warn of sets that are at least half repeats, as when each rater has a row."""
    for each in sets:
        if not each.unusable and 2 * each.distinct_pairs <= len(each):
            log.warning(
                "%s has only %d distinct pairs in %d rows. The interval of its r and its test "
                "against zero count every row, and so overstate the evidence.%s",
                each.name,
                each.distinct_pairs,
                len(each),
                "" if each.is_ranking else " Keep one row for each pair.",
            )


def prediction_table(name: str, pair_set: PairSet, predictions: Floats) -> pd.DataFrame:
    """Return the table of one set's predictions that a run stores."""
    return pd.DataFrame(
        {
            "dataset": name,
            "row": pair_set.rows,
            "gold": pair_set.gold,
            "prediction": predictions,
            "text_a": [first for first, _ in pair_set.pairs],
            "text_b": [second for _, second in pair_set.pairs],
        }
    )


def scored_sets(
    table: pd.DataFrame, thresholds: Mapping[str, float] | None = None
) -> Sequence[ScoredSet]:
    """Split a table of `prediction_table`'s columns by set, leaving out unscored pairs."""
    sets = []
    for name, rows in table.groupby("dataset", sort=False):
        scored = rows[rows["gold"].notna()]
        pairs = zip(scored["text_a"].tolist(), scored["text_b"].tolist(), strict=True)
        gold, predictions = scored["gold"].to_numpy(), scored["prediction"].to_numpy()
        pair_ids, items = numbered(map(pair_key, pairs)), numbered(scored["row"].tolist())
        threshold = (thresholds or {}).get(name)
        sets.append(ScoredSet(name, gold, predictions, pair_ids, threshold, items))
    return sets


def pool(sets: Sequence[ScoredSet]) -> ScoredSet:
    """Join sets on one scale into a set called `pooled`, for a correlation over all their pairs."""
    return ScoredSet(
        "pooled",
        np.concatenate([each.gold for each in sets]),
        np.concatenate([each.predictions for each in sets]),
        numbered((each.name, pair) for each in sets for pair in each.pair_ids.tolist()),
    )


def numbered(keys: Iterable[Hashable]) -> Ints:
    """Number the keys from 0 in order of appearance, so that equal keys get the same number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=int)
