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
from sts.text.opposites import opposite_stems
from sts.text.quantities import Quantity
from sts.text.respelling import other_spellings, respell
from sts.text.sentence import Sentence
from sts.text.symbols import conflicts, is_foreign

Differences: TypeAlias = dict[str, tuple[list[str], list[str]]]

_AMOUNTS = ("numbers", "dates", "signs", "comparisons", "units", "currencies")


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


def contradictions(first: Sentence, second: Sentence) -> list[str]:
    """Return the details by which two texts on one matter cannot both be true."""
    if not {*first.content_stems} & {*second.content_stems}:
        return []
    found = differences(first, second)
    denials = [word for side in found.get("negations", ()) for word in side]
    opposites = [
        f"{word} / {other}"
        for word, own in dict(zip(first.words, first.stems, strict=True)).items()
        for other, theirs in dict(zip(second.words, second.stems, strict=True)).items()
        if own not in second.stems and theirs not in first.stems
        if theirs in opposite_stems(word) or own in opposite_stems(other)
    ]
    # Two reversals cancel, as in "not open" and "closed".
    reversals = [*denials, *opposites] if (len(denials) + bool(opposites)) % 2 else []
    amounts = (sides for kind, sides in found.items() if kind in _AMOUNTS and all(sides))
    return reversals + [" / ".join(map(", ".join, sides)) for sides in amounts]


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
