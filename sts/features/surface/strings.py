"""Compares two texts as strings of characters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Jaro, JaroWinkler, LCSseq, Levenshtein
from rapidfuzz.process import cdist

from sts.arrays import Ints, Mask
from sts.features.group import SimilarityGroup
from sts.features.matching import best_match
from sts.features.surface.overlap import dice
from sts.jit import kernel
from sts.text.sentence import Sentence
from sts.validation import check_integer


class StringMeasures(SimilarityGroup):
    """Gives five classic string measures. Common parts count as a share of the shorter text."""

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
        shorter, longer = _in_order(first.text, second.text)
        return (
            Jaro.similarity(shorter, longer),
            JaroWinkler.similarity(shorter, longer),
            longest_common_substring(shorter, longer) / len(shorter),
            LCSseq.similarity(shorter, longer) / len(shorter),
            monge_elkan(first.words, second.words),
        )


@dataclass(eq=False, repr=False)
class GreedyStringTiling(SimilarityGroup):
    """Gives the share of all characters that lie in common substrings, wherever these stand.

    Args:
        min_length: The length of the shortest substring that counts.
    """

    source = "Wise 1996"

    min_length: int = 3

    def columns(self) -> Sequence[str]:
        return ("greedy_string_tiling",)

    def check_settings(self) -> None:
        check_integer("tiling.min_length", self.min_length, 1, 1000)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        shorter, longer = _in_order(first.text.casefold(), second.text.casefold())
        covered = tiled_length(shorter, longer, min(self.min_length, len(longer)))
        return (dice(covered, len(shorter), len(longer)),)


class LevenshteinSimilarity(SimilarityGroup):
    """Gives 1 less the edit distance as a share of the longer text."""

    source = "Levenshtein 1966"

    def columns(self) -> Sequence[str]:
        return ("levenshtein",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        return (Levenshtein.normalized_similarity(first.text, second.text),)


def _in_order(first: str, second: str) -> list[str]:
    """Put the shorter text first, since greedy matching breaks ties by position."""
    return sorted((first, second), key=lambda text: (len(text), text))


def monge_elkan(first: Sequence[str], second: Sequence[str]) -> float:
    """Return the mean of each word's best Levenshtein similarity, averaged both ways."""
    first_counts, second_counts = Counter(first), Counter(second)
    similarity = cdist(
        list(first_counts), list(second_counts), scorer=Levenshtein.normalized_similarity
    )
    return best_match(
        similarity,
        np.fromiter(first_counts.values(), float),
        np.fromiter(second_counts.values(), float),
    )


def longest_common_substring(first: str, second: str) -> int:
    """Return the length of the longest substring of both texts."""
    return _longest_run(_code_points(first), _code_points(second))


def tiled_length(first: str, second: str, min_length: int) -> int:
    """Return how many characters of either text greedy string tiling covers.

    The longest common substring that overlaps no tile becomes a tile, again and again, down to
    `min_length`. Of equally long ones the earliest in `first` goes first, then in `second`.
    """
    return _tile(_code_points(first), _code_points(second), min_length)


def _code_points(text: str) -> Ints:
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), dtype=np.int32)


@kernel()
def _extend_runs(character: int, text: Ints, previous: Ints, runs: Ints) -> int:
    """Fill one row of the table of common suffixes' lengths, and return its greatest."""
    longest = np.int32(0)
    for position in range(len(text)):
        run = np.int32((previous[position] + 1) * (text[position] == character))
        runs[position + 1] = run
        longest = max(longest, run)
    return int(longest)


@kernel()
def _longest_run(first: Ints, second: Ints) -> int:
    previous, runs = np.zeros(len(second) + 1, np.int32), np.zeros(len(second) + 1, np.int32)
    longest = 0
    for character in first:
        longest = max(longest, _extend_runs(character, second, previous, runs))
        previous, runs = runs, previous
    return longest


@kernel()
def _tile(first: Ints, second: Ints, min_length: int) -> int:
    covered = 0
    while True:
        length = _longest_run(first, second)
        if length < min_length:
            return covered
        first_tiled, second_tiled = np.zeros(len(first), np.bool_), np.zeros(len(second), np.bool_)
        previous, runs = np.zeros(len(second) + 1, np.int32), np.zeros(len(second) + 1, np.int32)
        for end in range(1, len(first) + 1):
            longest = _extend_runs(first[end - 1], second, previous, runs)
            if longest == length and _is_free(first_tiled, end, length):
                for other_end in range(length, len(second) + 1):
                    if runs[other_end] == length and _is_free(second_tiled, other_end, length):
                        first_tiled[end - length : end] = True
                        second_tiled[other_end - length : other_end] = True
                        covered += length
                        break
            previous, runs = runs, previous
        first, second = _cut_out(first, first_tiled, -1), _cut_out(second, second_tiled, -2)


@kernel()
def _is_free(tiled: Mask, end: int, length: int) -> bool:
    # The tiles of one round are equally long, so one that overlaps covers an end.
    return not (tiled[end - length] or tiled[end - 1])


@kernel()
def _cut_out(text: Ints, tiled: Mask, barrier: int) -> Ints:
    """Shrink each tiled stretch to one character that matches nothing in the other text."""
    rest, size = np.empty_like(text), 0
    for position in range(len(text)):
        character = barrier if tiled[position] else text[position]
        if character != barrier or (size and rest[size - 1] != barrier):
            rest[size] = character
            size += 1
    return rest[:size]
