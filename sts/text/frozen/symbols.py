"""This module finds the small marks in which two texts contradict each other.

Encoders barely see a sign, a unit or a single letter, and word overlap does not see symbols at all.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, product
from typing import NamedTuple

from rapidfuzz.distance import OSA

from sts.cache import word_cache
from sts.text.frozen.amounts import NUMBER_WORDS, amounts, may_hold_an_amount
from sts.text.frozen.details import Mention
from sts.text.frozen.emoji import emoji
from sts.text.frozen.spelling import are_lookalikes, is_uncommon, may_be_typo
from sts.text.frozen.units import LOWER_CASED_SPELLINGS, is_money, units_spelled
from sts.text.sentence import Sentence

_GREATER, _LESS = "(?:more|greater|higher|larger|bigger)", "(?:less|fewer|lower|smaller)"
_OPERAND = rf"(?= (?:[-+$€£¥.]*\d|(?:{'|'.join(sorted(NUMBER_WORDS))}|[b-hj-z])\b))"
# For each relation, its symbols, and the words that say it before a number.
_RELATIONS = {
    ">=": (">=|≥|⩾", rf"at least|not? {_LESS} than|{_GREATER} than or equal to|minimum of"),
    "<=": ("<=|≤|⩽", rf"at most|up to|not? {_GREATER} than|{_LESS} than or equal to|maximum of"),
    "!=": ("!==?|≠|<>", "not equal to|does not equal"),
    ">": (">", rf"{_GREATER} than|over|above|exceeds?|exceeding"),
    "<": ("<", rf"{_LESS} than|under|below"),
    "=": ("={1,3}", "equals?(?: to)?|exactly"),
}
_COMPARISON = re.compile(
    r"(?:\b(?=[a-z])|(?=[^\w ]))(?:"  # This spares most places the many choices.
    r"</?[a-z]+>|[-=]+>|<-(?!\d)|<<+|>>+|"  # Tags, arrows and shifts are passed over.
    + "|".join(
        rf"({signs}|\b(?:is )?(?:{words}){_OPERAND})" for signs, words in _RELATIONS.values()
    )
    + ")",
    re.IGNORECASE,
)
_COMPARING = re.compile(r"[<>=≤≥≠⩽⩾]")
_COMPARING_WORDS = frozenset(
    """
    than least most up over above under below exceed exceeds exceeding equal equals exactly
    minimum maximum
    """.split()  # noqa: SIM905
)
INEQUALITY = re.compile(r"(?<![\w.])([\w.]*\w) ?([<>]=?|[≤≥]) ?(\w+(?:\.\w+)*)")
# A hyphen or a slash joins many things, and is an operator only beside a number or one letter.
_OPERATOR = re.compile(
    r"(?![≤≥≠])[←-⋿]|(?<=\d)-(?=\d)|&&|\|\||[-+*/]="
    r"|(?<=[\w)] )[+*×÷^](?= [\w(])|(?<=[\w)])[+*×÷^](?=[\w(])"
    r"|(?<=[\d)] )[-/](?= [\w(])|(?<=\b[a-z] )[-/](?= [\w(])|(?<=\b[a-z])[-/](?=[a-z\d]\b)"
)
_SAME_OPERATORS = {"×": "*", "÷": "/"}
NAME = re.compile(
    r"(?<![^\s(/])(\.)([A-Za-z]{2,})\b"
    r"|\b([A-Za-z]+)((?:\+\+?|[#♯♭])(?![A-Za-z+#])(?!(?<=\w\+)\d)"
    r"|(?:(?<=\b[A-Za-z])|(?<=\bAB))(?:--?|\*)(?![^\s.,;)]))?"
)
_MAYBE_NAME = re.compile(
    r"[-+#♯♭*.](?:(?<=\w[+#♯♭*])|(?<=\w-)(?!\w)|(?<![^\s(/]\.)(?<=\.)[A-Za-z])"
)
_MAYBE_OPERATOR = re.compile(r"[-+*/×÷^&|←-⋿]")
_UNIT_WORD = re.compile(r"[A-Z]{0,2}\$|°?[^\W\d_]{2,}|°[CF]|[^\w\s]")
_UNIT_WORDS = LOWER_CASED_SPELLINGS - {"am", "bit", "bits", "won", "bar", "bars", "cup", "cups"}
_CODE = re.compile(r"[^\W\d]|[a-z]+\d[a-z\d]*")
_CAPITALS = re.compile(r"[A-Z](?<!\w.)[A-Z]{1,4}\b")
_MOST_CODES = 50  # This bounds the work of comparing all with all.
_OTHER_SCRIPT = re.compile(r"[^a-z]+")
_ROOT_LETTERS = 5  # No stemmer knows all scripts, so their words are compared by how they begin.


class Conflict(NamedTuple):
    """A conflict is a `kind` of mark, as the `first` and the `second` text write it."""

    kind: str
    first: str
    second: str


def conflicts(first: Sentence, second: Sentence) -> list[Conflict]:
    """Return the marks in which two sentences contradict each other."""
    if first.text == second.text:
        return []
    finders = (
        _of_amounts,
        _of_comparisons,
        _of_operators,
        _of_names,
        _of_emoji,
        _of_codes,
        _of_abbreviations,
        _of_lookalikes,
    )
    return list(dict.fromkeys(chain.from_iterable(find(first, second) for find in finders)))


def comparisons(text: str) -> list[Mention]:
    """Return a text's comparisons, in symbols or in words, each with a value such as `>=`."""
    relations = list(_RELATIONS)
    found = _COMPARISON.finditer(text)
    return [Mention(each[0], relations[each.lastindex - 1]) for each in found if each.lastindex]


