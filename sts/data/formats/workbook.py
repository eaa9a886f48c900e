"""Excel workbooks."""

import datetime
import errno
import logging
import math
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from sts.data.formats.grid import Cell, Grid, Record, as_text, is_blank
from sts.data.formats.xlsx_parts import Book, Sheet, escaped
from sts.data.layout import option
from sts.support.errors import DataError, is_disk_fault

log = logging.getLogger(__name__)

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
EXACT_DIGITS = 15


def read_workbook(
    path: Path, name: str, wanted: str | int | None, texts: int, resources: ExitStack
) -> Grid:
    """The workbook stays open until `resources` is closed."""
    stream = resources.enter_context(path.open("rb"))
    scratch = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with _reading(name):
        book = Book(stream, scratch)
        sheet = _only_sheet(book, name, texts) if wanted is None else _named(book, name, wanted)
    if len(book.sheets) > 1:
        log.info("%s: reading the sheet %r.", name, sheet.title)

    def records() -> Iterator[Record]:
        with _reading(name):
            yield from book.records(sheet)

    return Grid("xlsx", records, from_spreadsheet=True)


def write_workbook(path: Path, rows: Iterable[Sequence[Cell]]) -> None:
    from lxml.etree import SerialisationError

    try:
        # Ours to close: after a failed write, openpyxl's own would complain again at exit.
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            _pack(archive, rows)
    except SerialisationError as error:
        # Rows wait in a temporary file. lxml words a failure to write it as IO_ENOSPC or the like.
        code = getattr(errno, str(error).removeprefix("IO_"), errno.ENOSPC)
        raise OSError(code, os.strerror(code)) from error


def check_row_count(count: int) -> None:
    if count > _MOST_ROWS:
        raise DataError(
            f"An xlsx sheet holds {_MOST_ROWS:,} rows, and there are more. Write CSV instead."
        )


def _pack(archive: ZipFile, rows: Iterable[Sequence[Cell]]) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.writer.excel import ExcelWriter

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")

    def stored(cell: Cell, number: int) -> Any:
        if _is_native(cell):
            return cell
        text = escaped(as_text(cell))
        if len(text) > _LONGEST_CELL:
            raise DataError(f"Row {number} has a cell too long for xlsx. Write CSV instead.")
        typed = WriteOnlyCell(sheet, text or None)
        typed.data_type = "s"  # Or openpyxl would make a formula of =1+1.
        return typed

    try:
        for number, row in enumerate(rows, 1):
            check_row_count(number)
            sheet.append([stored(cell, number) for cell in row])
        sheet.close()
    except BaseException:
        with suppress(Exception):
            sheet.close()
        with suppress(Exception):  # Only saving removes openpyxl's temporary files.
            ExcelWriter(book, archive).save()
        raise
    ExcelWriter(book, archive).save()


def _is_native(cell: Cell) -> bool:
    """Whether a workbook has a type that holds it. Anything else is stored as text."""
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return getattr(cell, "tzinfo", None) is None and getattr(cell, "year", 1900) >= 1900
    if isinstance(cell, int):
        return abs(cell) < 10**EXACT_DIGITS
    if isinstance(cell, Decimal):
        return cell.is_finite() and len(cell.normalize().as_tuple().digits) <= EXACT_DIGITS
    return cell is None or (isinstance(cell, float) and math.isfinite(cell))


def _only_sheet(book: Book, name: str, texts: int) -> Sheet:
    """The one visible sheet that is wide enough for the texts."""
    choices = [
        sheet
        for sheet in book.sheets
        if sheet.is_visible
        and any(sum(not is_blank(c) for c in cells) >= texts for _, cells in book.records(sheet))
    ]
    if len(choices) > 1:
        raise DataError(
            f"{name} has several sheets: {_titles(choices)}. Choose one with {option('sheet')}."
        )
    return (choices or book.sheets)[0]


def _named(book: Book, name: str, wanted: str | int) -> Sheet:
    by_key = {str(position): sheet for position, sheet in enumerate(book.sheets, 1)}
    by_key |= {sheet.title.casefold(): sheet for sheet in book.sheets}
    if str(wanted).casefold() not in by_key:
        raise DataError(f"{name} has no sheet {wanted!r}. Its sheets are: {_titles(book.sheets)}.")
    return by_key[str(wanted).casefold()]


def _titles(sheets: Sequence[Sheet]) -> str:
    return ", ".join(sheet.title for sheet in sheets)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except Exception as error:  # Damage surfaces as whatever the zip or XML parser raises.
        if isinstance(error, OSError) and is_disk_fault(error):
            raise
        raise DataError(
            f"{name} is not a readable xlsx workbook ({error}). Save it as xlsx or CSV."
        ) from error
