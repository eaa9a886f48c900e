"""What word overlap misses, found by rule with no download: the details that change a meaning."""

import math
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from sts.features.group import FeatureGroup
from sts.features.measures.word_order import order_contrasts
from sts.support.arrays import Floats
from sts.text.differences import unmatched, unmatched_names, unmatched_numbers
from sts.text.mentions import dates, names, negations, numbers, quotations
from sts.text.normalise import normalise
from sts.text.opposites import opposite_stems
from sts.text.rarity import rarity_resources
from sts.text.sentence import Sentence, SentencePair
from sts.text.words import split_words, stem, without_stop_words

_MOST_NUMBERS = 50


class Details(FeatureGroup):
    """A `conflict` is 1 when each sentence has a detail that the other lacks; `unmatched` and
    `shared` are logarithms of counts."""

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
        *order_contrasts(first, second),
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
    """The share of quoted words that are quoted in one sentence only."""
    quoted = quotations(first), quotations(second)
    if not any(quoted):
        return 0.0
    mine, theirs = ({word for each in side for word in each.value.split()} for side in quoted)
    return len(mine ^ theirs) / len(mine | theirs) if mine or theirs else 0.0


def _has_own_capital(first: Sentence, second: Sentence) -> bool:
    """Catches the names that `names` cannot be sure of: common words that open a sentence."""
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
