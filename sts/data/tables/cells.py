"""Defines the raw table that every format is read into, and tests for the kinds of cell."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeAlias

from sts.errors import DataError

Cell: TypeAlias = Any
"""A cell is text, or a number, date, truth value, list or None from a format that has types."""
Record: TypeAlias = tuple[int, list[Cell]]
"""A record is the line on which a row starts, counted from 1, and the row's cells."""

HEAD_ROWS = 1000
"""A file's layout is worked out from this many rows."""
HEAD_CHARACTERS = 1 << 20
"""Fewer rows are looked at where they hold more characters than this."""
LONGEST_ROW = 1 << 24
"""Reading stops at a row or cell of this many characters, which keeps memory bounded."""
TRUTHS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
"""These words are read as numbers."""

_NUMBER = re.compile(r"[+\-−]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?\s*%?")
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，＋－％", "0123456789.,+-%")


class Absent(Enum):
    """Marks a key that one JSON object lacks and others have, so that output can lack it too."""

    KEY = "key"


class Formula(str):
    """Holds the source of a formula whose value the workbook does not store."""


@dataclass(frozen=True)
class RawTable:
    """Gives a file's rows of cells as often as needed. `Table` finds the header and texts in it."""

    format: str
    records: Callable[[], Iterator[Record]]
    names: tuple[str, ...] | None = None
    """These are the columns' names, if the format stores them. Otherwise a row may be a header."""
    delimiter: str | None = None
    from_spreadsheet: bool = False
    """A spreadsheet program seems to have saved it, and needs a byte-order mark to open UTF-8."""
    arrow_types: tuple[Any, ...] = ()


def row_too_long(name: str, line: int, doubt: str = "") -> DataError:
    """Return the error for a row that reaches `LONGEST_ROW`."""
    return DataError(
        f"{name}, line {line}: this row is too long to read, with over {LONGEST_ROW - 1:,} "
        f"characters. Shorten or remove it{doubt}."
    )


def list_lines(lines: Sequence[int], count: int) -> str:
    """Return a phrase such as `lines 3, 5 and 8 more`, given the first of `count` lines."""
    more = f" and {count - len(lines):,} more" if count > len(lines) else ""
    return f"line{'s' if count > 1 else ''} {', '.join(map(str, lines))}{more}"


def as_text(cell: Cell) -> str:
    """Return a cell as it is spelt in a text file."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is Absent.KEY or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell)


def is_blank(cell: Cell) -> bool:
    """Return whether a cell holds nothing but white space."""
    return not as_text(cell).strip()


def is_number(text: str) -> bool:
    """Return whether a cell is spelt as a number, with either decimal mark."""
    return _NUMBER.fullmatch(narrow(text).strip()) is not None


def is_missing(text: str) -> bool:
    """Return whether a cell is blank, or says in a usual way that it has no value."""
    return text.strip().casefold() in _MISSING


def is_score(text: str) -> bool:
    """Return whether a cell looks like a label: a number, yes or no."""
    # A lone y or n is valid in a column of labels, but is too often a column's name to count here.
    return is_number(text) or text.strip().casefold() in ("yes", "no", "true", "false")


def narrow(text: str) -> str:
    """Return a text with ASCII for the full-width digits and signs of East Asian keyboards."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)
