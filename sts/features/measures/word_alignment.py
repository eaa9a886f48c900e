"""METEOR's aligner: which words of two texts correspond, and on what grounds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from types import ModuleType
from typing import NamedTuple

import numpy as np

from sts.features.measures.alignment_beam import beam_search
from sts.resources.ppdb import load_paraphrases
from sts.resources.wordnet import load_wordnet
from sts.text.words import stem

STAGES = ("exact", "stem", "synonym", "paraphrase")


class Match(NamedTuple):
    first: int
    """The word's position in the first text."""
    second: int
    stage: str


def align(
    first: Sequence[str], second: Sequence[str], stages: Sequence[str] = STAGES
) -> list[Match]:
    """Pair lower-cased words one to one, in the order of the first text.

    Each stage gets as many matches as the earlier ones allow, and of such alignments the one with
    the fewest chunks is chosen.
    """
    return list(map(Match._make, aligned_positions(first, second, stages)))


def aligned_positions(
    first: Sequence[str], second: Sequence[str], stages: Sequence[str]
) -> list[tuple[int, int, str]]:
    """As `align`, in plain tuples, which are much cheaper to make."""
    search = _exact_search()
    if max(len(first), len(second)) > search.MAX_WORDS:
        return _align_long(first, second, stages)
    # A word's number is its last position.
    numbers = dict(zip(first, range(len(first)), strict=True))
    other_numbers = dict(zip(second, range(len(second)), strict=True))
    packed = [*map(numbers.__getitem__, first), *map(other_numbers.__getitem__, second)]
    for number, pairs in enumerate(_related_words(first, second, stages)):
        for word, other in pairs:
            packed += (numbers[word], other_numbers[other], number)
    array, middle, end = np.array(packed, np.int64), len(first), len(first) + len(second)
    found = search.fewest_chunks(array[:middle], array[middle:end], array[end:], len(stages))
    triples = zip(range(middle), *found.tolist(), strict=True)
    return [(row, column, stages[number]) for row, column, number in triples if column >= 0]


def count_chunks(matches: Sequence[tuple[int, int, object]]) -> int:
    """The number of runs that are neighbours in both texts, among matches in order."""
    chunks, next_row, next_column = 0, -1, -1
    for row, column, _ in matches:
        chunks += row != next_row or column != next_column
        next_row, next_column = row + 1, column + 1
    return chunks


@cache
def _exact_search() -> ModuleType:
    from sts.features.measures import fewest_chunks

    return fewest_chunks


def _align_long(
    first: Sequence[str], second: Sequence[str], stages: Sequence[str]
) -> list[tuple[int, int, str]]:
    places = dict.fromkeys(second, 0)
    for position, word in enumerate(second):
        places[word] |= 1 << position
    candidates = []
    for pairs in _related_words(first, second, stages):
        partners = dict.fromkeys(first, 0)
        for word, other in pairs:
            partners[word] |= places[other]
        candidates.append([partners[word] for word in first])
    chosen = beam_search(candidates)
    return [(row, column, stages[number]) for (row, column), number in sorted(chosen.items())]


def _related_words(
    first: Sequence[str], second: Sequence[str], stages: Sequence[str]
) -> Iterator[list[tuple[str, str]]]:
    """For each stage, the pairs of distinct words that it may match."""
    words, others = set(first), set(second)
    for stage in stages:
        if stage == "exact":
            shared = words & others
            yield list(zip(shared, shared, strict=True))
            if stage == stages[0]:
                # Later stages see a word only in the text that has more of it.
                counts, other_counts = Counter(first), Counter(second)
                for word in shared:
                    surplus = counts[word] - other_counts[word]
                    if surplus <= 0:
                        words.remove(word)
                    if surplus >= 0:
                        others.remove(word)
        elif stage == "stem":
            stems = set(map(stem, words)).intersection(map(stem, others))
            by_stem: dict[str, list[str]] = {key: [] for key in stems}
            for other in others if stems else ():
                by_stem.get(stem(other), []).append(other)
            yield [(a, b) for a in words for b in by_stem.get(stem(a), ())] if stems else []
        elif stage == "synonym":
            yield _synonyms(words, others)
        elif stage == "paraphrase":
            paraphrases = load_paraphrases()
            yield [(a, b) for a in words for b in others.intersection(paraphrases.get(a, ()))]
        else:
            raise ValueError(f"The stage is {stage!r}, not one of {STAGES}.")


def _synonyms(words: set[str], others: set[str]) -> list[tuple[str, str]]:
    senses = frozenset[int]().union(*map(_synsets, words))
    holders: dict[int, list[str]] = {}
    for other in others:
        for synset in senses & _synsets(other):
            holders.setdefault(synset, []).append(other)
    shared = set(holders)
    return [(a, b) for a in words for synset in shared & _synsets(a) for b in holders[synset]]


@lru_cache(maxsize=100_000)
def _synsets(word: str) -> frozenset[int]:
    return frozenset(load_wordnet().synsets(word))
