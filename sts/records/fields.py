"""Compares the values of one field as what they are: dates, amounts, codes or words."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import regex
from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import cpdist

from sts.arrays import Floats, Ints
from sts.retrieval.neighbours import row_products
from sts.retrieval.trigrams import plain_codes
from sts.text.standard import standard_name
from sts.verdict.placeholders import is_placeholder

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = re.compile(
    rf"(?<![a-z])({_MONTHS.replace(' ', '|')})(r?uary|ch|il|[eyt]|ust|t?ember|ober)?(?![a-z])"
)
_DATE = re.compile(r"(\d{4})[-/. ]?(\d\d?)[-/. ]?(\d\d?)|(\d\d?)[-/. ]+(\d\d?)[-/., ]+(\d{4})")
_AMOUNT = re.compile(r"[^\w\s-]?\s*(-?\d{1,3}(?:,\d{3})+|-?\d+)(?:\.(\d+)|,(\d\d?))?\s*[^\w\s]?")
_NUMBER = re.compile(r"\d+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_SIGNS = regex.compile(r"[^\p{L}\p{M}\p{N}]+")

# In a short list, any value would seem common. So its rarity counts this many more rows.
UNSEEN_ROWS = 50
# Words that follow each other are not independent evidence.
_FURTHER_WORDS = 0.5
# One typo, or two, is likelier than another value only from these lengths on.
_DIGITS_FOR_TYPOS, _LETTERS_FOR_TYPOS = (4, 8), (3, 10)
# These are similarities: of a code after one edit, of two ways to write one, and of Rob and Robert.
_AFTER_AN_EDIT, _NEARLY_EQUAL, _CUT_SHORT = 0.65, 0.9, 0.65
_SAME_YEAR, _UNRELATED = 0.3, 0.2
_LOCAL_DIGITS = 7
# Amounts that differ by this share of the larger have nothing in common.
_LARGEST_GAP = 0.25
_MOST_NUMBERS = 50
_MOST_LABELS = 0.2  # For each value.


class Field(ABC):
    """Holds one field's value in each record, in a standard spelling.

    Args:
        name: The column's name.
        cells: Each record's text in it.

    Attributes:
        values: The distinct values. The first is the blank.
        numbers: For each record, the position of its value in `values`.
    """

    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name, known = name, {"": 0}
        spelt = {
            own: "" if is_placeholder(own) else self.spell(own) for own in dict.fromkeys(cells)
        }
        self.numbers = np.array([known.setdefault(spelt[own], len(known)) for own in cells], int)
        self.values = np.array(list(known), object)

    @abstractmethod
    def spell(self, cell: str) -> str:
        """Return a cell in the spelling in which it is compared."""

    @abstractmethod
    def similarity(self, firsts: Ints, seconds: Ints) -> Floats:
        """Return how alike the values with these numbers are, from 0 to 1."""

    @cached_property
    def rarity(self) -> Floats:
        """Return for each value how unlikely another record is to share it by chance, in nats."""
        counts = np.bincount(self.numbers, minlength=len(self.values)).tolist()
        words, frequency = [dict.fromkeys(value.split()) for value in self.values], Counter[str]()
        for own, count in zip(words, counts, strict=True):
            frequency.update(dict.fromkeys(own, count))
        rows = sum(counts[1:]) + UNSEEN_ROWS
        nats = {word: float(np.log(rows / count)) for word, count in frequency.items()}
        each = ([nats[word] for word in own] or [0.0] for own in words)
        return np.array([max(own) + _FURTHER_WORDS * (sum(own) - max(own)) for own in each])

    @property
    def typical_rarity(self) -> float:
        """Return the mean rarity of the records' values."""
        return float(self.rarity[self.numbers].sum() / max(1, np.count_nonzero(self.numbers)))


