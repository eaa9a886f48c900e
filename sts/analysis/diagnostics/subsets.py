"""This analysis ranks features by a two-phase run's phase-one models (Shareghi 2013, 6.2)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Mask
from sts.errors import ConfigError
from sts.evaluation.correlation import pearson, why_undefined
from sts.learners import TwoPhaseRegressor
from sts.learners.subsets import units
from sts.model.model import Model
from sts.progress import track
from sts.runner.record import RunRecord
from sts.text.sentence import Sentence

TOP_SUBSETS = 3
# This parts the 2013 sets as the thesis does: OnWN and headlines are short, FNWN and SMT long.
LONGEST_SHORT_TEXT = 15


class Subset(NamedTuple):
    """A subset has the r that its model reaches on one test set."""

    members: tuple[str, ...]
    pearson: float


@dataclass(frozen=True, eq=False)
class SetSubsets:
    """These are the results of the phase-one models on one test set.

    Attributes:
        is_short: Whether the texts average at most `LONGEST_SHORT_TEXT` words.
        ranked: The subsets that have an r, the best first, and of equals the smaller.
        shapley: Each player's Shapley value, or None unless every subset was trained.
    """

    dataset: str
    pairs: int
    is_short: bool
    ranked: tuple[Subset, ...]
    shapley: Floats | None


@dataclass(frozen=True, eq=False)
class SubsetAnalysis:
    """A subset analysis holds the results of the `trained` subsets on each test set.

    The `players` are the features, or the groups if the subsets were made of groups.
    """

    players: tuple[str, ...]
    trained: int
    sets: tuple[SetSubsets, ...]

    @property
    def possible(self) -> int:
        """Return the number of non-empty subsets of the players."""
        return 2 ** len(self.players) - 1

    def mean_shapley(self) -> Floats | None:
        """Return each player's Shapley value in the weighted mean r, if the sets have any."""
        values = [each.shapley for each in self.sets if each.shapley is not None]
        return np.average(values, 0, [each.pairs for each in self.sets]) if values else None

    def appearances(self, top: int, short: bool | None = None) -> tuple[list[int], int]:
        """Count how many of the sets' `top` best subsets hold each player, and how many those are.

        `short` keeps only the sets of short texts, or of long ones.
        """
        sets = [each for each in self.sets if short in (None, each.is_short)]
        best = [subset.members for each in sets for subset in each.ranked[:top]]
        return [sum(player in members for members in best) for player in self.players], len(best)


def has_subsets(record: RunRecord) -> bool:
    """Return whether this is a tested two-phase run."""
    if record.predictions is None or not record.models:
        return False
    return isinstance(next(iter(record.models.values())).learner, TwoPhaseRegressor)


def subset_analysis(record: RunRecord) -> SubsetAnalysis:
    """Score every phase-one model on each test set on which a correlation can exist.

    Args:
        record: A tested run of `learner=two_phase`.

    Returns:
        For each set, the subsets in order of their r, and the features' Shapley values.
    """
    if record.predictions is None or record.test_features is None or not has_subsets(record):
        raise ConfigError(f"{record.name} is not a tested run of learner=two_phase.")
    models = dict(record.models)
    sets = []
    for summary in track(record.test_sets, "Scoring subsets", len(record.test_sets)):
        model = models[str(summary.model)]
        players, members = _players(model)
        keep = (record.predictions["dataset"] == summary.name) & record.predictions["gold"].notna()
        rows = record.predictions[keep]
        gold = rows["gold"].to_numpy()
        if why_undefined(gold):
            continue
        scores = model.learner.transform(record.test_features[keep].to_numpy())
        values = np.array([pearson(gold, column) for column in np.clip(scores, *model.scale).T])
        lengths = [len(Sentence(text).words) for text in (*rows["text_a"], *rows["text_b"])]
        is_short = bool(np.mean(lengths) <= LONGEST_SHORT_TEXT)
        ranked = _ranked(players, members, values)
        shapley = shapley_values(members, np.nan_to_num(values))
        sets.append(SetSubsets(summary.name, len(gold), is_short, ranked, shapley))
    return SubsetAnalysis(players, len(members), tuple(sets))


def shapley_values(members: Mask, values: Floats) -> Floats | None:
    """Return exact Shapley values with the empty set worth 0, or None if a subset is missing.

    `members` has a mask of players for each distinct subset, and `values` has its worth.
    """
    n = members.shape[1]
    if len(members) < 2**n - 1:
        return None
    # The share of all orders in which a player finds exactly a given subset of this size before it.
    weights = np.array([*(1 / (n * math.comb(n - 1, size)) for size in range(n)), 0.0])
    sizes = members.sum(axis=1, keepdims=True)
    return values @ np.where(members, weights[sizes - 1], -weights[sizes])


def _players(model: Model) -> tuple[tuple[str, ...], Mask]:
    columns, groups = model.features.columns, model.features.column_groups
    subsets_of = model.learner.subsets_of
    first_columns = units(subsets_of, len(columns), groups).argmax(axis=1)
    names = columns if subsets_of == "columns" else groups
    return tuple(names[at] for at in first_columns), model.learner.subsets_[:, first_columns]


def _ranked(players: Sequence[str], members: Mask, values: Floats) -> tuple[Subset, ...]:
    return tuple(
        Subset(tuple(compress(players, members[row])), float(values[row]))
        for row in np.lexsort((members.sum(axis=1), -values))
        if not math.isnan(values[row])
    )
