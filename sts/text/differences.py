"""This module lists the details in which two texts differ, for an explanation."""

from collections.abc import Sequence
from typing import TypeAlias

from sts.text.details import (
    Mention,
    dates,
    names,
    negations,
    numbers,
    quotations,
    unmatched,
    unmatched_names,
    unmatched_numbers,
)
from sts.text.quantities import Quantity
from sts.text.respelling import other_spellings, respell
from sts.text.sentence import Sentence
from sts.text.symbols import conflicts, is_foreign

Differences: TypeAlias = dict[str, tuple[list[str], list[str]]]


def differences(first: Sentence, second: Sentence) -> Differences:
    """Return, for each kind of detail that differs, what the first and the second alone have.

    Equal amounts are no difference, and two spellings of a word are listed only as `spellings`.
    """
    pair = first.raw, second.raw
    first, second = map(Sentence, respell(pair))
    found = _of_details(first, second)
    marks = [each for each in conflicts(first, second) if each.kind not in {*found, "words"}]
    for kind, *sides in [*marks, *(("spellings", *each) for each in other_spellings(pair))]:
        for listed, text in zip(found.setdefault(kind, ([], [])), sides, strict=True):
            listed += [text] * (text not in listed)
    _drop_units_from(found, ("names", "codes"))
    words = _unknown_words(first, second), _unknown_words(second, first)
    return found | ({"words": words} if all(words) and "emoji" not in found else {})


def _drop_units_from(found: Differences, kinds: Sequence[str]) -> None:
    """Show `GB` and `EUR` once, although their capitals make them look like names."""
    units = [found[kind] for kind in ("units", "currencies") if kind in found]
    shown = {word for sides in units for side in sides for text in side for word in text.split()}
    for kind in filter(found.__contains__, kinds):
        mine, theirs = ([text for text in side if text not in shown] for side in found[kind])
        found[kind] = mine, theirs
        if not mine and not theirs:
            del found[kind]


def _unknown_words(sentence: Sentence, other: Sentence) -> list[str]:
    """Return the words in other scripts, or the symbols of a wordless text, that are its own."""
    own = (word for word in dict.fromkeys(sentence.words) if word not in other.words)
    return [word for word in own if is_foreign(word) or not word[0].isalnum()]


def _of_details(first: Sentence, second: Sentence) -> Differences:
    sides = ((first, second), (second, first))
    found: dict[str, list[Sequence[Mention | Quantity]]] = {
        "numbers": [unmatched_numbers(numbers(a), numbers(b)) for a, b in sides],
        "dates": [unmatched(dates(a), dates(b)) for a, b in sides],
        "names": [unmatched_names(names(a), b) for a, b in sides],
        "negations": [unmatched(negations(a), negations(b)) for a, b in sides],
        "quotations": [unmatched(quotations(a), quotations(b)) for a, b in sides],
    }
    # A year is both a number and a date, and is shown once.
    for side, in_dates in enumerate(found["dates"]):
        years = {mention.text for mention in in_dates}
        found["numbers"][side] = [each for each in found["numbers"][side] if each.text not in years]
    return {
        kind: ([each.text for each in mine], [each.text for each in theirs])
        for kind, (mine, theirs) in found.items()
        if mine or theirs
    }
