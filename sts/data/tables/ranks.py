"""Reads a column of numbers or dates, to rank them exactly or to tell how far apart they are."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import regex

from sts.arrays import Floats
from sts.data.tables.cells import TRUTHS, Cell, as_text, is_missing, narrow
from sts.errors import DataError

_NUMBERS = {
    mark: re.compile(
        rf"(?P<sign>[+\-−]?)(?=[{mark}]?\d)"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{2,3}})*[{group}'’\s]\d{{3}}|\d*)"
        rf"(?:[{mark}](?P<fraction>\d*))?(?:[eE](?P<power>[+-]?\d+))?\s*(?P<percent>%?)"
    )
    for mark, group in (".,", ",.")
}
_BELOW_MICROSECONDS = re.compile(r"[.,]\d{6}(\d+)")
_CURRENCY = regex.compile(r"\p{Currency_Symbol}")
_SECONDS_A_DAY = 86_400


def exact_ranks(
    cells: Sequence[Cell], place: Callable[[int], str], decimal: str | None = None
) -> Floats:
    """Return each cell's rank, from 0 for the lowest. Equal values share one, and a blank has NaN.

    Args:
        cells: Numbers or dates, as such or as text.
        place: Gives what a message calls the cell at a position.
        decimal: The decimal mark, if it is known.

    Raises:
        DataError: If a cell is not of the column's kind, or the order depends on the decimal mark.
    """
    return _column(cells, place, decimal, _ranks, "ranked")


def amounts(cells: Sequence[Cell], place: Callable[[int], str], decimal: str | None) -> Floats:
    """Return each cell's number, or its date in days, and NaN for a blank.

    The arguments are those of `exact_ranks`. Prices may have a currency's sign, if all have one.
    """
    signs = {sign: at for at, cell in enumerate(cells) for sign in _CURRENCY.findall(as_text(cell))}
    if len(signs) > 1:
        one, other = list(signs)[:2]
        raise DataError(f"{place(signs[other])}: a sum in {other} is not comparable with {one}.")
    plain = [_CURRENCY.sub("", cell) if isinstance(cell, str) else cell for cell in cells]
    return _column(plain, place, decimal, lambda values: list(map(_amount, values)), "measured")


def _column(
    cells: Sequence[Cell],
    place: Callable[[int], str],
    decimal: str | None,
    measure: Callable[[list[Any]], Sequence[float]],
    verb: str,
) -> Floats:
    """Return what `measure` makes of the filled cells, if either decimal mark gives the same."""
    filled = [at for at, cell in enumerate(cells) if not is_missing(as_text(cell))]
    marks = decimal or (".," if any(map(_has_mark, cells)) else ".")
    readings = [_read(cells, filled, mark) for mark in marks]
    whole = [values for values in readings if len(values) == len(filled)]
    if not whole:
        at = filled[max(map(len, readings))]
        raise DataError(
            f"{place(at)}: {as_text(cells[at]).strip()[:40]!r} cannot be {verb}. The column must "
            "hold only numbers with one decimal mark, or only dates such as 2024-12-31, all with a "
            "time zone or all without."
        )
    measures = list(map(measure, whole))
    if measures[0] != measures[-1]:
        at, one, other = next(
            each for each in zip(filled, *whole, strict=True) if each[1] != each[2]
        )
        raise DataError(
            f"{place(at)}: {cells[at].strip()!r} may be {one.normalize():f} or "
            f"{other.normalize():f}, and the result depends on it. Name the decimal mark with "
            "--decimal point or --decimal comma. In Python, convert the column to numbers."
        )
    column = np.full(len(cells), np.nan)
    column[filled] = measures[0]
    return column


def _amount(value: Decimal | tuple[datetime, str]) -> float:
    if isinstance(value, Decimal):
        return float(value)
    return value[0].replace(tzinfo=value[0].tzinfo or UTC).timestamp() / _SECONDS_A_DAY


def _has_mark(cell: Cell) -> bool:
    return isinstance(cell, str) and not set(cell).isdisjoint(".,．，")


def _read(cells: Sequence[Cell], filled: Sequence[int], mark: str) -> list[Any]:
    """Return the values of the filled cells, for as long as they are of one kind."""
    values: list[Any] = []
    for at in filled:
        value: Any = _number(cells[at], mark)
        if value is None:
            value = _moment(cells[at])
        if value is None or (values and _kind(value) != _kind(values[0])):
            break
        values.append(value)
    return values


def _kind(value: Any) -> str:
    if isinstance(value, Decimal):
        return "number"
    return "zoned time" if value[0].tzinfo else "local time"


def _number(cell: Cell, mark: str) -> Decimal | None:
    text = narrow(as_text(cell)).strip()
    if text.casefold() in TRUTHS:
        return Decimal(TRUTHS[text.casefold()])
    if not (found := _NUMBERS[mark if isinstance(cell, str) else "."].fullmatch(text)):
        return None
    sign, whole = found["sign"].replace("−", "-"), re.sub(r"\D", "", found["whole"])
    try:
        # Arithmetic on a Decimal would round it to 28 digits, and reading one does not.
        power = int(found["power"] or 0) - (2 if found["percent"] else 0)
        return Decimal(f"{sign}{whole}.{found['fraction'] or ''}e{power}")
    except (InvalidOperation, ValueError):
        return None


def _moment(cell: Cell) -> tuple[datetime, str] | None:
    """Return a date and time, with the digits of its seconds that `datetime` cannot hold."""
    text = cell.isoformat() if isinstance(cell, date) else as_text(cell).strip()
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    finer = _BELOW_MICROSECONDS.search(text)
    return moment, finer[1].rstrip("0") if finer else ""


def _ranks(values: Sequence[Any]) -> list[int]:
    rank_of = {value: rank for rank, value in enumerate(sorted(set(values)))}
    return [rank_of[value] for value in values]
