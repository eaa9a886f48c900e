"""Splits a text into terms: words, and the numbers, names and letters that must match exactly."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import regex

from sts.cache import bounded_cache
from sts.text.frozen.amounts import Amount, amounts
from sts.text.frozen.details import dates
from sts.text.frozen.normalise import normalise
from sts.text.frozen.respelling import respell
from sts.text.frozen.units import NUMBER
from sts.text.frozen.words import STOP_WORDS, UNSPACED_SCRIPTS, split_words, stem
from sts.text.names import find_names, is_ordinary
from sts.text.sentence import Sentence

_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]+"
_WORD = regex.compile(
    rf"\b(?:\p{{L}}\.){{2,}}|\d+(?:[.,]\d+)+|[{UNSPACED_SCRIPTS}]\p{{M}}*|{_LETTERS}(?:'{_LETTERS})*",
    regex.VERSION1,
)
# After the article "a" and the pronoun "I" comes a word, and none of these.
_AFTER_LETTER = regex.compile(r"\s*(?:[^\w\s\"'$]|$)|\s+(?:is|and|or|because)\b")
# "The answer is option B" says no more than "B".
_FUNCTION_WORDS = STOP_WORDS | {"answer", "option"}
_EXACT_FLOATS_BELOW = 1e11  # `Amount.equals` allows for rounding, and so misreads longer ids.

Kind = Literal["word", "function word", "number", "name", "code"]


class Term(NamedTuple):
    """A word or an amount, with its place in the text.

    Attributes:
        text: The term as it is written.
        start: The position of its first character.
        words: Its lower-cased words. A contraction has two.
        key: Their stems, which the inflections of a word share.
        kind: A `code` is a single letter, a month, a weekday or a word with digits.
        amount: The value of a `number`.
    """

    text: str
    start: int
    words: tuple[str, ...]
    key: str
    kind: Kind
    amount: Amount | None = None

    @property
    def is_exact(self) -> bool:
        """Tell whether a similar term is a wrong one, as 9 is for 7."""
        return self.kind in ("number", "name", "code")

    def equals(self, other: "Term") -> bool:
        """Tell whether two terms are the same word or the same amount."""
        if self.amount and other.amount:
            return same_amount(self.amount, other.amount)
        if "code" in (self.kind, other.kind) and "function word" in (self.kind, other.kind):
            return False
        return self.key == other.key


def as_read(text: str) -> str:
    """Return a text normalised, with `1½` kept from becoming `11/2` and `dont` as `don't`."""
    return normalise(respell((text, ""))[0])


def same_amount(first: Amount, second: Amount) -> bool:
    """Tell whether two amounts are equal. One of them may leave its unit unsaid."""
    if first.units == second.units and abs(first.value) > _EXACT_FLOATS_BELOW:
        digits = [regex.sub(r"\D", "", each.text) for each in (first, second)]
        if len(digits[0]) == len(digits[1]):
            return digits[0] == digits[1] and first.equals(second)
    is_unsaid = {NUMBER} in (first.units, second.units)
    return first.equals(second) or (is_unsaid and first.value == second.value)


@bounded_cache(1_000)
def find_terms(text: str) -> tuple[Term, ...]:
    """Return the terms of a normalised text, in order."""
    found = [_number(each) for each in amounts(text)]
    taken = {at for each in found for at in range(each.start, each.start + len(each.text))}
    found += (each for each in _words(text) if each.start not in taken)
    return tuple(sorted(found, key=lambda each: each.start))


def _number(amount: Amount) -> Term:
    words = split_words(amount.text)
    return Term(amount.text, amount.start, words, " ".join(words), "number", amount)


def _words(text: str) -> Iterator[Term]:
    sentence = Sentence(text)
    # German capitalises every noun, and the list of ordinary words is English.
    lower = [word for word in sentence.cased_words if word.islower()]
    is_english = len(lower) < 2 or 2 * sum(map(is_ordinary, lower)) >= len(lower)
    names = set(find_names(sentence)) if is_english else set()
    calendar = {each.text: each.value for each in dates(sentence) if each.text.istitle()}
    for match in _WORD.finditer(text):
        word, words = match[0], split_words(match[0])
        kind: Kind = "word"
        if word in calendar:
            kind, words = "code", (calendar[word],)
        elif _is_letter(match) or any(map(str.isdigit, word)):
            kind = "code"
        elif _FUNCTION_WORDS.issuperset(words):
            kind = "function word"
        elif not names.isdisjoint(word.split("'")):
            kind = "name"
        yield Term(word, match.start(), words, " ".join(map(stem, words)), kind)


def _is_letter(match: regex.Match[str]) -> bool:
    word, text = match[0], match.string
    if len(word) > 1 or not word.isascii():
        return False
    is_inner_capital = word == "A" and text[: match.start()].rstrip()[-1:].isalpha()
    return word not in "aAiI" or is_inner_capital or bool(_AFTER_LETTER.match(text, match.end()))
