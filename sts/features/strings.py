"""Measures that see a text as a string of characters."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Jaro, JaroWinkler, LCSseq, Levenshtein
from rapidfuzz.process import cdist

from sts.features.best_match import best_match
from sts.features.group import SimilarityGroup
from sts.text.sentence import Sentence


def longest_common_substring(first: str, second: str) -> int:
    """Its length. A window over `first` grows while `second` holds it, and otherwise slides."""
    start = length = 0
    while start + length < len(first):
        if first[start : start + length + 1] in second:
            length += 1
        else:
            start += 1
    return length


def monge_elkan(first: Sequence[str], second: Sequence[str]) -> float:
    """Each word's best Levenshtein similarity in the other text, averaged both ways."""
    first_counts, second_counts = Counter(first), Counter(second)
    similarity = cdist(
        list(first_counts), list(second_counts), scorer=Levenshtein.normalized_similarity
    )
    return best_match(
        similarity,
        np.fromiter(first_counts.values(), float),
        np.fromiter(second_counts.values(), float),
    )


class StringMeasures(SimilarityGroup):
    source = "Jaro 1989; Winkler 1990; Gusfield 1997; Allison and Dix 1986; Monge and Elkan 1997"

    def columns(self) -> Sequence[str]:
        return (
            "jaro",
            "jaro_winkler",
            "longest_common_substring",
            "longest_common_subsequence",
            "monge_elkan",
        )

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        shorter, longer = sorted((first.text, second.text), key=lambda text: (len(text), text))
        return (
            Jaro.similarity(shorter, longer),
            JaroWinkler.similarity(shorter, longer),
            longest_common_substring(shorter, longer) / len(shorter),
            LCSseq.similarity(shorter, longer) / len(shorter),
            monge_elkan(first.words, second.words),
        )


class LevenshteinSimilarity(SimilarityGroup):
    source = "Levenshtein 1966"

    def columns(self) -> Sequence[str]:
        return ("levenshtein",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        return (Levenshtein.normalized_similarity(first.text, second.text),)
