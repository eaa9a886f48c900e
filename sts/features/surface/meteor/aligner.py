"""METEOR's aligner: which words of two texts correspond, and on what grounds."""

from collections.abc import Sequence
from itertools import count
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from sts.arrays import Ints
from sts.cache import word_cache
from sts.features.numbering import Numbered, join, number
from sts.lexicons.ppdb import load_paraphrases
from sts.lexicons.wordnet.database import Senses, load_wordnet
from sts.text.words import stem

Cell: TypeAlias = tuple[int, int]
"""A position in the first text and one in the second."""
_Trail: TypeAlias = "tuple[Cell, _Trail] | None"

_BEAM_WIDTH = 4


def beam_search(candidates: Sequence[Sequence[int]]) -> dict[Cell, int]:
    """Match from left to right, a stage at a time, preferring matches that prolong a chunk.

    `candidates` holds, for each stage and each word of the first text, the positions of its
    possible partners as a set of bits. Returns the chosen matches with their stages' numbers.
    """
    stages: dict[Cell, int] = {}
    partner: dict[int, int] = {}
    taken = 0
    for stage, partners in enumerate(candidates):
        # Each path holds its matches and links so far, the columns it has taken, and its cells.
        beam: list[tuple[tuple[int, int], int, _Trail]] = [((0, 0), taken, None)]
        for row, bits in enumerate(partners):
            if row in partner or not bits & ~taken:
                continue
            starts_link = partners[row + 1] >> 1 if row + 1 < len(partners) else 0
            extended = []
            for (matches, links), used, trail in beam:
                if not (free := bits & ~used):
                    extended.append(((matches, links), used, trail))
                    continue
                before = trail[0][1] if trail and trail[0][0] == row - 1 else partner.get(row - 1)
                linking = [] if before is None else [before + 1]
                linking += [partner[row + 1] - 1] if partner.get(row + 1) else []
                options = {column for column in linking if free >> column & 1}
                for column in sorted(options | {_lowest_bit(free & starts_link or free)}):
                    score = (matches + 1, links + linking.count(column))
                    extended.append((score, used | 1 << column, ((row, column), trail)))
            beam = sorted(extended, key=itemgetter(0), reverse=True)[:_BEAM_WIDTH]
        _, taken, trail = beam[0]
        while trail:
            (row, column), trail = trail
            partner[row], stages[row, column] = column, stage
    return stages


def _lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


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
    from sts.features.surface.meteor.search import MAX_WORDS, fewest_chunks_of_pairs, related_words

    exact_first = stages[0] == "exact"
    vocabulary = _left_by_exact_matching(texts) if exact_first else texts.items
    tables = [side for stage in stages for side in _keys(vocabulary, stage)]
    keys = np.concatenate([keys for keys, _ in tables])
    key_starts = np.concatenate([[0], *(np.diff(starts) for _, starts in tables)]).cumsum()
    relations, bounds = related_words(
        texts.numbers, texts.starts, keys, key_starts, len(stages), exact_first
    )
    matches = fewest_chunks_of_pairs(texts.numbers, texts.starts, relations, bounds, len(stages))
    for pair in np.flatnonzero(texts.lengths.reshape(-1, 2).max(axis=1) > MAX_WORDS):
        start, middle, end = texts.starts[2 * pair : 2 * pair + 3]
        first, second = texts.numbers[start:middle], texts.numbers[middle:end]
        related = relations[bounds[pair] : bounds[pair + 1]]
        matches[:, start:middle] = _beam(first, second, related, len(stages))
    matched = np.flatnonzero(matches[0] >= 0)
    owners = texts.owners[matched]
    return np.vstack([owners // 2, matched - texts.starts[owners], matches[:, matched]])


def _left_by_exact_matching(texts: Numbered[str]) -> list[str]:
    """The batch's words. Those that no later stage will see are blank, to spare the look-ups."""
    owners = texts.owners
    cells, cell = np.unique(owners // 2 * len(texts.items) + texts.numbers, return_inverse=True)
    surplus = np.bincount(cell, 1 - 2 * (owners % 2))
    is_left = np.zeros(len(texts.items), bool)
    is_left[cells[surplus != 0] % len(texts.items)] = True
    return [word if left else "" for word, left in zip(texts.items, is_left.tolist(), strict=True)]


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
