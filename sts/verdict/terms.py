"""Splits two texts into terms, and tells which terms name one particular thing.

A term is a word, a symbol or a whole amount such as `2 kg`. Capitals and the punctuation of prose
are not compared.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import chain

import regex

from sts.cache import word_cache
from sts.data.pairs import Pair
from sts.text.exact import exact_spelling
from sts.text.frozen.amounts import Amount, amounts, may_hold_an_amount
from sts.text.frozen.emoji import without_variants
from sts.text.frozen.frequencies import is_rare
from sts.text.frozen.quantities import number_word_value
from sts.text.frozen.words import NEGATORS, STOP_WORDS, UNSPACED_SCRIPTS, split_words

_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]"
# Any other mark is a term, since it may be an operator, a sign or a part of an address.
_PROSE_MARKS = (
    r"[.,;:!?]+(?![^\s\"')\]])|[,;!?:](?=[" + UNSPACED_SCRIPTS + r"])|[。、¿¡،؟।]|(?<!\d)[\"']"
    r"|(?<=\p{L})-(?=\w)|(?<=\d)-(?=\p{L})|(?<=\p{L}{2} )--?(?= \p{L}{2})"
)
_CLITIC = r"(?i:(?: ?n't|'t| ?'(?:s|d|m|re|ve|ll))\b)"
_TERM = regex.compile(rf"({_LETTER}+{_CLITIC}?)|{_PROSE_MARKS}|(?! )(\X)", regex.VERSION1)
# Keys, hashes and short links differ by their capitals alone.
_CASED_CODE = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.+[A-Z]).{6,}")
_DIGITS = re.compile(r"\d+")
_FUNCTION_WORDS = STOP_WORDS | NEGATORS


class Terms:
    """Holds the terms of one text, in order.

    Attributes:
        text: The text, in its exact spelling.
        keys: For each term, the string by which it is compared.
        spans: For each term, where it starts and ends in `text`.
    """

    def __init__(self, text: str, is_english: bool) -> None:
        self.text = exact_spelling(without_variants(text))
        self.keys: list[str] = []
        self.spans: list[tuple[int, int]] = []
        keys_of = _english_keys if is_english else _plain_keys
        for found in _TERM.finditer(self.text):
            for key in keys_of(found[0]) if found.lastindex else ():
                self.keys.append(key)
                self.spans.append(found.span())

    def __len__(self) -> int:
        return len(self.keys)

    def written(self, position: int) -> str:
        """Return a term as the text writes it."""
        return self.text[slice(*self.spans[position])]

    def quote(self, positions: range) -> str:
        """Return some terms in a row as the text writes them."""
        return self.text[self.spans[positions[0]][0] : self.spans[positions[-1]][1]]

    def is_specific(self, position: int) -> bool:
        """Tell whether a term is a number, a symbol, a name, a rare word or a part of an id."""
        key = self.keys[position]
        return self.is_literal(position) or (key.isalpha() and is_rare(key))

    def is_literal(self, position: int) -> bool:
        """Tell whether a term is no word of the language, so that every character of it counts."""
        key, written = self.keys[position], self.written(position)
        if position and self.spans[position - 1] == self.spans[position]:
            return False  # It ends a contraction or a possessive.
        if self.is_number(position) or self._is_part(position):
            return True
        if len(written) == 1:  # A grade, a plan or a variable.
            return written not in "aiI" and not (written == "A" and self._opens_sentence(position))
        has_inner_capital = written[1:] != written[1:].lower()
        is_capitalised = written[0].isupper() and key not in _FUNCTION_WORDS
        return has_inner_capital or (is_capitalised and not self._opens_sentence(position))

    def is_number(self, position: int) -> bool:
        """Tell whether a term is an amount, a code with a digit, or a symbol."""
        key = self.keys[position]
        is_counted = not key.isalpha() or number_word_value(key) is not None
        # "One" is more often a pronoun, and any other number in its place is a conflict anyway.
        return is_counted and self.written(position).casefold() != "one"

    def is_joined(self, position: int) -> bool:
        """Tell whether a term follows another without a space, other than in a contraction."""
        if not 0 < position < len(self):
            return False
        before, own = self.spans[position - 1 : position + 1]
        return before != own and " " not in self.text[before[1] : own[0]]

    def merge_amounts(self, keys: Mapping[Amount, str], found: Sequence[Amount]) -> None:
        """Replace the terms that make up each amount by one term with the amount's key."""
        first_at = {start: at for at, (start, _) in enumerate(self.spans)}
        last_at = {end: at for at, (_, end) in enumerate(self.spans)}
        for amount in reversed(found):  # From the end, so that the positions stay right.
            span = amount.start, amount.start + len(amount.text)
            if span[0] in first_at and span[1] in last_at:
                covered = slice(first_at[span[0]], last_at[span[1]] + 1)
                self.keys[covered], self.spans[covered] = [keys[amount]], [span]

    def _is_part(self, position: int) -> bool:
        """Tell whether a term is part of a longer name, as `core` is in `payments-core`."""
        return self.is_joined(position) or self.is_joined(position + 1)

    def _opens_sentence(self, position: int) -> bool:
        gap = self.text[self.spans[position - 1][1] : self.spans[position][0]]
        return position == 0 or any(mark in gap for mark in ".!?:")


def split_terms(pair: Pair, is_english: bool) -> tuple[Terms, Terms]:
    """Return the terms of both texts. Equal amounts get the same key."""
    sides = Terms(pair[0], is_english), Terms(pair[1], is_english)
    if all(may_hold_an_amount(side.keys) for side in sides):
        found = [amounts(side.text) for side in sides]
        every = list(chain(*found))
        equal = _equal if is_english else _retyped
        keys = {
            amount: f"#{next(at for at, other in enumerate(every) if equal(amount, other))}"
            for amount in every
        }
        for side, own in zip(sides, found, strict=True):
            side.merge_amounts(keys, own)
    return sides


def _equal(amount: Amount, other: Amount) -> bool:
    """Tell whether two amounts are the same, as `2 kg` and `two kilograms` are.

    If both have the same form, their digits must agree. Otherwise two long ids that round to one
    float would be equal, as would the versions 1.1 and 1.10, and the dates 1/2 and 2/4.
    """
    if amount.text == other.text:
        return True
    has_same_form = _DIGITS.sub("0", amount.text) == _DIGITS.sub("0", other.text)
    return not has_same_form and amount.equals(other)


def _retyped(amount: Amount, other: Amount) -> bool:
    """Tell whether two amounts differ only in spaces, or in capitals that change no unit."""
    first, second = (each.text.replace(" ", "").casefold() for each in (amount, other))
    return first == second and _equal(amount, other)


@word_cache
def _plain_keys(written: str) -> tuple[str, ...]:
    return (written if _CASED_CODE.fullmatch(written) else written.casefold(),)


@word_cache
def _english_keys(written: str) -> tuple[str, ...]:
    """Return the key of a word, or the keys of the words that a contraction stands for."""
    (key,) = _plain_keys(written)
    if key == "&":
        return ("and",)
    if key != "cannot" and not ("'" in key and len(key) > 1):
        return (key,)
    words = split_words(key.replace(" ", ""))
    if key.endswith("'s"):
        return (*words, "is" if words[0] in STOP_WORDS else "s")
    return words
