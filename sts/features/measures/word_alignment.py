"""METEOR's aligner: which words of two texts correspond, and on what grounds."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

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
    from sts.features.measures.fewest_chunks import align_positions

    chosen = align_positions([_partners(first, second, stage) for stage in stages], len(second))
    return [Match(row, column, stages[stage]) for (row, column), stage in sorted(chosen.items())]


def count_chunks(matches: Iterable[Match]) -> int:
    """The number of runs of matches that are neighbours in both texts."""
    cells = {(first, second) for first, second, _ in matches}
    return sum([(first - 1, second - 1) not in cells for first, second in cells])


def _partners(first: Sequence[str], second: Sequence[str], stage: str) -> list[int]:
    """For each word of `first`, the positions in `second` that it matches, as a set of bits."""
    if stage == "stem":
        first, second = list(map(stem, first)), list(map(stem, second))
    places: dict[Hashable, int] = {}
    for position, word in enumerate(second):
        places[word] = places.get(word, 0) | 1 << position
    if stage in ("exact", "stem"):
        return [places.get(word, 0) for word in first]
    if stage == "paraphrase":
        paraphrases = load_paraphrases()
        return _look_up(first, places, lambda word: paraphrases.get(word, ()))
    if stage == "synonym":
        senses: dict[Hashable, int] = {}
        for word in set(second):
            for synset in _synsets(word):
                senses[synset] = senses.get(synset, 0) | places[word]
        return _look_up(first, senses, _synsets)
    raise ValueError(f"The stage is {stage!r}, not one of {STAGES}.")


def _look_up(
    words: Sequence[str], places: dict[Hashable, int], keys: Callable[[str], Iterable[Hashable]]
) -> list[int]:
    found = dict.fromkeys(words, 0)
    for word in found:
        for key in places.keys() & keys(word):
            found[word] |= places[key]
    return [found[word] for word in words]


@lru_cache(maxsize=100_000)
def _synsets(word: str) -> tuple[int, ...]:
    return load_wordnet().synsets(word)