class Code(Field):
    """Compares digits, such as those of a phone number or a postcode, and allows for a typo."""

    def spell(self, cell: str) -> str:
        words = plain_words(cell.removesuffix(".0")).split()
        return "".join([word for word in words if not word.isalpha()] or words)

    def essence(self, value: str) -> str:
        """Return what two ways to write one value share. A phone number may lack its prefix."""
        return value[-_LOCAL_DIGITS:].lstrip("0") if value.isdecimal() else value

    def similarity(self, firsts: Ints, seconds: Ints) -> Floats:
        edits, _, longer = _edits(self.values[firsts], self.values[seconds])
        is_typo = edits <= _typos_allowed(longer, _DIGITS_FOR_TYPOS)
        is_alike = self._essences[firsts] == self._essences[seconds]
        return np.maximum(is_typo * _AFTER_AN_EDIT**edits, is_alike * _NEARLY_EQUAL)

    @cached_property
    def _essences(self) -> Any:
        return np.array(list(map(self.essence, self.values)), object)


class Date(Code):
    """Compares dates in any usual format as codes, and allows for day and month being swapped."""

    def spell(self, cell: str) -> str:
        return _date(cell) or super().spell(cell)

    def essence(self, value: str) -> str:
        return " ".join([value[:4], *sorted([value[4:6], value[6:]])])

    def similarity(self, firsts: Ints, seconds: Ints) -> Floats:
        shares_year = self._years[firsts] == self._years[seconds]
        return np.maximum(super().similarity(firsts, seconds), shares_year * _SAME_YEAR)

    @cached_property
    def _years(self) -> Any:
        return self.values.astype("U4")


class Amount(Field):
    """Compares prices and measures by how close they are, and by how few others lie between."""

    def spell(self, cell: str) -> str:
        return _amount(cell) or plain_words(cell)

    def similarity(self, firsts: Ints, seconds: Ints) -> Floats:
        amounts, ranks = self._amounts, np.argsort(np.argsort(self._amounts))
        mine, theirs = amounts[firsts], amounts[seconds]
        gaps = abs(mine - theirs) / np.maximum(abs(mine), abs(theirs)).clip(1e-9) / _LARGEST_GAP
        between = np.log1p(abs(ranks[firsts] - ranks[seconds])) / np.log(len(amounts) + UNSEEN_ROWS)
        return np.where(firsts == seconds, 1, np.nan_to_num(1 - np.maximum(gaps, between)).clip(0))

    @cached_property
    def _amounts(self) -> Floats:
        return np.array([float(_amount(value) or "nan") for value in self.values])


class Words(Field):
    """Compares names, addresses and titles by their rare trigrams, their typos and their numbers.

    Attributes:
        vectors: The trigrams of each value, with a length of 1.
    """

    vectors: Any

    def spell(self, cell: str) -> str:
        return plain_words(standard_name(cell).text)

    def similarity(self, firsts: Ints, seconds: Ints) -> Floats:
        shared = row_products(self.vectors[firsts], self.vectors[seconds])
        spellings = self._unspaced[firsts], self._unspaced[seconds]
        edits, shorter, longer = _edits(*spellings)
        start = cpdist(*spellings, scorer=Prefix.similarity)
        # A slip seldom changes the first letter, where Zarn and Barn differ.
        is_typo = (edits <= _typos_allowed(longer, _LETTERS_FOR_TYPOS)) & (start > 0)
        is_cut_short = start == shorter
        alike = np.max([shared, is_typo * (1 - edits / longer), is_cut_short * _CUT_SHORT], axis=0)
        # Ward 9 is spelt much as Ward 11 is. Numbers that all conflict halve the similarity.
        mine, theirs = self._numbers[firsts], self._numbers[seconds]
        asked = mine.astype(bool) & theirs.astype(bool) & (edits > 0) & (alike > _UNRELATED)
        alike[asked] *= [(1 + own) / 2 for own in map(_shared_numbers, mine[asked], theirs[asked])]
        return alike.clip(0, 1)

    @cached_property
    def _unspaced(self) -> Any:
        return np.array([value.replace(" ", "") for value in self.values], object)

    @cached_property
    def _numbers(self) -> Any:
        return np.array(
            [frozenset(_NUMBER.findall(value)[:_MOST_NUMBERS]) for value in self.values], object
        )


