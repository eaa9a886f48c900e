"""Shared words weighted by how much they tell, as in TakeLab's system. Needs no download."""

import math
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from sts.features.group import FeatureGroup
from sts.features.measures.coverage import Coverage, best_matches, coverage
from sts.support.arrays import Floats
from sts.text.quantities import number_word_value
from sts.text.rarity import information, rarity_resources
from sts.text.sentence import Sentence, SentencePair
from sts.text.words import STOP_WORDS, stem

_SPELLING_VARIANT_FROM = 0.75
_STOP_WORD_DISCOUNT = 0.25


class WeightedOverlap(FeatureGroup):
    source = "Šarić et al. 2012"

    def columns(self) -> Sequence[str]:
        overlap = (f"overlap_{name}" for name in Coverage._fields)
        return (*overlap, "overlap_cosine")

    def resources(self) -> dict[str, str]:
        return rarity_resources()

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        return np.array([_measure(first, second) for first, second in pairs])


def _measure(first: Sentence, second: Sentence) -> list[float]:
    mine, theirs = _weighted_terms(first), _weighted_terms(second)
    spelling = cdist(list(mine), list(theirs), scorer=Indel.normalized_similarity, dtype=np.float64)
    # Numbers that look alike are not alike.
    is_number = np.array([term[0].isdigit() for term in mine], dtype=bool)[:, None]
    is_number = is_number | np.array([term[0].isdigit() for term in theirs], dtype=bool)
    spelling[spelling < np.where(is_number, 1.0, _SPELLING_VARIANT_FROM)] = 0.0
    weights = np.array(list(mine.values())), np.array(list(theirs.values()))
    norms = float(np.linalg.norm(weights[0]) * np.linalg.norm(weights[1]))
    shared = math.fsum(mine[term] * theirs[term] for term in mine.keys() & theirs.keys())
    return [
        *coverage(best_matches(spelling), weights),
        shared / norms if norms else float(mine == theirs),
    ]


def _weighted_terms(sentence: Sentence) -> dict[str, float]:
    terms = {}
    for word in sentence.words:
        value = number_word_value(word)
        term = stem(word) if value is None else f"{value:.15g}"
        terms[term] = word_weight(word)
    return terms


def word_weight(word: str) -> float:
    if word[0].isdigit():
        return information("twelve")  # The frequency list has no numerals.
    return information(word) * (_STOP_WORD_DISCOUNT if word in STOP_WORDS else 1.0)
