"""Finds by rule the signs, units and other marks that contradict, and what no encoder can read."""

import math
from collections.abc import Sequence

import numpy as np

from sts.arrays import Floats
from sts.features.group import FeatureGroup
from sts.text.frozen.frequencies import rarity_resources
from sts.text.frozen.symbols import conflicts, unreadable
from sts.text.sentence import Sentence, SentencePair


class Symbols(FeatureGroup):
    """Gives conflicts in signs, comparisons, units, currencies, symbols, emoji, letters and codes.

    All kinds share `symbol_conflict`, so that what is learned of one holds for the rarer ones.
    `symbol_conflict_alone` falls from 1 as more words differ besides. `unreadable_share` is the
    share of tokens that are emoji, of another script or a lone letter, if both texts have any, and
    `unreadable_missing` the share that are so and are not in the other text.
    """

    source = "After the error analysis of Shareghi 2013"
    value_range = (0.0, 1.0)

    def columns(self) -> Sequence[str]:
        return (
            "symbol_conflict",
            "symbol_conflict_alone",
            "unreadable_share",
            "unreadable_missing",
        )

    def resources(self) -> dict[str, str]:
        return rarity_resources()

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        ordered = ((a, b) if a.text <= b.text else (b, a) for a, b in pairs)
        return np.array([(*_conflict(*pair), *_unreadable(*pair)) for pair in ordered], float)


def _conflict(first: Sentence, second: Sentence) -> tuple[float, float]:
    if not conflicts(first, second):
        return 0.0, 0.0
    differing = len(set(first.stems) ^ set(second.stems))
    return 1.0, math.exp(-max(0, differing - 2) / 6)


def _unreadable(first: Sentence, second: Sentence) -> tuple[float, float]:
    (mine, my_count), (theirs, their_count) = unreadable(first), unreadable(second)
    if not mine or not theirs:
        return 0.0, 0.0
    shared, tokens = set(mine) & set(theirs), mine + theirs
    missing = sum(token not in shared for token in tokens)
    return len(tokens) / (my_count + their_count), missing / (my_count + their_count)
