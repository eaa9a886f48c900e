"""Weighs shared words by how much they tell, as TakeLab's system does. It needs no download."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from sts.arrays import Floats
from sts.cache import word_cache
from sts.features.group import FeatureGroup
from sts.features.matching import Coverage, best_matches, coverage_of_weights
from sts.text.frozen.frequencies import information, rarity_resources
from sts.text.frozen.quantities import number_word_value
from sts.text.frozen.words import STOP_WORDS, stem
from sts.text.sentence import Sentence, SentencePair

_SPELLING_VARIANT_FROM = 0.75
_STOP_WORD_DISCOUNT = 0.25

_Terms: TypeAlias = dict[str, float]  # The weight of each stem and number.


class Length(FeatureGroup):
    """Gives the logarithms of the shorter and the longer text's count of words."""

    source = "Šarić et al. 2012"

    def columns(self) -> Sequence[str]:
        return ("shorter_length", "longer_length")

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        return np.log1p(np.sort([(len(first.words), len(second.words)) for first, second in pairs]))


class WeightedOverlap(FeatureGroup):
    """Gives the coverage and the cosine of shared stems, weighted by their rarity in English.

    `overlap_lower`, `_higher` and `_both` are the matched share of the weight: of the less and the
    more covered text, and of both. `_least_missing` and `_most_missing` are the logarithms of the
    unmatched weight on either side, and `_heaviest_missing` is the heaviest unmatched word.
    """

    source = "Šarić et al. 2012"

    def columns(self) -> Sequence[str]:
        overlap = (f"overlap_{name}" for name in Coverage._fields)
        return (*overlap, "overlap_cosine")

    def resources(self) -> dict[str, str]:
        return rarity_resources()

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        return np.array([_measure(first, second) for first, second in pairs])


def _measure(first: Sentence, second: Sentence) -> list[float]:
    mine, theirs = dict(map(weighted_term, first.words)), dict(map(weighted_term, second.words))
    missing = _missing_weights(mine, theirs)
    coverage = coverage_of_weights(
        totals=(sum(mine.values()), sum(theirs.values())),
        lost=(sum(missing[0]), sum(missing[1])),
        heaviest=max([0.0, *missing[0], *missing[1]]),
    )
    norms = math.hypot(*mine.values()) * math.hypot(*theirs.values())
    shared = math.fsum([mine[term] * theirs[term] for term in mine.keys() & theirs.keys()])
    return [*coverage, shared / norms if norms else float(mine == theirs)]


def _missing_weights(mine: _Terms, theirs: _Terms) -> tuple[list[float], list[float]]:
    """Return the weight of each term that the other text lacks, less credit for a like spelling."""
    # Numbers that look alike are not alike.
    words = [[term for term in side if not term[0].isdigit()] for side in (mine, theirs)]
    spelling = cdist(words[0], words[1], scorer=Indel.normalized_similarity, dtype=np.float64)
    my_credit, their_credit = (
        {
            word: best
            for word, best in zip(side, matches.tolist(), strict=True)
            if _SPELLING_VARIANT_FROM <= best < 1
        }
        for side, matches in zip(words, best_matches(spelling), strict=True)
    )
    return (
        [mine[term] * (1 - my_credit.get(term, 0)) for term in mine if term not in theirs],
        [theirs[term] * (1 - their_credit.get(term, 0)) for term in theirs if term not in mine],
    )


@word_cache
def weighted_term(word: str) -> tuple[str, float]:
    """Return a word's stem, or the value of a number word, with its weight."""
    value = number_word_value(word)
    return stem(word) if value is None else f"{value:.15g}", word_weight(word)


def word_weight(word: str) -> float:
    if word[0].isdigit():
        return information("twelve")  # The frequency list has no numerals.
    return information(word) * (_STOP_WORD_DISCOUNT if word in STOP_WORDS else 1.0)
