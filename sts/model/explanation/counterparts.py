"""Pairs the sentences of two long texts, also where they were moved, reworded, split or joined.

Equal sentences are paired first. Each of the others has a few candidates, found by vectors, so the
model scores a number of pairs that grows only as the texts do.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import regex

from sts.arrays import Floats
from sts.data.pairs import Pair
from sts.features.passages import Vectorise
from sts.text.frozen.passages import is_longer, split_sentences
from sts.text.frozen.words import STOP_WORDS, split_words, stem
from sts.verdict.comparison import Edit, unaligned
from sts.verdict.marks import tokens

_LONGEST_SENTENCE = 300  # In tokens.
_WORDS_IN_A_PART = 30  # On average, of a sentence that is longer.
_BLOCK_END = regex.compile(
    r"\n(?=[^\S\n]*(?:\n|(?:[-*•#]+|\(?(?:\d{1,3}|[a-z])[.)]|\d+(?:\.\d+)+)\s))"
)
_FULL_STOP = regex.compile(r"\p{L}[.!?](?:\s|$)")
_CLAUSE_NUMBER = regex.compile(
    r"\A(?:\(?(?:\d{1,3}|[a-z])[.)]|\d+(?:\.\d+)+\.?)\s+(?=\p{Lu}\p{Ll})"
)
_CANDIDATES, _ROWS_AT_ONCE = 2, 256
# Two sentences are counterparts from this share of their key words, or of the model's scale.
_LEAST_LIKENESS = 0.5
# Two that stand between the same unchanged sentences need this much less.
_FOR_THE_SAME_PLACE = 0.15
# A sentence was split off its neighbour if this share of its key words is otherwise lost.
_LEAST_OF_A_PART = 0.7


class Link(NamedTuple):
    """Holds the positions of the sentences that answer to each other in the two texts."""

    first: range
    second: range


def sentences_of(text: str) -> list[str]:
    """Split a text into sentences. The items of a list count as such, and so do bare lines."""
    found: list[str] = []
    for item in _BLOCK_END.split(text):
        lines = item.splitlines()
        # In prose, which has full stops, a line also ends where it is full.
        is_prose = len(lines) < 3 or _FULL_STOP.search(item)
        for part in [item] if is_prose else lines:
            for sentence in split_sentences(part, len(part)):
                found += _parts(sentence)
    return found


def _parts(sentence: str) -> Iterator[str]:
    """Cut a run-on sentence where its words decide, so that an edit shifts no other cut."""
    if not is_longer(sentence, _LONGEST_SENTENCE):
        yield sentence
        return
    cuts = [
        after.end()
        for before, after in pairwise(regex.finditer(r"\S+", sentence))
        if crc32(f"{before[0]} {after[0]}".encode(errors="replace")) % _WORDS_IN_A_PART == 0
    ]
    for start, end in pairwise([0, *cuts, len(sentence)]):
        yield from split_sentences(sentence[start:end], _LONGEST_SENTENCE)


def wording(sentence: str) -> str:
    """Return what makes two sentences equal: all but spaces, typography and a clause's number."""
    return " ".join(each.key for each in tokens(_CLAUSE_NUMBER.sub("", sentence)))


def link_sentences(
    first: Sequence[str],
    second: Sequence[str],
    vectorise: Vectorise,
    similarity: Callable[[list[Pair]], Floats],
) -> list[Link]:
    """Return the counterparts in the first text's order. A sentence is in one link at most.

    Args:
        first: The sentences of one text.
        second: Those of the other.
        vectorise: Gives the vectors by which candidates are found.
        similarity: Gives the model's scores of pairs, from 0 to 1.
    """
    keys = list(map(wording, first)), list(map(wording, second))
    gaps = list(unaligned(*keys))
    partners = _equal(keys, gaps)
    taken = set(partners.values())
    mine = [at for at in range(len(first)) if at not in partners]
    theirs = [at for at in range(len(second)) if at not in taken]
    words = [_key_words(each) for each in first], [_key_words(each) for each in second]
    if mine and theirs:
        vectors = vectorise([first[at] for at in mine]), vectorise([second[at] for at in theirs])
        candidates = {(mine[i], theirs[j]) for i, j in _nearest(*vectors)}
        candidates |= {(mine[i], theirs[j]) for j, i in _nearest(*vectors[::-1])}
        candidates |= {(i, j) for i, j in _facing(gaps) if i not in partners and j not in taken}
        likeness = {(i, j): _overlap(words[0][i], words[1][j]) for i, j in sorted(candidates)}
        # Shared words settle most pairs, and the model is asked about the rest.
        partners |= _strongest(likeness, gaps, partners)
        taken = set(partners.values())
        asked = [(i, j) for i, j in likeness if i not in partners and j not in taken]
        scores = similarity([(first[i], second[j]) for i, j in asked]).tolist()
        partners |= _strongest(dict(zip(asked, scores, strict=True)), gaps, partners)
    return _with_parts(partners, words)