def may_compare(text: str, words: Sequence[str]) -> bool:
    """Tell quickly whether a text with these lower-cased words may hold a comparison."""
    return not _COMPARING_WORDS.isdisjoint(words) or bool(_COMPARING.search(text))


def may_hold_a_name(text: str) -> bool:
    """Tell quickly whether a text may hold a name with a symbol, such as `C#`."""
    return bool(_MAYBE_NAME.search(text))


def unreadable(sentence: Sentence) -> tuple[list[str], int]:
    """Return the tokens of which an English encoder knows little, and the count of all tokens.

    They are emoji, words in other scripts, and all of a text that is only symbols or one letter.
    """
    text, words = sentence.text, sentence.words
    if text.isascii() and len(words) > 1 and words[0].isalnum():
        return [], len(words)
    pictures = list(dict.fromkeys(each.value for each in emoji(text)))
    if not any(word[0].isalnum() for word in words):
        tokens = pictures or list(words)
        return tokens, len(tokens)
    is_letter = len(words) == 1 and len(words[0]) == 1 and words[0].isalpha()
    foreign = [word[:_ROOT_LETTERS] for word in words if is_letter or is_foreign(word)]
    return foreign + pictures, len(words) + len(pictures)


def _opposed(kind: str, mine: Sequence[Mention], theirs: Sequence[Mention]) -> Iterator[Conflict]:
    """Yield a conflict if each side has a value that the other lacks."""
    my_values, their_values = ({each.value for each in side} for side in (mine, theirs))
    only_mine = dict.fromkeys(each.text for each in mine if each.value not in their_values)
    only_theirs = dict.fromkeys(each.text for each in theirs if each.value not in my_values)
    if only_mine and only_theirs:
        yield Conflict(kind, " ".join(only_mine), " ".join(only_theirs))


def _of_amounts(first: Sentence, second: Sentence) -> Iterator[Conflict]:
    has_mine, has_theirs = may_hold_an_amount(first.words), may_hold_an_amount(second.words)
    if not (has_mine and has_theirs and (mine := amounts(first.text))):
        yield from _of_bare_units(first, second)
        return
    theirs = amounts(second.text)
    only_theirs = [b for b in theirs if not any(map(b.equals, mine))]
    for a in (a for a in mine if only_theirs and not any(map(a.equals, theirs))):
        yield from (
            Conflict(kind, a.text, b.text) for b in only_theirs if (kind := a.contradicts(b))
        )


def _of_bare_units(first: Sentence, second: Sentence) -> Iterator[Conflict]:
    """Compare the units that are named without a number, as in `prices in euros`."""
    for side in (first, second):
        if side.text.isascii() and "$" not in side.text and _UNIT_WORDS.isdisjoint(side.words):
            return
    mine, theirs = (
        {
            word: units
            for word in _UNIT_WORD.findall(side.text)
            if (units := units_spelled(word)) and (word.lower() in _UNIT_WORDS or is_money(units))
        }
        for side in (first, second)
    )
    shared = frozenset().union(*mine.values()) & frozenset().union(*theirs.values())
    for a, b in ((a, b) for a in mine for b in theirs if shared.isdisjoint(mine[a] | theirs[b])):
        dimensions = {x.dimension for x in mine[a]} & {y.dimension for y in theirs[b]}
        if is_money(mine[a]) and is_money(theirs[b]):
            yield Conflict("currencies", a, b)
        elif dimensions - {"time", "calendar"}:  # Encoders know a day from a week.
            yield Conflict("units", a, b)


def _of_comparisons(first: Sentence, second: Sentence) -> Iterator[Conflict]:
    if not (may_compare(first.text, first.words) and may_compare(second.text, second.words)):
        return
    mine, theirs = comparisons(first.text), comparisons(second.text)
    if any(each.text[0].isalpha() for each in (*mine, *theirs)):
        # Prose takes "at least" and "over" for the same.
        mine, theirs = ([Mention(text, value[0]) for text, value in s] for s in (mine, theirs))
    yield from _opposed("comparisons", mine, theirs)
    if _COMPARING.search(first.text):
        others = {each.groups(): each[0] for each in INEQUALITY.finditer(second.text)}
        for each in INEQUALITY.finditer(first.text):
            if each.groups() not in others and (swapped := others.get(each.groups()[::-1])):
                yield Conflict("comparisons", each[0], swapped)


