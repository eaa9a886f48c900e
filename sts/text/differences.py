"""Lists the details in which two texts differ, for an explanation.

Each text is read whole, so a detail is listed only if it is nowhere in the other text.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple, TypeAlias, TypeVar

from sts.text.frozen.amounts import Amount, amounts
from sts.text.frozen.details import dates, negations, quotations
from sts.text.frozen.opposites import opposite_stems
from sts.text.frozen.passages import split_sentences
from sts.text.frozen.quantities import Quantity, find_quantities
from sts.text.frozen.respelling import other_spellings, respell
from sts.text.frozen.symbols import conflicts, is_foreign
from sts.text.frozen.words import STOP_WORDS, stem
from sts.text.names import find_names, is_ordinary
from sts.text.sentence import Sentence
from sts.text.terms import as_read, same_amount

Differences: TypeAlias = dict[str, tuple[list[str], list[str]]]
_Number = TypeVar("_Number", Amount, Quantity)

_OF_AMOUNTS = ("numbers", "signs", "units", "currencies")
_EXCLUSIVE = (*_OF_AMOUNTS, "dates", "comparisons", "operators", "symbols")
# These conflicts are about a word's place, so the other text may have the word elsewhere.
_OF_PLACES = ("letters", "codes")
_LONGEST_SENTENCE = 100  # In pieces, so that `amounts` reaches its end.
_MOST_CONVERTED = 100  # This bounds the work on long texts.


def differences(first: Sentence, second: Sentence) -> Differences:
    """Return, for each kind of detail that differs, what the first and the second alone have.

    Equal amounts are no difference, and two spellings of a word are listed only as `spellings`. A
    word that the other text has in another place is listed with a neighbour, as in `not allowed`.
    """
    pair = first.raw, second.raw
    first, second = map(Sentence, respell(pair))
    finders = {
        "dates": _own_dates,
        "names": _own_names,
        "negations": _own_negations,
        "quotations": _own_quotations,
    }
    a, b = (Sentence(as_read(text)) for text in pair)  # Respelling rounds very long numbers.
    found = {"numbers": (_own_numbers(a, b), _own_numbers(b, a))}
    found |= {kind: (find(first, second), find(second, first)) for kind, find in finders.items()}
    spellings = (("spellings", *each) for each in other_spellings(pair))
    for kind, *sides in chain(_marks(first, second), spellings):
        for listed, text in zip(found.setdefault(kind, ([], [])), sides, strict=True):
            listed.append(text)
    words = _unknown_words(first, second), _unknown_words(second, first)
    if all(words) and "emoji" not in found:
        found["words"] = words
    return _without_repeats(found)


def contradictions(first: Sentence, second: Sentence) -> list[str]:
    """Return the details by which two texts on one matter cannot both be true."""
    opposites = [
        f"{word} / {other}"
        for word, own in dict(zip(first.words, first.stems, strict=True)).items()
        for other, theirs in dict(zip(second.words, second.stems, strict=True)).items()
        if own not in second.stems and theirs not in first.stems
        if theirs in opposite_stems(word) or own in opposite_stems(other)
    ]
    is_one_matter = {*first.content_stems} & {*second.content_stems}
    if not is_one_matter and not (opposites and len(second.content_stems) == 1):
        return []
    found = differences(first, second)
    denials = [word for side in found.get("negations", ()) for word in side]
    # Two reversals cancel, as in "not open" and "closed".
    reversals = [*denials, *opposites] if (len(denials) + bool(opposites)) % 2 else []
    exclusive = (sides for kind, sides in found.items() if kind in _EXCLUSIVE and all(sides))
    return reversals + [" / ".join(map(", ".join, sides)) for sides in exclusive]


def _without_repeats(found: Differences) -> Differences:
    """Show each detail once: a year is also a number, and `GB` looks like a name."""
    units = [found[kind] for kind in ("units", "currencies", "numbers") if kind in found]
    in_amounts = {word for sides in units for text in chain(*sides) for word in text.split()}
    precise = [found[kind] for kind in ("dates", "signs", "units", "currencies") if kind in found]
    shown = {
        "numbers": {text for sides in precise for text in chain(*sides)},
        "names": in_amounts,
        "codes": in_amounts,
    }
    distinct: Differences = {}
    for kind, sides in found.items():
        mine, theirs = (
            [text for text in dict.fromkeys(side) if text not in shown.get(kind, ())]
            for side in sides
        )
        if mine or theirs:
            distinct[kind] = mine, theirs
    return distinct


def _marks(first: Sentence, second: Sentence) -> Iterator[tuple[str, str, str]]:
    for kind, mine, theirs in conflicts(first, second):
        if kind in _OF_PLACES:
            mine, theirs = _set_apart(mine, first, second), _set_apart(theirs, second, first)
        # `conflicts` reads only the first amounts of a long text.
        elif kind in _OF_AMOUNTS and (_has_amount(second, mine) or _has_amount(first, theirs)):
            continue
        if mine and theirs and kind != "words":
            yield kind, mine, theirs


def _has_amount(sentence: Sentence, text: str) -> bool:
    return any(each.text == text for each in _amounts(sentence))


def _amounts(sentence: Sentence) -> list[Amount]:
    parts = split_sentences(sentence.text, _LONGEST_SENTENCE)
    return list({each.text: each for part in parts for each in amounts(part)}.values())


def _other_numbers(sentence: Sentence) -> Iterator[Quantity]:
    """Yield the numbers that are no amounts, such as ranks and the parts of codes."""
    for part in split_sentences(sentence.text, _LONGEST_SENTENCE):
        for each in reversed(amounts(part)):
            part = f"{part[: each.start]};{part[each.start + len(each.text) :]}"
        yield from find_quantities(part)


def _own_numbers(own: Sentence, other: Sentence) -> list[str]:
    has_amount = _lookup(_amounts(other), same_amount)
    has_other = _lookup(_other_numbers(other), _same_quantity)
    has_any = _lookup(find_quantities(other.text), _same_quantity)
    found = [
        each.text
        for each in _amounts(own)
        if not has_amount(each) and not any(map(has_other, find_quantities(each.text)))
    ]
    return found + [each.text for each in _other_numbers(own) if not has_any(each)]


def _lookup(
    numbers: Iterable[_Number], are_same: Callable[[_Number, _Number], bool]
) -> Callable[[_Number], bool]:
    """Return a test for whether a number is among these. Only the first are converted."""
    distinct = list(dict.fromkeys(numbers))
    by_value = defaultdict[float, list[_Number]](list)
    for each in distinct:
        by_value[each.value].append(each)
    return lambda number: any(
        are_same(number, each) for each in chain(by_value[number.value], distinct[:_MOST_CONVERTED])
    )


def _same_quantity(first: Quantity, second: Quantity) -> bool:
    have_units = first.dimension and second.dimension
    return first.closeness(second) == 1 if have_units else first.value == second.value


def _own_dates(own: Sentence, other: Sentence) -> list[str]:
    theirs, words = {each.value for each in dates(other)}, set(other.words) - {"may", "march"}
    found = dict.fromkeys(each.text for each in dates(own) if each.value not in theirs)
    apart = (_set_apart(text, own, other) for text in found if text.casefold() not in words)
    return list(filter(None, apart))


def _own_names(own: Sentence, other: Sentence) -> list[str]:
    words, stems = set(other.words), set(other.stems)
    content = (word for word in other.cased_words if word.casefold() not in STOP_WORDS)
    runs = groupby(content, key=lambda word: word[0].isupper())
    initials = " ".join("".join(word[0] for word in run) for is_name, run in runs if is_name)

    def is_shared(name: str) -> bool:
        letters = name.replace(".", "")
        key = letters.casefold()
        is_inflected = is_ordinary(key) and stem(key) in stems
        return key in words or is_inflected or (len(key) > 1 and letters in initials)

    return [name for name in find_names(own) if not is_shared(name)]


def _own_quotations(own: Sentence, other: Sentence) -> list[str]:
    stems = f" {' '.join(other.stems)} "
    return [each.text for each in quotations(own) if f" {each.value} " not in stems]


class _Denial(NamedTuple):
    """Holds a negation, the stem of the next content word, and the words from one to the other."""

    word: str
    denied: str
    phrase: str


def _denials(sentence: Sentence) -> Iterator[_Denial]:
    for part in map(Sentence, split_sentences(sentence.text, _LONGEST_SENTENCE)):
        words, denying = part.words, {each.text for each in negations(part)}
        skipped = STOP_WORDS | denying
        for at, word in enumerate(words):
            if word in denying and words[at : at + 2] != ("not", "only"):
                after = (end for end in range(at + 1, len(words)) if words[end] not in skipped)
                end = next(after, at)
                phrase = words[at : end + 1] if end > at else words[max(at - 2, 0) : at + 1]
                yield _Denial(word, part.stems[end] if end > at else "", " ".join(phrase))


def _own_negations(own: Sentence, other: Sentence) -> list[str]:
    """Return the negations that have no counterpart in the other text.

    A counterpart denies the same word, or else one of the two denies a word that was reworded.
    """
    mine, theirs = list(_denials(own)), list(_denials(other))
    shared = {*own.stems} & {*other.stems}
    for are_paired in (
        lambda a, b: (a.word, a.denied) == (b.word, b.denied),
        lambda a, b: a.denied == b.denied,
        lambda a, b: a.word == b.word and not {a.denied, b.denied} <= shared,
        lambda a, b: not {a.denied, b.denied} <= shared,
    ):
        for denial in list(mine):
            if partner := next((each for each in theirs if are_paired(denial, each)), None):
                mine.remove(denial)
                theirs.remove(partner)
    choices = ((each.word, each.phrase) for each in mine)
    return list(filter(None, (_first_absent(each, other) for each in choices)))


def _set_apart(word: str, own: Sentence, other: Sentence) -> str:
    """Return a word, with a neighbour if the other text has it too, or else an empty text."""
    alone = rf"(?<!\w){re.escape(word)}(?!\w)"
    before, after = (re.findall(each, own.text) for each in (rf"\b\w+ {alone}", rf"{alone} \w+"))
    return _first_absent([word, *before, *after], other)


def _first_absent(phrases: Sequence[str], sentence: Sentence) -> str:
    text = f" {' '.join(sentence.words)} "
    return next((each for each in phrases if f" {' '.join(Sentence(each).words)} " not in text), "")


def _unknown_words(sentence: Sentence, other: Sentence) -> list[str]:
    """Return the words in other scripts, or the symbols of a wordless text, that are its own."""
    theirs = set(other.words)
    own = (word for word in dict.fromkeys(sentence.words) if word not in theirs)
    return [word for word in own if is_foreign(word) or not word[0].isalnum()]
