"""This module finds a sentence's numbers, dates, names, negations and quotations."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sts.cache import word_cache
from sts.text.frozen.frequencies import is_rare
from sts.text.frozen.quantities import Quantity, find_quantities, number_word_value
from sts.text.frozen.words import NEGATORS, STOP_WORDS, stem
from sts.text.sentence import Sentence

_MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CALENDAR_WORDS = {
    spelling: name
    for name in (*_MONTHS.split(), *WEEKDAYS)
    for spelling in (name, name[:3], name + "s")
} | {"sept": "september"}
del _CALENDAR_WORDS["sun"], _CALENDAR_WORDS["sat"], _CALENDAR_WORDS["wed"]
_YEAR_OR_NEAR_DAY = re.compile(r"1[5-9]\d\d|20\d\d|today|tomorrow|yesterday|tonight")

# With the words that deny what follows them as `not` does.
_DENIALS = NEGATORS | frozenset(
    """
    non hardly scarcely barely seldom rarely unable fail fails failed failing refuse refuses refused
    refusing lack lacks lacked lacking deny denies denied avoid avoids avoided forbidden prohibited
    """.split()  # noqa: SIM905
)
_QUOTATION = re.compile(r"\"([^\"]+)(?:\"|$)|(?<!\w)'([^']{2,300})'(?!\w)")
_MOST_NUMBERS = 50  # Beyond these, numbers match only as written, which bounds the work.


class Mention(NamedTuple):
    """A mention has a `text`, as it was written, and a `value` by which it is compared."""

    text: str
    value: str


def numbers(sentence: Sentence) -> tuple[Quantity, ...]:
    """Return the numbers in a sentence, with their units."""
    return tuple(find_quantities(sentence.text))


def dates(sentence: Sentence) -> tuple[Mention, ...]:
    """Return the years, months and days that a sentence mentions."""
    found = [Mention(word, word) for word in filter(_is_year_or_near_day, sentence.words)]
    named = filter(_calendar_name, sentence.cased_words)
    return (*found, *[Mention(word, _calendar_name(word)) for word in named])


def names(sentence: Sentence) -> tuple[Mention, ...]:
    """Return the capitalised words that may be names, one by one.

    Where a capital says nothing (at a sentence's start, or in a title), only a rare word counts.
    """
    words = sentence.cased_words
    candidates = [position for position, word in enumerate(words) if _as_name(word)]
    is_title = bool(candidates) and _is_title(words)
    found = []
    for position in candidates:
        word = _as_name(words[position])
        capital_tells = not is_title and position > 0 and words[position - 1][0].isalpha()
        if capital_tells or is_rare(word):
            found.append(Mention(words[position], stem(word)))
    return tuple(found)


def negations(sentence: Sentence) -> tuple[Mention, ...]:
    """Return the words that deny something, which all count as `not`."""
    words = sentence.words
    if _DENIALS.isdisjoint(words):
        return ()
    return tuple(
        Mention(word, "not")
        for word, following in zip(words, (*words[1:], ""), strict=False)
        if word in _DENIALS
        # "Not only" denies nothing, and "nor" goes on with a denial already counted.
        and (word, following) != ("not", "only")
        and word != "nor"
    )


def quotations(sentence: Sentence) -> tuple[Mention, ...]:
    """Return the passages in quotation marks, which are compared by their stems."""
    if '"' not in sentence.text and sentence.text.count("'") < 2:
        return ()
    quoted = (double or single for double, single in _QUOTATION.findall(sentence.text))
    return tuple(Mention(text, " ".join(Sentence(text).stems)) for text in quoted)


@word_cache
def _is_year_or_near_day(word: str) -> bool:
    return bool(_YEAR_OR_NEAR_DAY.fullmatch(word))


@word_cache
def _calendar_name(word: str) -> str:
    """Return the month or weekday that a word names. "may" and "march" are verbs."""
    return _CALENDAR_WORDS.get(word.casefold(), "") if word[0].isupper() or len(word) > 5 else ""


@word_cache
def _as_name(written: str) -> str:
    """Return the word in lower case if it may be a name, and else an empty text."""
    if not written[0].isupper():
        return ""
    word = written.casefold().replace(".", "")
    is_other = word in STOP_WORDS or word in NEGATORS or word in _CALENDAR_WORDS
    return "" if is_other or number_word_value(word) is not None else word


def _is_title(words: Sequence[str]) -> bool:
    """Tell whether the longer content words are more than three, and all capitalised."""
    capitalised = 0
    for word in words:
        if len(word) > 3 and word.casefold() not in STOP_WORDS:
            if not word[0].isupper():
                return False
            capitalised += 1
    return capitalised > 3


def unmatched(mine: Sequence[Mention], theirs: Sequence[Mention]) -> list[Mention]:
    """Return those of mine that are left when each of theirs has answered for one."""
    if not mine or not theirs:
        return list(mine)
    available = Counter(mention.value for mention in theirs)
    left = []
    for mention in mine:
        if available[mention.value] > 0:
            available[mention.value] -= 1
        else:
            left.append(mention)
    return left


def unmatched_numbers(mine: Sequence[Quantity], theirs: Sequence[Quantity]) -> list[Quantity]:
    """Return those of mine that equal none of theirs, even in another unit."""
    if not mine or not theirs:
        return list(mine)
    exact = {quantity[1:] for quantity in theirs}
    comparable = list({quantity[1:]: quantity for quantity in theirs}.values())[:_MOST_NUMBERS]
    return [
        quantity
        for quantity in mine
        if quantity[1:] not in exact and all(quantity.closeness(other) < 1 for other in comparable)
    ]


def unmatched_names(mine: Sequence[Mention], other: Sentence) -> list[Mention]:
    """Return the names that the other sentence lacks in any case, as a word or as initials."""
    if not mine:
        return []
    present = {*other.stems, *other.words}
    return [name for name in mine if name.value not in present and not _abbreviates(name, other)]


def _abbreviates(name: Mention, other: Sentence) -> bool:
    return name.text.isupper() and len(name.value) > 1 and name.value in other.initials