def _equal(keys: tuple[list[str], list[str]], gaps: list[Edit]) -> dict[int, int]:
    """Pair the equal sentences: those that keep their order, and then those that have moved."""
    loose = [[at for gap in gaps for at in gap[side]] for side in (0, 1)]
    steady = (sorted(set(range(len(own))) - set(out)) for own, out in zip(keys, loose, strict=True))
    partners = dict(zip(*steady, strict=True))
    waiting = defaultdict[str, deque[int]](deque)
    for at in loose[1]:
        waiting[keys[1][at]].append(at)
    for at in loose[0]:
        if waiting[keys[0][at]]:
            partners[at] = waiting[keys[0][at]].popleft()
    return partners


def _nearest(vectors: Any, others: Any) -> Iterator[tuple[int, int]]:
    """Yield the position of each row with those of its closest other rows."""
    for start in range(0, vectors.shape[0], _ROWS_AT_ONCE):
        cosines = vectors[start : start + _ROWS_AT_ONCE] @ others.T
        cosines = cosines if isinstance(cosines, np.ndarray) else cosines.toarray()
        closest = np.argsort(-cosines, axis=1, kind="stable")[:, :_CANDIDATES]
        yield from ((start + row, at) for row, own in enumerate(closest.tolist()) for at in own)


def _facing(gaps: list[Edit]) -> Iterator[tuple[int, int]]:
    """Yield the sentences that are equally far from the start or the end of their gap."""
    for mine, theirs in gaps:
        yield from zip(mine, theirs, strict=False)
        yield from zip(reversed(mine), reversed(theirs), strict=False)


def _key_words(sentence: str) -> Counter[str]:
    words = split_words(sentence)
    return Counter(map(stem, [word for word in words if word not in STOP_WORDS] or words))


def _overlap(mine: Counter[str], theirs: Counter[str]) -> float:
    return 2 * (mine & theirs).total() / max(1, mine.total() + theirs.total())


def _strongest(
    likeness: dict[tuple[int, int], float], gaps: list[Edit], partners: dict[int, int]
) -> dict[int, int]:
    """Pair the free sentences that are alike enough, the most alike first."""
    gap_of = [{at: gap for gap in gaps for at in gap[side]} for side in (0, 1)]
    ranked = []
    for (i, j), value in likeness.items():
        gap = gap_of[0][i]
        strength = value + _FOR_THE_SAME_PLACE * (gap is gap_of[1][j])
        if strength >= _LEAST_LIKENESS:
            ranked.append((-strength, abs(i - gap.first.start - j + gap.second.start), i, j))
    found: dict[int, int] = {}
    taken = set(partners.values())
    for *_, i, j in sorted(ranked):
        if i not in partners and i not in found and j not in taken:
            found[i] = j
            taken.add(j)
    return found


def _with_parts(partners: dict[int, int], words: Sequence[list[Counter[str]]]) -> list[Link]:
    """Add to each pair the free neighbours that were split off one of its sentences."""
    free = [
        set(range(len(own))) - set(paired)
        for own, paired in zip(words, (partners, partners.values()), strict=True)
    ]
    links = []
    for pair in sorted(partners.items()):
        spans = [range(at, at + 1) for at in pair]
        for side in (0, 1):
            lost = words[1 - side][pair[1 - side]] - words[side][pair[side]]
            for step in (1, -1):
                at = pair[side] + step
                while at in free[side] and _is_part_of(words[side][at], lost):
                    free[side].remove(at)
                    spans[side] = range(min(at, spans[side].start), max(at + 1, spans[side].stop))
                    lost, at = lost - words[side][at], at + step
        links.append(Link(*spans))
    return links


def _is_part_of(part: Counter[str], whole: Counter[str]) -> bool:
    return (part & whole).total() >= _LEAST_OF_A_PART * max(1, part.total())
