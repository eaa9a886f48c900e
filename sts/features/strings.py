"""Measures that see a text as a string of characters."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Jaro, JaroWinkler, LCSseq, Levenshtein
from rapidfuzz.process import cdist

from sts.features.best_match import best_match
from sts.features.group import SimilarityGroup
from sts.features.measures.overlap import dice
from sts.features.options import require_integer
from sts.text.sentence import Sentence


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
        from sts.features.measures.common_substrings import longest_common_substring

        shorter, longer = _in_order(first.text, second.text)
        return (
            Jaro.similarity(shorter, longer),
            JaroWinkler.similarity(shorter, longer),
            longest_common_substring(shorter, longer) / len(shorter),
            LCSseq.similarity(shorter, longer) / len(shorter),
            monge_elkan(first.words, second.words),
        )


class GreedyStringTiling(SimilarityGroup):
    source = "Wise 1996"

    def __init__(self, min_length: int = 3) -> None:
        self.min_length = min_length

    def columns(self) -> Sequence[str]:
        return ("greedy_string_tiling",)

    def prepare(self) -> None:
        require_integer("tiling.min_length", self.min_length, 1, 1000)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        from sts.features.measures.common_substrings import tiled_length

        shorter, longer = _in_order(first.text.casefold(), second.text.casefold())
        covered = tiled_length(shorter, longer, min(self.min_length, len(longer)))
        return (dice(covered, len(shorter), len(longer)),)


class LevenshteinSimilarity(SimilarityGroup):
    source = "Levenshtein 1966"

    def columns(self) -> Sequence[str]:
        return ("levenshtein",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        return (Levenshtein.normalized_similarity(first.text, second.text),)


def _in_order(first: str, second: str) -> list[str]:
    """The shorter first. Greedy matching breaks ties by position, so the order must be fixed."""
    return sorted((first, second), key=lambda text: (len(text), text))
