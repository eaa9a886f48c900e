"""Finds the columns that hold the texts and the scores."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from sts.data.tables.grid import is_missing, is_score
from sts.data.tables.headers import SCORE_WORDS, TEXT_WORDS, is_id_name, name_words
from sts.data.tables.layout import Column, option
from sts.errors import DataError

_SIDES = {"1": 0, "a": 0, "2": 1, "b": 1}


@dataclass(frozen=True)
class Profile:
    """A column's name, if it has one, and the cells that it fills in the first rows."""

    position: int
    name: str
    values: Sequence[str]

    def __str__(self) -> str:
        return repr(self.name) if self.name else f"column {self.position + 1}"

    @property
    def is_numeric(self) -> bool:
        stated = [value for value in self.values if not is_missing(value)]
        return sum(map(is_score, stated)) * 2 > len(stated)

    @property
    def is_wordy(self) -> bool:
        with_letters = sum(any(map(str.isalpha, value)) for value in self.values)
        return with_letters * 2 > len(self.values) and not self.is_numeric

    @property
    def is_prose(self) -> bool:
        return self.is_wordy and fmean(len(value.split()) for value in self.values) >= 2.5

    @property
    def is_id(self) -> bool:
        return is_id_name(self.name) and not self.is_prose

    @property
    def looks_like_ids(self) -> bool:
        """Distinct whole numbers that count up, or are too large for scores."""
        if len(self.values) < 2 or not all(value.isdecimal() for value in self.values):
            return False
        numbers = [float(value) for value in self.values]
        rising = len(numbers) > 2 and all(one < other for one, other in pairwise(numbers))
        return rising or min(numbers) > 100

    def is_named_for(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(name_words(self.name))


def named_column(columns: Sequence[Profile], wanted: Column, file: str) -> Profile:
    """By its exact name, else by its name in any case and spacing, else by its position."""
    tests: list[Callable[[Profile], bool]] = [
        lambda column: column.name == wanted,
        lambda column: isinstance(wanted, str) and _plain(column.name) == _plain(wanted) != "",
        lambda column: str(column.position + 1) == str(wanted).strip(),
    ]
    for test in tests:
        found = list(filter(test, columns))
        if len(found) > 1:
            raise DataError(f"{file} has several columns {wanted!r}. Give a position instead.")
        if found:
            return found[0]
    raise DataError(f"{file} has no column {wanted!r}. Its columns are: {_choices(columns)}.")


def find_texts(free: Sequence[Profile], count: int, file: str) -> list[Profile]:
    """The first rule that singles out `count` columns decides."""
    usable = [column for column in free if (column.name or column.values) and not column.is_id]
    unscored = [c for c in usable if not c.is_named_for(SCORE_WORDS) or c.is_prose]
    rules = (
        _numbered_pair(unscored) if count == 2 else _called_text(unscored),
        [column for column in unscored if column.is_wordy],
        [c for c in unscored if c.is_prose or (c.is_named_for(TEXT_WORDS) and not c.is_numeric)],
        [column for column in unscored if column.is_prose],
        [column for column in unscored if column.is_named_for(TEXT_WORDS)],
        unscored if len(usable) == len(unscored) and not any(c.is_prose for c in usable) else [],
    )
    crowded = sum(column.is_prose for column in unscored) > count
    for found in rules[:1] if crowded else rules:
        if len(found) == count:
            return found
    wanted = "the column of text" if count == 1 else "two columns of text"
    raise DataError(
        f"Cannot find {wanted} in {file}, among: {_choices(free)}. Choose with {option('columns')}"
        + (f", or set {option('delimiter')}." if len(free) < count else ".")
    )


def find_label(free: Sequence[Profile], file: str) -> Profile | None:
    usable = [column for column in free if not column.is_id]
    named = [column for column in usable if column.is_named_for(SCORE_WORDS)]
    found = (
        [column for column in named if column.is_numeric]
        or named
        or [column for column in usable if column.is_numeric and not column.looks_like_ids]
    )
    if len(found) > 1:
        raise DataError(
            f"The scores in {file} may be any of: {_choices(found)}. Choose with {option('label')}."
        )
    return found[0] if found else None


def _numbered_pair(columns: Sequence[Profile]) -> list[Profile]:
    """Such as `sentence1` and `sentence2`, or `#1 String` and `#2 String`."""
    by_stem: dict[tuple[str, ...], list[tuple[int, Profile]]] = defaultdict(list)
    for column in columns:
        words = name_words(column.name)
        sides = [_SIDES[word] for word in words if word in _SIDES]
        is_text = column.is_prose or column.is_named_for(TEXT_WORDS) or words in (["a"], ["b"])
        if len(sides) == 1 and is_text:
            by_stem[tuple(word for word in words if word not in _SIDES)].append((sides[0], column))
    pairs = [dict(found) for found in by_stem.values() if len(found) == len(dict(found)) == 2]
    return [pairs[0][0], pairs[0][1]] if len(pairs) == 1 else []


def _called_text(columns: Sequence[Profile]) -> list[Profile]:
    return [column for column in columns if _plain(column.name) in ("text", "sentence")]


def _plain(name: str) -> str:
    return "".join(name_words(name))


def _choices(columns: Sequence[Profile]) -> str:
    return ", ".join(
        f"{column.position + 1} {column.name!r}"
        if column.name or not column.values
        else f"{column.position + 1} (such as {column.values[0][:30]!r})"
        for column in columns
    )