def read_field(name: str, cells: Sequence[str]) -> Field:
    """Return a field of the kind that most of its values are."""
    filled = [cell.strip() for cell in dict.fromkeys(cells) if not is_placeholder(cell)]

    def mostly(test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(cell)) for cell in filled) > len(filled)

    if mostly(_date):
        return Date(name, cells)
    if mostly(_amount) and any(float(_amount(cell) or 0) % 1 for cell in filled):
        return Amount(name, cells)
    # A code's only words are a few labels, such as "pages" or "ext".
    words = {word for cell in filled for word in cell.casefold().split() if word.isalpha()}
    has_names = len(words) > _MOST_LABELS * len(filled) + 1
    has_digits = mostly(lambda cell: sum(map(str.isdigit, cell)) >= sum(map(str.isalpha, cell)))
    return Code(name, cells) if has_digits and not has_names else Words(name, cells)


def plain_words(text: str) -> str:
    """Return a text's words in lower case, without accents and punctuation."""
    plain = plain_codes(text)
    if not plain.isascii():
        plain = _ACCENTS.sub("", unicodedata.normalize("NFD", plain.casefold()))
        plain = unicodedata.normalize("NFC", plain)
    return " ".join(_SIGNS.sub(" ", plain).split())


def _typos_allowed(lengths: Ints, least: tuple[int, int]) -> Ints:
    return np.searchsorted(least, lengths, side="right")


def _edits(firsts: Any, seconds: Any) -> tuple[Floats, Ints, Ints]:
    """Return the edits between texts, as far as they can be typos, and the two lengths in order."""
    edits = cpdist(firsts, seconds, scorer=OSA.distance, score_cutoff=len(_DIGITS_FOR_TYPOS))
    shorter, longer = np.sort(
        [np.fromiter(map(len, own), int) for own in (firsts, seconds)], axis=0
    )
    return edits.astype(float), shorter, longer


def _date(cell: str) -> str:
    """Return a date as eight digits, or nothing. Where the year is last, the day is taken first."""
    text = cell.strip().casefold()
    if month := _MONTH.search(text):
        numbers = sorted(_NUMBER.findall(text), key=len)
        if len(numbers) != 2 or len(text) > len("wednesday, 30th september 2020"):
            return ""
        text = f"{numbers[1]}-{_MONTHS.split().index(month[1]) + 1}-{numbers[0]}"
    if not (found := _DATE.fullmatch(re.sub(r"[ t]00:00(:00)?$", "", text))):
        return ""
    year, first, second = map(int, found.group(1, 2, 3) if found[1] else found.group(6, 5, 4))
    first, second = (first, second) if first <= 12 else (second, first)
    is_date = 1000 < year < 2200 and 0 < first <= 12 and 0 < second <= 31 and len(text) > 7
    return f"{year}{first:02}{second:02}" if is_date else ""


def _amount(cell: str) -> str:
    found = _AMOUNT.fullmatch(cell.strip())
    return str(float(f"{found[1].replace(',', '')}.{found[2] or found[3] or 0}")) if found else ""


def _shared_numbers(mine: frozenset[str], theirs: frozenset[str]) -> float:
    """Return the share of the shorter list of numbers that the other has, but for a typo."""
    fewer, more = sorted((mine - theirs, theirs - mine), key=lambda own: (len(own), sorted(own)))
    lacking = sum(not any(_is_same_number(own, other) for other in more) for own in fewer)
    return 1 - lacking / min(len(mine), len(theirs))


def _is_same_number(first: str, second: str) -> bool:
    """Tell whether two long numbers differ only by a typo, or one is a part of the other."""
    shorter, longer = sorted((first, second), key=len)
    is_part = len(shorter) >= _DIGITS_FOR_TYPOS[0] - 1 and shorter in longer
    return is_part or (len(shorter) >= _DIGITS_FOR_TYPOS[0] and OSA.distance(first, second) == 1)
