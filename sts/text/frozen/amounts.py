"""This module reads amounts in full: with their signs, fractions, units and currencies.

`quantities` reads less, and stays as it is because released features depend on it.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sts.cache import bounded_cache
from sts.text.frozen.quantities import MULTIPLIERS, SPELLED_OUT, number_word_value, read_number
from sts.text.frozen.units import NUMBER, Unit, is_money, units_spelled
from sts.text.frozen.words import STOP_WORDS

NUMBER_WORDS = frozenset(
    {*SPELLED_OUT.values(), *MULTIPLIERS, "half", "third", "quarter", "fifth", "tenth"}
)
_DENOMINATORS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5}
_DENOMINATORS |= {"sixth": 6, "eighth": 8, "tenth": 10}
_NUMERAL = (
    r"[0-9]{1,3}(?:,[0-9]{3}){1,9}(?:\.[0-9]+)?"
    r"|(?<![0-9],)[0-9]{1,9},[0-9]{1,2}(?!,?[0-9])"
    r"|(?:[0-9]{1,30}(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)(?:[eE][-+]?[0-9]{1,2}(?!\w))?"
)
# The first choice is a version, date or address, which is no amount.
_TOKEN = re.compile(rf"[0-9]+(?:[./][0-9]+){{2,}}|({_NUMERAL})|[^\W\d_]+|[^\s-]")
_DECIMAL_COMMA = re.compile(r",(?=[0-9]{1,2}$)")
_SIGN = re.compile(r"(?i)(?:(?<![^\s(\[=:<>~])[-+±]|\b(?:minus|negative) )$")
_BELOW_ZERO = re.compile(r"(?i) below (?:zero|freezing)\b")
_VERSION = re.compile(r"[0-9]+\.[1-9]0")
_PLAIN = frozenset({NUMBER})
_LONGEST_UNIT = 4  # In tokens.
_MOST_AMOUNTS = 50  # This bounds the work of comparing all with all.
_ROUNDING_OF_FRACTIONS = 0.011
_ROUNDING_IN_CONVERSIONS = 0.025  # Just enough for 1024 to be a thousand.


class Amount(NamedTuple):
    """An amount has a place in its text, a value, and the units that it may be in.

    `numerals` are the numbers that it was written with, in rising order: 3 and 4 for `3/4`.
    """

    text: str
    start: int
    value: float
    units: frozenset[Unit]
    numerals: tuple[float, ...]

    def equals(self, other: "Amount") -> bool:
        """Tell whether the two are the same, in any reading of their units."""
        # A third is 33%.
        is_rounded = _recurs(self.value) != _recurs(other.value)
        tolerance = _ROUNDING_OF_FRACTIONS if is_rounded else 1e-12
        if self.units == other.units:
            return math.isclose(self.value, other.value, rel_tol=tolerance)
        return any(
            _converts(self.value, mine, other.value, theirs, tolerance)
            for mine in self.units
            for theirs in other.units
            if mine.dimension == theirs.dimension
        )

    def contradicts(self, other: "Amount") -> str | None:
        """Return what tells two unequal amounts apart, if they have the same numerals."""
        if self.numerals != other.numerals:
            return None
        if self.value * other.value < 0:
            return "signs"
        if self.units == other.units:
            return "numbers"
        units = (self.units | other.units) - _PLAIN
        if all(unit.dimension in ("", "version") and unit.size >= 1 for unit in units):
            return "numbers"
        if _PLAIN in (self.units, other.units):  # The unit may be understood.
            return None
        return "currencies" if is_money(self.units) and is_money(other.units) else "units"


def _recurs(value: float) -> bool:
    return 0.01 < value < 10 and abs(round(value, 9) - value) > 1e-12


def _converts(value: float, unit: Unit, other_value: float, other: Unit, tolerance: float) -> bool:
    if unit.offset != other.offset:
        apart = value * unit.size + unit.offset - other_value * other.size - other.offset
        return abs(apart) < 0.5
    ratio = max(unit.size, other.size) / min(unit.size, other.size)
    is_exact = math.isclose(ratio, round(ratio)) and (unit.dimension != "data" or ratio < 1e3)
    tolerance = tolerance if is_exact else _ROUNDING_IN_CONVERSIONS
    return math.isclose(value * unit.size, other_value * other.size, rel_tol=tolerance)


def may_hold_an_amount(words: Sequence[str]) -> bool:
    """Tell quickly whether a text with these lower-cased words needs reading."""
    return not ("".join(words).isalpha() and NUMBER_WORDS.isdisjoint(words))


@bounded_cache(5_000)
def amounts(text: str) -> tuple[Amount, ...]:
    """Return the first amounts of a normalised text, in order."""
    return tuple(islice(_Reader(text).amounts(), _MOST_AMOUNTS))


class _Reader:
    """Walks over a text's tokens. A method takes a position, and gives the one after its find."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(_TOKEN.finditer(text))
        self.words = [token[0].lower() for token in self.tokens] + [""] * _LONGEST_UNIT

    def amounts(self) -> Iterator[Amount]:
        end = 0
        for at, token in enumerate(self.tokens):
            if at >= end and (token[1] or self.words[at] in NUMBER_WORDS):
                amount, end = self._amount(at, free_from=end)
                if amount:
                    yield amount

    def _amount(self, at: int, free_from: int) -> tuple[Amount | None, int]:
        in_digits = bool(self.tokens[at][1])
        value, numerals, end = self._in_digits(at) if in_digits else self._in_words(at)
        if value is None:
            return None, end
        money, first = self._currency_before(at, free_from)
        takes_article = self.words[at] in MULTIPLIERS or self.words[at] in _DENOMINATORS
        if takes_article and at > free_from and self.words[at - 1] == "a":
            first = at - 1
        start = self.tokens[first].start()
        if self.text[start - 1 : start].isalnum() or self.words[end] in ("st", "nd", "rd", "th"):
            return None, end  # It is part of a code, or a rank.
        units, after = self._unit(end)
        if scale := max((unit.size for unit in units if not unit.dimension), default=0) // 1:
            further, beyond = self._unit(after)
            if money or is_money(further):  # $5m, 5k euros
                value, units, end, after = value * scale, further, after, beyond
        if money:  # Only a currency may follow another: $5 CAD.
            units, after = (money & units, after) if money & units else (money, end)
        if not units and self._is_version(at):
            units = frozenset({Unit("version")})
        stop = self.tokens[after - 1].end()
        if sign := _SIGN.search(self.text, max(0, start - len("negative ")), start):
            start = sign.start()
        if below := _BELOW_ZERO.match(self.text, stop):
            stop = below.end()
        is_negative = "-" in self.text[start : self.tokens[at].start()]
        if is_negative or below or (sign and sign[0][0].isalpha()):
            value = -value
        after += 2 * bool(below)
        return Amount(self.text[start:stop], start, value, units or _PLAIN, numerals), after

    def _numeral(self, at: int) -> float | None:
        is_numeral = at < len(self.tokens) and self.tokens[at][1]
        return (
            float(_DECIMAL_COMMA.sub(".", self.words[at]).replace(",", "")) if is_numeral else None
        )

    def _fraction(self, at: int) -> tuple[float, float] | None:
        if self.words[at + 1] not in ("/", "⁄"):
            return None
        above, below = self._numeral(at), self._numeral(at + 2)
        return (above, below) if above and below else None

    def _in_digits(self, at: int) -> tuple[float | None, tuple[float, ...], int]:
        value, end = self._numeral(at), at + 1
        if value is None or (self.words[at][0] == "0" and self.words[at][1:2].isdigit()):
            return None, (), end  # 007 is not 7.
        numerals: tuple[float, ...] = (value,)
        if parts := self._fraction(at):
            value, numerals, end = parts[0] / parts[1], tuple(sorted(parts)), at + 3
        elif (parts := self._fraction(end)) and parts[0] < parts[1]:
            value, numerals, end = value + parts[0] / parts[1], (value, *parts), end + 3
        while self.words[end] in MULTIPLIERS and value < 1e30:
            value, end = value * MULTIPLIERS[self.words[end]], end + 1
        return value, numerals, end

    def _in_words(self, at: int) -> tuple[float | None, tuple[float, ...], int]:
        words = self.words
        value: float | None
        if words[at] in _DENOMINATORS:
            if words[at] != "half" and words[at - 1] != "a":
                return None, (), at + 1
            value, end = 1 / _DENOMINATORS[words[at]], at + 1
        else:
            value, end = read_number(words, at)
            if value is None or (end > at + 1 and words[end - 1] not in NUMBER_WORDS):
                return None, (), max(end, at + 1)
            if parts := _DENOMINATORS.get(words[end].removesuffix("s")):
                value, end = value / parts, end + 1
            elif words[end] == "point" and words[end + 1] in SPELLED_OUT.values():
                digits, end = "", end + 1
                while words[end] in SPELLED_OUT.values():
                    digits, end = f"{digits}{number_word_value(words[end]):.0f}", end + 1
                value += float(f".{digits}")
        article = value < 1 and words[end] in ("a", "an")  # half a million, half an hour
        numerals = (value,)
        if words[end + article] in MULTIPLIERS:
            value, end = value * MULTIPLIERS[words[end + article]], end + article + 1
        elif article and self._unit(end + 1)[0]:
            end += 1
        return value, numerals, end

    def _unit(self, at: int) -> tuple[frozenset[Unit], int]:
        for end in range(min(at + _LONGEST_UNIT, len(self.tokens)), at, -1):
            written = self.text[self.tokens[at].start() : self.tokens[end - 1].end()]
            units = units_spelled(written.replace(" ", "").replace("-", ""))
            # Two short words are no unit, though their letters may spell one.
            if units and (" " not in written or len(written) > 4 or written[0] == "°"):
                return units, end
        return frozenset(), at

    def _currency_before(self, at: int, free_from: int) -> tuple[frozenset[Unit], int]:
        for first in range(max(free_from, at - 2), at):
            written = self.text[self.tokens[first].start() : self.tokens[at - 1].end()]
            if not written.islower() and is_money(units := units_spelled(written)):
                return units, first
        return frozenset(), at

    def _is_version(self, at: int) -> bool:
        """Tell `Python 3.10`, which is not 3.1, from a number with a needless zero."""
        if not at or not _VERSION.fullmatch(self.words[at]):
            return False
        name = self.words[at - 1]
        return name == "version" or (self.tokens[at - 1][0] != name and name not in STOP_WORDS)
