"""Finds by rule, with no download, the details that change a meaning but not a word overlap."""

import math
from collections.abc import Sequence
from itertools import combinations, count

import numpy as np
from rapidfuzz.distance import Levenshtein

from sts.arrays import Floats
from sts.features.group import FeatureGroup
from sts.text.frozen.details import (
    dates,
    names,
    negations,
    numbers,
    quotations,
    unmatched,
    unmatched_names,
    unmatched_numbers,
)
from sts.text.frozen.frequencies import rarity_resources
from sts.text.frozen.normalise import normalise
from sts.text.frozen.opposites import opposite_stems
from sts.text.frozen.words import STOP_WORDS, split_words, stem, without_stop_words
from sts.text.sentence import Sentence, SentencePair

_PREPOSITIONS = frozenset(
    """
    about above across after against along around at before behind below beside between by during
    for from in inside into near off on onto outside over than through to toward under with without
    """.split()  # noqa: SIM905
)
_CONJUNCTIONS = frozenset({"and", "or", "nor"})
_PASSIVE_AUXILIARIES = frozenset({"is", "are", "was", "were", "be", "been", "being", "got", "get"})
_ARTICLES = frozenset({"a", "an", "the", "his", "her", "its", "their", "my", "our", "your"})
# These bound work that grows with the square.
_MOST_ANCHORS = 60
_MOST_NUMBERS = 50


class Details(FeatureGroup):
    """Gives differences in numbers, dates, names, quotations, negation, opposites and word order.

    A `conflict` is 1 when each sentence has a detail that the other lacks. `unmatched` and `shared`
    are logarithms of counts. `number_distance` runs from 0, near, to 1. In `polarity_flipped` a
    negation and an opposite cancel, and `slots_swapped` is 1 if two words have traded places.
    """

    source = "After the error analysis of Shareghi 2013"

    def columns(self) -> Sequence[str]:
        return (
            "number_conflict",
            "numbers_unmatched",
            "numbers_shared",
            "number_distance",
            "date_conflict",
            "dates_unmatched",
            "name_conflict",
            "names_unmatched",
            "names_shared",
            "quotation_difference",
            "negation_difference",
            "opposite_words",
            "polarity_flipped",
            "order_inversions",
            "voice_difference",
            "slots_swapped",
            "preposition_conflict",
            "words_edited",
            "capitals_conflict",
        )

    def resources(self) -> dict[str, str]:
        return rarity_resources()

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        return np.array(
            [_contrasts(a, b) if a.text <= b.text else _contrasts(b, a) for a, b in pairs], float
        )


def _contrasts(first: Sentence, second: Sentence) -> list[float]:
    my_dates, their_dates = dates(first), dates(second)
    my_names, their_names = names(first), names(second)
    left_names = unmatched_names(my_names, second), unmatched_names(their_names, first)
    negation_differs = len(negations(first)) % 2 != len(negations(second)) % 2
    has_opposites = _has_opposites(first, second) or _has_opposites(second, first)
    return [
        *_number_contrasts(first, second),
        *_mismatch(unmatched(my_dates, their_dates), unmatched(their_dates, my_dates)),
        *_mismatch(*left_names),
        math.log1p(len(my_names) + len(their_names) - sum(map(len, left_names))),
        _quotation_difference(first, second),
        negation_differs,
        has_opposites,
        # "Not safe" and "unsafe" agree: the two turns cancel.
        negation_differs != has_opposites,
        *_order_contrasts(first, second),
        # A contrast weighs more when it is all that differs.
        math.log1p(Levenshtein.distance(first.words, second.words)),
        _has_own_capital(first, second) and _has_own_capital(second, first),
    ]


def _mismatch(mine: Sequence[object], theirs: Sequence[object]) -> tuple[float, float]:
    return float(bool(mine and theirs)), math.log1p(len(mine) + len(theirs))


def _number_contrasts(first: Sentence, second: Sentence) -> tuple[float, ...]:
    mine, theirs = numbers(first), numbers(second)
    if not mine and not theirs:
        return 0.0, 0.0, 0.0, 0.0
    my_left, their_left = unmatched_numbers(mine, theirs), unmatched_numbers(theirs, mine)
    shared = len(mine) + len(theirs) - len(my_left) - len(their_left)
    nearest = max(
        (a.closeness(b) for a in my_left[:_MOST_NUMBERS] for b in their_left[:_MOST_NUMBERS]),
        default=1.0,
    )
    return (*_mismatch(my_left, their_left), math.log1p(shared), 1 - nearest)


