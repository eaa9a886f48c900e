"""Excel workbooks."""

import datetime
import logging
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

from sts.data.formats.grid import Cell, Grid, Record, as_text, is_blank
from sts.data.layout import option
from sts.support.errors import DataError

log = logging.getLogger(__name__)

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
_LARGEST_EXACT = 10**15
# Characters that XML cannot hold are written as _x0012_, so text of that shape is escaped too.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_workbook(
    path: Path, name: str, sheet: str | int | None, texts: int, resources: ExitStack
) -> Grid:
    """The workbook stays open until `resources` is closed."""
    import openpyxl

    def load(data_only: bool) -> Any:
        # From a stream, because openpyxl judges a path by its ending.
        stream = resources.enter_context(path.open("rb"))
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it skips.
            book = openpyxl.load_workbook(stream, read_only=True, data_only=data_only)
        for worksheet in book.worksheets:
            worksheet.reset_dimensions()  # Some programs state too few rows.
        return resources.enter_context(closing(book))

    try:
        values, formulas = load(data_only=True), load(data_only=False)
        title = _choose_sheet(values, name, sheet, texts)
    except DataError:
        raise
    except Exception as error:  # Damage surfaces as whatever the zip or XML parser raises.
        raise _unreadable(name, error) from error

    if len(values.worksheets) > 1:
        log.info("%s: reading the sheet %r.", name, title)

    def records() -> Iterator[Record]:
        try:
            rows = zip(values[title].rows, formulas[title].rows, strict=True)
            for number, (computed, typed) in enumerate(rows, 1):
                yield number, list(map(_cell, computed, typed))
        except Exception as error:
            raise _unreadable(name, error) from error

    return Grid("xlsx", records, from_spreadsheet=True)


def write_workbook(path: Path, header: list[list[str]], rows: Iterable[Sequence[Cell]]) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")

    def stored(cell: Cell, number: int) -> Any:
        if _is_native(cell):
            return cell
        text = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(cell))
        if len(text) > _LONGEST_CELL:
            raise DataError(f"Row {number} has a cell too long for xlsx. Write CSV instead.")
        typed = WriteOnlyCell(sheet, text or None)
        typed.data_type = "s"  # Or openpyxl would make a formula of =1+1.
        return typed

    try:
        for number, row in enumerate(chain(header, rows), 1):
            if number > _MOST_ROWS:
                raise DataError(f"An xlsx sheet holds {_MOST_ROWS:,} rows. Write CSV instead.")
            sheet.append([stored(cell, number) for cell in row])
    finally:
        book.save(path)  # Only saving removes openpyxl's temporary files.


def _is_native(cell: Cell) -> bool:
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return getattr(cell, "tzinfo", None) is None
    if isinstance(cell, int):
        return abs(cell) < _LARGEST_EXACT
    return cell is None or (isinstance(cell, float | Decimal) and math.isfinite(cell))


def _cell(computed: Any, typed: Any) -> Cell:
    from openpyxl.utils.escape import unescape

    # Programs store any text that starts with = as a formula, which then has no computed value.
    never_computed = computed.value is None and computed.data_type == "n"
    value = typed.value if never_computed else computed.value
    return unescape(value) if isinstance(value, str) else value


def _choose_sheet(book: Any, name: str, wanted: str | int | None, texts: int) -> str:
    """Unless told, the one visible sheet that is wide enough for the texts."""
    titles = [sheet.title for sheet in book.worksheets]
    if wanted is None:
        choices = [
            sheet.title
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
            and any(sum(not is_blank(cell) for cell in row) >= texts for row in sheet.values)
        ]
        if len(choices) > 1:
            raise DataError(
                f"{name} has several sheets: {', '.join(choices)}. "
                f"Choose one with {option('sheet')}."
            )
        return (choices or titles)[0]
    by_key = {str(position): title for position, title in enumerate(titles, 1)}
    by_key |= {title.casefold(): title for title in titles}
    if str(wanted).casefold() not in by_key:
        raise DataError(f"{name} has no sheet {wanted!r}. Its sheets are: {', '.join(titles)}.")
    return by_key[str(wanted).casefold()]


def _unreadable(name: str, error: Exception) -> DataError:
    return DataError(f"{name} is not a readable xlsx workbook ({error}). Save it as xlsx or CSV.")
