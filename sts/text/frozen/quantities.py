"""This module reads the numbers in a text, in digits or spelled out, with their units."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from sts.text.frozen.words import alphanumeric_runs


def _counting(words: str, start: int, step: int = 1) -> dict[str, float]:
    return {word: start + step * position for position, word in enumerate(words.split())}


_CARDINALS = _counting(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
    start=0,
) | _counting("twenty thirty forty fifty sixty seventy eighty ninety", start=20, step=10)
ORDINALS = _counting(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    start=1,
)
SPELLED_OUT = {int(value): word for word, value in _CARDINALS.items()}
_OTHERS = {"dozens": 36, "hundreds": 300, "thousands": 3e3, "millions": 3e6, "billions": 3e9}
_OTHERS |= {"half": 0.5, "twice": 2, "double": 2, "doubled": 2, "triple": 3, "tripled": 3}
MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
MULTIPLIERS |= {"trillion": 1e12, "mln": 1e6, "bn": 1e9}

_DAY = 86_400
# For each dimension, the spellings of each unit and its size in the dimension's base unit.
_UNIT_SIZES: dict[str, dict[str, float]] = {
    "time": {"second sec": 1, "minute min": 60, "hour hr": 3600, "day": _DAY, "week": 7 * _DAY},
    "calendar": {"month": 1, "year yr": 12, "decade": 120, "century centuries": 1200},
    "length": {
        "millimetre millimeter mm": 0.001,
        "centimetre centimeter cm": 0.01,
        "metre meter": 1,
        "kilometre kilometer km": 1000,
        "inch inches": 0.0254,
        "foot feet ft": 0.3048,
        "yard": 0.9144,
        "mile": 1609.344,
    },
    "mass": {
        "milligram mg": 0.001,
        "gram g": 1,
        "kilogram kilo kg": 1000,
        "tonne ton": 1e6,
        "ounce oz": 28.3495,
        "lb": 453.592,
    },
    "volume": {"millilitre milliliter ml": 0.001, "litre liter": 1, "gallon": 3.78541},
    "share": {"percent pct %": 1},
}
_UNITS = {
    spelling + plural: (dimension, size)
    for dimension, units in _UNIT_SIZES.items()
    for spellings, size in units.items()
    for spelling in spellings.split()
    for plural in ("", "s")
}
_TOKEN = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?|[^\W\d_]+|[^\s-]")
_OPENING_WORDS = frozenset({*_CARDINALS, *ORDINALS, *_OTHERS, *MULTIPLIERS, "a", "an"})
_TELLING_WORDS = (_OPENING_WORDS | _UNITS.keys()) - {"a", "an"}
_LONGEST_NUMERAL = 30
_ROUNDING_IN_CONVERSIONS = 0.03


class Quantity(NamedTuple):
    """A quantity is a number as written, its value, and its unit's dimension and size."""

    text: str
    value: float
    dimension: str = ""
    unit_size: float = 1.0

    def closeness(self, other: "Quantity") -> float:
        """Return 1 for the same amount, and otherwise the smaller over the larger."""
        mine, theirs = self.value, other.value
        if self.dimension and other.dimension:
            if self.dimension != other.dimension:
                return 0.0
            mine, theirs = mine * self.unit_size, theirs * other.unit_size
        tolerance = _ROUNDING_IN_CONVERSIONS if self.unit_size != other.unit_size else 1e-12
        if math.isclose(mine, theirs, rel_tol=tolerance):
            return 1.0
        return min(mine, theirs) / max(mine, theirs)


def number_word_value(word: str) -> float | None:
    """Return the value of one lower-cased word, such as `three` or `1,500`, if it has one."""
    if word[:1].isascii() and word[:1].isdigit() and _TOKEN.fullmatch(word):
        return float(word.replace(",", "")[:_LONGEST_NUMERAL])
    return _CARDINALS.get(word, ORDINALS.get(word))


def find_quantities(text: str) -> Iterator[Quantity]:
    """Yield the quantities of a normalised text, in order."""
    if not _may_hold_a_quantity(text):
        return
    tokens = list(_TOKEN.finditer(text))
    words = [token[0].casefold() for token in tokens]
    openings = [i for i, word in enumerate(words) if word in _OPENING_WORDS or word[0].isdigit()]
    words += ["", "", ""]
    end = 0
    for position in openings:
        if position < end:
            continue
        value, end = read_number(words, position)
        if value is None:
            continue
        unit: tuple[str, float] = ("", 1.0)
        filler = 1 if words[end] in ("a", "an") and value < 1 else 0  # half an hour
        if words[end + filler] in _UNITS:
            unit, end = _UNITS[words[end + filler]], end + filler + 1
        elif words[end : end + 2] == ["per", "cent"]:
            unit, end = _UNITS["%"], end + 2
        yield Quantity(text[tokens[position].start() : tokens[end - 1].end()], value, *unit)


def _may_hold_a_quantity(text: str) -> bool:
    """Tell quickly whether a text needs reading, which most do not."""
    if not text.isascii() or "%" in text:
        return True
    runs = alphanumeric_runs(text)
    return not ("".join(runs).isalpha() and _TELLING_WORDS.isdisjoint(runs))


def read_number(words: list[str], start: int) -> tuple[float | None, int]:
    """Return the number that starts at this word, if one does, and the position after it."""
    word, following = words[start], words[start + 1]
    if word in ("a", "an") and following in _UNITS and following != "second":
        # In "twice a day" the article means "per".
        return (None, start) if words[start - 1] in ("once", "twice", "times") else (1, start + 1)
    if word in _OTHERS:
        return _OTHERS[word], start + 1
    group = 1.0 if word in MULTIPLIERS else number_word_value(word)
    if group is None:
        return None, start
    total, end = 0.0, start + (word not in MULTIPLIERS)
    while word not in ORDINALS and end - start < _LONGEST_NUMERAL:
        joined = words[end] == "and" and words[end - 1] in MULTIPLIERS
        word = words[end + joined]
        small = _CARDINALS.get(word, ORDINALS.get(word))
        if word in MULTIPLIERS and not joined:
            group *= MULTIPLIERS[word]
            if MULTIPLIERS[word] >= 1e3:
                total, group = total + group, 0.0
        elif small and words[end - 1].isalpha() and _has_room(group, small, total):
            group += small
        else:
            break
        end += 1 + joined
    if words[end : end + 3] == ["and", "a", "half"]:
        return total + group + 0.5, end + 3
    return total + group, end


def _has_room(group: float, addition: float, total: float) -> bool:
    """Tell whether a word goes on with a number (twenty five) or starts another (two five)."""
    if group % 100 == 0:
        return bool(group or total)
    return group % 100 >= 20 and group % 10 == 0 and addition < 10
