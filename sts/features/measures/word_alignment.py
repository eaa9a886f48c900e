"""METEOR's aligner: which words of two texts correspond, and on what grounds."""

from collections.abc import Sequence
from itertools import count, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from sts.features.measures.alignment_beam import beam_search
from sts.features.measures.numbering import Numbered, join, number
from sts.resources.ppdb import load_paraphrases
from sts.resources.wordnet import Senses, load_wordnet
from sts.support.arrays import Ints
from sts.text.word_cache import word_cache
from sts.text.words import stem

STAGES = ("exact", "stem", "synonym", "paraphrase")

_Keys: TypeAlias = tuple[Ints, Ints]
"""The keys of all words in turn, and where each word's start."""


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
    _, *fields = align_pairs(number([first, second]), stages).tolist()
    return [Match(row, column, stages[stage]) for row, column, stage in zip(*fields, strict=True)]


def align_pairs(texts: Numbered[str], stages: Sequence[str]) -> Ints:
    """The matches of a batch, in order. The rows: the pair, both positions, the stage's number."""
    from sts.features.measures.fewest_chunks import MAX_WORDS, fewest_chunks
    from sts.features.measures.related_words import related_words

    tables = [side for stage in stages for side in _keys(texts.items, stage)]
    keys = np.concatenate([keys for keys, _ in tables])
    key_starts = np.concatenate([[0], *(np.diff(starts) for _, starts in tables)]).cumsum()
    relations, bounds = related_words(
        texts.numbers, texts.starts, keys, key_starts, len(stages), stages[0] == "exact"
    )
    found = []
    for pair, (start, end) in enumerate(pairwise(bounds.tolist())):
        first, second = texts.sequence(2 * pair), texts.sequence(2 * pair + 1)
        search = fewest_chunks if max(len(first), len(second)) <= MAX_WORDS else _beam
        found.append(search(first, second, relations[start:end], len(stages)))
    columns, stage_numbers = np.concatenate(found, axis=1)
    lengths = texts.lengths[::2]
    pairs = np.repeat(np.arange(len(lengths)), lengths)
    rows = np.arange(len(pairs)) - (lengths.cumsum() - lengths)[pairs]
    return np.array([pairs, rows, columns, stage_numbers])[:, columns >= 0]


def _keys(words: list[str], stage: str) -> tuple[_Keys, _Keys]:
    """What each word seeks in a partner at this stage, and what each offers."""
    one_each = np.arange(len(words) + 1)
    itself = np.arange(len(words)), one_each
    if stage == "exact":
        return itself, itself
    if stage == "stem":
        stems = number([list(map(stem, words))]).numbers, one_each
        return stems, stems
    if stage == "synonym":
        synsets = join(list(map(_synsets, words)))
        return synsets, synsets
    if stage == "paraphrase":
        numbers, listed = dict(zip(words, count())), load_paraphrases()
        present = [[numbers[b] for b in listed.get(a, ()) if b in numbers] for a in words]
        return join(present), itself
    raise ValueError(f"The stage is {stage!r}, not one of {STAGES}.")


@word_cache
def _synsets(word: str) -> Senses:
    return load_wordnet().synsets(word)


def _beam(first: Ints, second: Ints, relations: Ints, stages: int) -> Ints:
    """As `fewest_chunks`, for texts that are too long for it."""
    words, others = first.tolist(), second.tolist()
    places = dict.fromkeys(others, 0)
    for position, other in enumerate(others):
        places[other] |= 1 << position
    partners = [dict.fromkeys(words, 0) for _ in range(stages)]
    for word, other, stage in relations.reshape(-1, 3).tolist():
        partners[stage][word] |= places[other]
    matches = np.full((2, len(words)), -1)
    chosen = beam_search([[bits[word] for word in words] for bits in partners])
    for (row, column), stage in chosen.items():
        matches[:, row] = column, stage
    return matches
