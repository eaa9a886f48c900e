"""The details on which two similar sentences can disagree, found by rule with no download."""

import re
from typing import NamedTuple

import regex

from sts.text.quantities import Quantity, find_quantities, number_word_value
from sts.text.rarity import is_rare
from sts.text.sentence import Sentence
from sts.text.words import NEGATORS, STOP_WORDS, stem

MONTHS = tuple(
    "january february march april may june july august september october november december".split()  # noqa: SIM905
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CALENDAR_WORDS = {
    spelling: name for name in (*MONTHS, *WEEKDAYS) for spelling in (name, name[:3], name + "s")
} | {"sept": "september"}
del _CALENDAR_WORDS["sun"], _CALENDAR_WORDS["sat"], _CALENDAR_WORDS["wed"]
_RELATIVE_DAYS = ("today", "tomorrow", "yesterday", "tonight")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")

# Words that deny what follows them as `not` does.
_IMPLICIT_NEGATORS = frozenset(
    """
    non hardly scarcely barely seldom rarely unable fail fails failed failing refuse refuses refused
    refusing lack lacks lacked lacking deny denies denied avoid avoids avoided forbidden prohibited
    """.split()  # noqa: SIM905
)
_CASED_WORD = regex.compile(r"(?:\p{L}\.){2,}|\p{L}[\p{L}\p{M}\p{N}]*|[.!?:\"]")
_QUOTATION = re.compile(r"\"([^\"]+)(?:\"|$)|(?<!\w)'([^']{2,300})'(?!\w)")


class Mention(NamedTuple):
    text: str
    """As written."""
    value: str
    """What to compare."""


def numbers(sentence: Sentence) -> tuple[Quantity, ...]:
    return tuple(find_quantities(sentence.text))


def dates(sentence: Sentence) -> tuple[Mention, ...]:
    """Years, months and days."""
    found = [Mention(word, word) for word in sentence.words if _is_year_or_near_day(word)]
    for word in _CASED_WORD.findall(sentence.text):
        # In lower case, "may" and "march" are verbs.
        if word.casefold() in _CALENDAR_WORDS and (word[0].isupper() or len(word) > 5):
            found.append(Mention(word, _CALENDAR_WORDS[word.casefold()]))
    return tuple(found)


def names(sentence: Sentence) -> tuple[Mention, ...]:
    """Capitalised words, one by one. Where a capital says nothing (at a sentence's start, or in a
    title), only a word that is rare in English counts."""
    pieces = _CASED_WORD.findall(sentence.text)
    content = [piece for piece in pieces if len(piece) > 3 and piece.casefold() not in STOP_WORDS]
    is_title = len(content) > 3 and all(piece[0].isupper() for piece in content)
    found = []
    for before, piece in zip([".", *pieces], pieces, strict=False):
        word = piece.casefold().replace(".", "")
        if not piece[0].isupper() or word in STOP_WORDS or word in NEGATORS:
            continue
        if word in _CALENDAR_WORDS or number_word_value(word) is not None:
            continue
        capital_tells = not is_title and before[0].isalpha()
        if capital_tells or is_rare(word):
            found.append(Mention(piece, stem(word)))
    return tuple(found)


def negations(sentence: Sentence) -> tuple[Mention, ...]:
    words = sentence.words
    return tuple(
        Mention(word, "not")
        for word, following in zip(words, (*words[1:], ""), strict=False)
        if (word in NEGATORS or word in _IMPLICIT_NEGATORS)
        # "Not only" denies nothing, and "nor" goes on with a denial already counted.
        and (word, following) != ("not", "only")
        and word != "nor"
    )


def quotations(sentence: Sentence) -> tuple[Mention, ...]:
    quoted = (double or single for double, single in _QUOTATION.findall(sentence.text))
    return tuple(Mention(text, " ".join(Sentence(text).stems)) for text in quoted)


def _is_year_or_near_day(word: str) -> bool:
    return word in _RELATIVE_DAYS or bool(_YEAR.fullmatch(word))
