"""Changes of word order that change who does what, told from those that do not, with no parser."""

from itertools import combinations, count
from typing import NamedTuple

from sts.text.sentence import Sentence
from sts.text.words import STOP_WORDS

PREPOSITIONS = frozenset(
    """
    about above across after against along around at before behind below beside between by during
    for from in inside into near off on onto outside over than through to toward under with without
    """.split()  # noqa: SIM905
)
_CONJUNCTIONS = frozenset({"and", "or", "nor"})
_PASSIVE_AUXILIARIES = frozenset({"is", "are", "was", "were", "be", "been", "being", "got", "get"})
_ARTICLES = frozenset({"a", "an", "the", "his", "her", "its", "their", "my", "our", "your"})
_MOST_ANCHORS = 60  # Bounds the work, which grows with the square.


class OrderContrasts(NamedTuple):
    inversions: float
    """The share of pairs of shared words that stand in the other order."""
    voice_difference: bool
    slots_swapped: bool
    """Two words have traded places round a third, and no passive or `and` accounts for it."""
    preposition_conflict: bool
    """A shared word follows different prepositions."""


def order_contrasts(first: Sentence, second: Sentence) -> OrderContrasts:
    mine, theirs = _single_positions(first), _single_positions(second)
    shared = [(i, theirs[stem]) for stem, i in mine.items() if stem in theirs][:_MOST_ANCHORS]
    content = [(i, j) for i, j in shared if first.words[i] not in STOP_WORDS]
    inverted = [(x, y) for x, y in combinations(content, 2) if x[1] > y[1]]
    voice_differs = _is_passive(first) != _is_passive(second)
    marks = {(i, j): (_preposition(first, i), _preposition(second, j)) for i, j in content}
    pivots = [(i, j) for i, j in shared if _can_govern(first.words[i])] if inverted else []
    swapped = not voice_differs and any(
        _traded_places(first, second, x, y, pivots)
        for x, y in inverted
        if _trade_roles(marks[x], marks[y])
    )
    return OrderContrasts(
        inversions=len(inverted) / max(1, len(content) * (len(content) - 1) // 2),
        voice_difference=voice_differs,
        slots_swapped=swapped,
        preposition_conflict=any(a and b and a != b for a, b in marks.values()),
    )


def _single_positions(sentence: Sentence) -> dict[str, int]:
    """Where each stem stands that occurs once, in the sentence's order."""
    stems = sentence.stems
    last = dict(zip(stems, count()))
    if len(last) == len(stems):
        return last
    repeated = {stem for position, stem in enumerate(stems) if last[stem] != position}
    for stem in repeated:
        del last[stem]
    return last


def _can_govern(word: str) -> bool:
    return word not in STOP_WORDS or word in PREPOSITIONS


def _trade_roles(x: tuple[str, str], y: tuple[str, str]) -> bool:
    """Whether two words, with these prepositions in the two sentences, take each other's role.

    Moved with its preposition ("to Rome from Oslo"), a phrase keeps its role.
    """
    return x == y[::-1] and not (x[0] and x[0] == x[1])


def _traded_places(
    first: Sentence,
    second: Sentence,
    x: tuple[int, int],
    y: tuple[int, int],
    pivots: list[tuple[int, int]],
) -> bool:
    """`x` precedes `y` in the first sentence and follows it in the second."""
    if not any(x[0] < i < y[0] and y[1] < j < x[1] for i, j in pivots):
        return False
    return not _CONJUNCTIONS & {*first.words[x[0] : y[0]]} & {*second.words[y[1] : x[1]]}


def _preposition(sentence: Sentence, position: int) -> str:
    """The preposition that opens the word's phrase, allowing for an article and one modifier."""
    modifiers = 0
    for word in sentence.words[position - 3 if position > 3 else 0 : position][::-1]:
        if word in PREPOSITIONS:
            return word
        if word not in _ARTICLES:
            modifiers += 1
            if word in STOP_WORDS or modifiers > 1:
                break
    return ""


def _is_passive(sentence: Sentence) -> bool:
    """With an agent: a form of `be`, and `by` some words after it."""
    words = sentence.words
    return "by" in words and any(
        word == "by" and _PASSIVE_AUXILIARIES.intersection(words[max(0, position - 7) : position])
        for position, word in enumerate(words)
    )
