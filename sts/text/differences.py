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
from sts.text.language import is_other_language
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
    finders = {"dates": _own_dates, "names": _own_names}
    a, b = (Sentence(as_read(text)) for text in pair)  # Respelling rounds very long numbers.
    found = {"numbers": (_own_numbers(a, b), _own_numbers(b, a))}
    found |= {kind: (find(first, second), find(second, first)) for kind, find in finders.items()}
    # These are quoted in phrases, whose words respelling may have reordered.
    phrases = {"negations": _own_negations, "quotations": _own_quotations}
    found |= {kind: (find(a, b), find(b, a)) for kind, find in phrases.items()}
    spellings = (("spellings", *each) for each in other_spellings(pair))
    for kind, *sides in chain(_marks(first, second), spellings):
        for listed, text in zip(found.setdefault(kind, ([], [])), sides, strict=True):
            listed.append(text)
    words = _unknown_words(first, second), _unknown_words(second, first)
    if all(words) and "emoji" not in found:
        found["words"] = words
    return _without_repeats(found)


def has_phrase(sentence: Sentence, phrase: str) -> bool:
    """Tell whether a text has the words of a phrase in a row, whatever their capitals."""
    return f" {' '.join(Sentence(phrase).words)} " in f" {' '.join(sentence.words)} "


def in_phrases(found: Differences, texts: Sequence[str]) -> Differences:
    """Join the details that stand side by side, as in `Norbury Bank` and `3 March 2027`."""
    joined: Differences = {kind: ([], []) for kind in found}
    for side, text in enumerate(map(as_read, texts)):
        own = {kind: sides[side] for kind, sides in found.items()}
        own["numbers"] = [_whole_word(each, text) for each in own.get("numbers", [])]
        own["names"] = _with_neighbours(own.get("names", []), [], text)
        own["dates"] = _with_neighbours(own.get("dates", []), own["numbers"], text)
        shown = {word for phrase in own["dates"] + own["names"] for word in phrase.split()}
        own["numbers"] = [each for each in dict.fromkeys(own["numbers"]) if each not in shown]
        for kind, sides in joined.items():
            sides[side].extend(own[kind])
    return {kind: sides for kind, sides in joined.items() if any(sides)}


def _whole_word(number: str, text: str) -> str:
    """Return `19th` for `19`, unless the text has the number by itself."""
    words = re.findall(rf"\b[^\W\d]*{re.escape(number)}(?!\d)\w*", text) if number.isdigit() else []
    return min(words, key=len, default=number)


def _with_neighbours(words: list[str], others: list[str], text: str) -> list[str]:
    """Replace the words by the runs of them, and of the others, in which the text has them."""
    wanted, parts = set(words), {*words, *others}
    pieces = re.findall(r"\w+(?:[.,]\d+)*|\S", text)
    runs = [list(run) for is_part, run in groupby(pieces, parts.__contains__) if is_part]
    phrases = [" ".join(run) for run in runs if not wanted.isdisjoint(run)]
    placed = set(chain(*runs))
    return list(dict.fromkeys([*phrases, *(word for word in words if word not in placed)]))


def opposites(first: Sentence, second: Sentence) -> list[tuple[str, str]]:
    """Return each word that only the first text has, with its opposite that only the second has."""
    return [
        (word, other)
        for word, own in dict(zip(first.words, first.stems, strict=True)).items()
        for other, theirs in dict(zip(second.words, second.stems, strict=True)).items()
        if own not in second.stems and theirs not in first.stems
        if theirs in opposite_stems(word) or own in opposite_stems(other)
    ]


def contradictions(first: Sentence, second: Sentence) -> list[str]:
    """Return the details by which two texts on one matter cannot both be true."""
    opposed = list(map(" / ".join, opposites(first, second)))
    is_one_matter = {*first.content_stems} & {*second.content_stems}
    if not is_one_matter and not (opposed and len(second.content_stems) == 1):
        return []
    found = differences(first, second)
    denials = [word for side in found.get("negations", ()) for word in side]
    # Two reversals cancel, as in "not open" and "closed".
    reversals = [*denials, *opposed] if (len(denials) + bool(opposed)) % 2 else []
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
        # The brackets of markup look like comparisons, and both texts have them.
        is_markup = kind == "comparisons" and mine in second.text and theirs in first.text
        if mine and theirs and kind != "words" and not is_markup:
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
    if is_other_language(own.text):  # German capitalises every noun.
        return []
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
    found = (each.text for each in quotations(own) if f" {each.value} " not in stems)
    return [text for text in found if text not in other.text]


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
    return next((each for each in phrases if not has_phrase(sentence, each)), "")


def _unknown_words(sentence: Sentence, other: Sentence) -> list[str]:
    """Return the words in other scripts, or the symbols of a wordless text, that are its own."""
    theirs = set(other.words)
    own = (word for word in dict.fromkeys(sentence.words) if word not in theirs)
    return [word for word in own if is_foreign(word) or not word[0].isalnum()]