def _quotation_difference(first: Sentence, second: Sentence) -> float:
    """Return the share of quoted words that are quoted in one sentence only."""
    quoted = quotations(first), quotations(second)
    if not any(quoted):
        return 0.0
    mine, theirs = ({word for each in side for word in each.value.split()} for side in quoted)
    return len(mine ^ theirs) / len(mine | theirs) if mine or theirs else 0.0


def _has_own_capital(first: Sentence, second: Sentence) -> bool:
    """Catch the names that `names` cannot be sure of: common words that open a sentence."""
    capitalised = " ".join([word for word in first.text.split() if word[0].isupper()])
    words = without_stop_words(split_words(normalise(capitalised)))
    return not set(map(stem, words)).issubset(second.stems)


def _has_opposites(first: Sentence, second: Sentence) -> bool:
    theirs = set(second.stems)
    only_theirs = theirs.difference(first.stems)
    return any(
        stem(word) not in theirs and not only_theirs.isdisjoint(opposite_stems(word))
        for word in filter(opposite_stems, first.words)
    )


def _order_contrasts(first: Sentence, second: Sentence) -> tuple[float, ...]:
    """Return the share of shared words' pairs that stand in the other order, and three flags."""
    mine, theirs = _single_positions(first), _single_positions(second)
    shared = [(i, theirs[stem]) for stem, i in mine.items() if stem in theirs][:_MOST_ANCHORS]
    content = [(i, j) for i, j in shared if first.words[i] not in STOP_WORDS]
    inverted = [(x, y) for x, y in combinations(content, 2) if x[1] > y[1]]
    voice_differs = _is_passive(first) != _is_passive(second)
    marks = {(i, j): (_preposition(first, i), _preposition(second, j)) for i, j in content}
    pivots = [(i, j) for i, j in shared if _can_govern(first.words[i])] if inverted else []
    # Two words have traded places round a third, and no passive or `and` accounts for it.
    swapped = not voice_differs and any(
        _traded_places(first, second, x, y, pivots)
        for x, y in inverted
        if _trade_roles(marks[x], marks[y])
    )
    inversions = len(inverted) / max(1, len(content) * (len(content) - 1) // 2)
    prepositions_differ = any(a and b and a != b for a, b in marks.values())
    return inversions, voice_differs, swapped, prepositions_differ


def _single_positions(sentence: Sentence) -> dict[str, int]:
    """Return where each stem stands that occurs once, in the sentence's order."""
    stems = sentence.stems
    last = dict(zip(stems, count()))
    if len(last) == len(stems):
        return last
    repeated = {stem for position, stem in enumerate(stems) if last[stem] != position}
    return {each: position for each, position in last.items() if each not in repeated}


def _can_govern(word: str) -> bool:
    return word not in STOP_WORDS or word in _PREPOSITIONS


def _trade_roles(x: tuple[str, str], y: tuple[str, str]) -> bool:
    """Return whether two words, with these prepositions in the two sentences, trade roles.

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
    """Return whether `x`, before `y` in the first sentence, went past it round a pivot."""
    if not any(x[0] < i < y[0] and y[1] < j < x[1] for i, j in pivots):
        return False
    return not _CONJUNCTIONS & {*first.words[x[0] : y[0]]} & {*second.words[y[1] : x[1]]}


def _preposition(sentence: Sentence, position: int) -> str:
    """Return the preposition that opens the word's phrase, past an article and one modifier."""
    modifiers = 0
    for word in sentence.words[position - 3 if position > 3 else 0 : position][::-1]:
        if word in _PREPOSITIONS:
            return word
        if word not in _ARTICLES:
            modifiers += 1
            if word in STOP_WORDS or modifiers > 1:
                break
    return ""


def _is_passive(sentence: Sentence) -> bool:
    """Return whether it has a form of `be`, and `by` some words after it."""
    words = sentence.words
    return "by" in words and any(
        word == "by" and _PASSIVE_AUXILIARIES.intersection(words[max(0, position - 7) : position])
        for position, word in enumerate(words)
    )