def _of_operators(first: Sentence, second: Sentence) -> Iterator[Conflict]:
    if _MAYBE_OPERATOR.search(first.text) and _MAYBE_OPERATOR.search(second.text):
        mine, theirs = (
            [
                Mention(each, _SAME_OPERATORS.get(each, each))
                for each in _OPERATOR.findall(side.text)
            ]
            for side in (first, second)
        )
        found = _opposed("operators", mine, theirs)
        # Between numbers, either may join a date or a range.
        is_prose = may_hold_an_amount(first.words)
        yield from (each for each in found if not is_prose or {*each[1:]} != {"-", "/"})


def _of_names(first: Sentence, second: Sentence) -> Iterator[Conflict]:
    """Compare the symbols on each word that both have: `C++`, `C#` and `C` are three names."""
    if may_hold_a_name(first.text) or may_hold_a_name(second.text):
        mine, theirs = _symbols_by_word(first.text), _symbols_by_word(second.text)
        for word in filter(theirs.__contains__, mine):
            yield from _opposed("symbols", mine[word], theirs[word])


def _symbols_by_word(text: str) -> dict[str, list[Mention]]:
    found: dict[str, list[Mention]] = {}
    for name in NAME.finditer(text):
        if name[0] != "a":  # The article is no grade.
            symbol = (name[1] or name[4] or "").replace("♯", "#")
            found.setdefault((name[2] or name[3]).lower(), []).append(Mention(name[0], symbol))
    return found


def _of_emoji(first: Sentence, second: Sentence) -> Iterator[Conflict]:
    if mine := emoji(first.text):
        yield from _opposed("emoji", mine, emoji(second.text))


def _of_codes(first: Sentence, second: Sentence) -> Iterator[Conflict]:
    """Compare the letters, codes and foreign words that follow the same word: `plan A`."""
    codes = {*filter(_is_code, first.words)}, {*filter(_is_code, second.words)}
    if not all(codes) or codes[0] | codes[1] <= {"a", "i"}:
        return
    mine, theirs = _codes(first, second), _codes(second, first)
    is_english = bool(mine) and _is_english(first) and _is_english(second)
    for place, word in list(mine.items())[:_MOST_CODES]:
        if (other := theirs.get(place)) and {word, other} != {"a", "i"}:
            kind = "words" if is_foreign(word) else "codes" if word[1:] else "letters"
            if is_english or not (is_foreign(word) or is_foreign(other)):
                yield Conflict(kind, _as_written(word, first), _as_written(other, second))


def _of_abbreviations(first: Sentence, second: Sentence) -> Iterator[Conflict]:
    """Compare the codes in capitals that are one letter apart, which would pass for typos."""
    for a, b in _unshared(_CAPITALS.findall(first.text), _CAPITALS.findall(second.text)):
        if len(a) == len(b) and OSA.distance(a, b) == 1:
            yield Conflict("codes", a, b)


def _of_lookalikes(first: Sentence, second: Sentence) -> Iterator[Conflict]:
    """Compare such words as `nitrate` and `nitrite`. Names are left out, as their letters vary."""
    for a, b in _unshared(filter(is_uncommon, first.words), filter(is_uncommon, second.words)):
        is_no_name = a in first.text or b in second.text
        if is_no_name and are_lookalikes(a, b) and _is_english(first) and _is_english(second):
            yield Conflict("lookalikes", a, b)


def _is_english(sentence: Sentence) -> bool:
    """Tell whether a strange word would stand out, as it does not in a text full of them."""
    strange = sum(is_foreign(word) or may_be_typo(word) for word in sentence.words)
    return strange <= max(1, len(sentence.words) / 4)


def _unshared(mine: Iterable[str], theirs: Iterable[str]) -> Iterable[tuple[str, str]]:
    """Pair each word that only one side has with each that only the other has."""
    if not (own := set(mine)):
        return ()
    others = set(theirs)
    return product(sorted(own - others)[:_MOST_CODES], sorted(others - own)[:_MOST_CODES])


def _codes(sentence: Sentence, other: Sentence) -> dict[tuple[str, str], str]:
    """Return the codes that the other sentence lacks there, by the word before or else after."""
    others = set(_places(other.words))
    return {
        place: word
        for place, word in _places(sentence.words)
        if _is_code(word) and (place, word) not in others
    }


def _places(words: tuple[str, ...]) -> Iterator[tuple[tuple[str, str], str]]:
    yield from [(("", "".join(words[1:2])), word) for word in words[:1]]
    yield from (((before, ""), word) for before, word in pairwise(words))


def _as_written(word: str, sentence: Sentence) -> str:
    written = re.findall(rf"(?i)(?<!\w){re.escape(word)}(?!\w)", sentence.text)
    return min(written, default=word)


@word_cache
def _is_code(word: str) -> bool:
    return bool(_CODE.fullmatch(word)) or is_foreign(word)


@word_cache
def is_foreign(word: str) -> bool:
    """Tell whether a lower-cased word has letters, and none of the English alphabet."""
    return (
        not word.isascii() and bool(_OTHER_SCRIPT.fullmatch(word)) and any(map(str.isalpha, word))
    )
