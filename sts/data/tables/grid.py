"""What every format is read into: rows of cells that can be gone through again and again."""

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeAlias

Cell: TypeAlias = Any
"""Text, or a number, date, truth value, list or None from a format that has types."""
Record: TypeAlias = tuple[int, list[Cell]]
"""The 1-based line on which a row starts, and its cells."""

HEAD_ROWS = 1000
"""How many rows are looked at to work out a file's layout."""

_NUMBER = re.compile(r"[+\-−]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?\s*%?")
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，＋－％", "0123456789.,+-%")


class Absent(Enum):
    KEY = "a key that one JSON object lacks and others have"


@dataclass(frozen=True)
class Grid:
    format: str
    records: Callable[[], Iterator[Record]]
    names: tuple[str, ...] | None = None
    """The columns, in a format that settles them. Otherwise a header is looked for in the rows."""
    delimiter: str | None = None
    from_spreadsheet: bool = False
    """Marks of a spreadsheet program, which needs a byte-order mark to open UTF-8 rightly."""
    arrow_types: tuple[Any, ...] = ()


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell is Absent.KEY or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell)


def is_blank(cell: Cell) -> bool:
    return not as_text(cell).strip()


def is_number(text: str) -> bool:
    """Whether it is spelt as one, with either decimal mark."""
    return _NUMBER.fullmatch(narrow(text).strip()) is not None


def is_missing(text: str) -> bool:
    """Return whether a cell is blank, or says in a usual way that it has no value."""
    return text.strip().casefold() in _MISSING


def is_score(text: str) -> bool:
    """Return whether a cell looks like a label: a number, yes or no."""
    # A lone y or n is read as a score, but is too often a name to be the sign of one.
    return is_number(text) or text.strip().casefold() in ("yes", "no", "true", "false")


def narrow(text: str) -> str:
    """With ASCII for the full-width digits and signs of East Asian keyboards."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)
