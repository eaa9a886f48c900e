"""Reads xlsx, xls and ods workbooks through calamine, and writes xlsx through openpyxl."""

import datetime
import errno
import logging
import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sts.data.tables.cells import HEAD_ROWS, Cell, RawTable, Record, as_text, is_blank
from sts.data.tables.headers import is_column_name, is_sentence
from sts.data.tables.layout import Layout
from sts.data.tables.outlines import Outline, ods_outlines, xls_outlines, xlsx_outline
from sts.data.tables.spool import spooled
from sts.errors import DataError
from sts.parallel.executor import chunked

log = logging.getLogger(__name__)

EXACT_DIGITS = 15
"""A workbook's numbers keep this many digits."""

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
_NO_TIME = datetime.datetime(1980, 1, 1)
# Characters that XML cannot hold are written as _x0012_, so text of that shape is escaped too.
_NOT_XML = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]"
_TO_ESCAPE = re.compile(rf"{_NOT_XML}|_(?=x[0-9A-Fa-f]{{4}}(_|{_NOT_XML}))")
_NOTES_TITLE = re.compile(r"notes?|read ?me|about|info|instructions|legend|metadata", re.I)


class _Sheet(NamedTuple):
    """Holds a sheet. Each of `merges` is the top row, left column and bottom row of a merge."""

    name: str
    height: int
    rows: Callable[[], Iterator[list[Cell]]]
    merges: Sequence[tuple[int, int, int]]


class _Book(NamedTuple):
    """Holds an open workbook. `titles` maps each sheet's title to whether it is visible."""

    titles: dict[str, bool]
    load: Callable[[str], _Sheet]


class _UndatedArchive(ZipFile):
    """Gives each member a fixed date, so that the same rows always give the same bytes."""

    def open(self, name: str | ZipInfo, *arguments: Any, **options: Any) -> Any:
        if isinstance(name, ZipInfo):
            name.date_time = _NO_TIME.timetuple()[:6]
        return super().open(name, *arguments, **options)


@contextmanager
def open_workbook(
    path: Path, name: str, format: str, layout: Layout, texts: int
) -> Iterator[RawTable]:
    """Open the sheet that `layout` names, or else the only one that holds texts."""
    # calamine holds a whole sheet, so its rows move to disk before a model needs the memory.
    with spooled(chunked(_read(path, name, format, layout, texts), HEAD_ROWS)) as batches:
        yield RawTable(format, lambda: chain.from_iterable(batches()), from_spreadsheet=True)


def write_workbook(path: Path, rows: Iterable[Sequence[Cell]]) -> None:
    """Write an xlsx workbook of one sheet, in which no text becomes a formula."""
    import openpyxl
    from lxml.etree import SerialisationError
    from openpyxl.writer.excel import ExcelWriter

    book = openpyxl.Workbook(write_only=True)
    book.properties.created = book.properties.modified = _NO_TIME
    sheet = book.create_sheet("Sheet1")
    # `Workbook.save` leaves its archive open after a failed write, which fails again at exit.
    with _UndatedArchive(path, "w", ZIP_DEFLATED) as archive:
        try:
            for number, row in enumerate(rows, 1):
                check_row_count(number)
                check_cell_lengths(row, f"Row {number}")
                sheet.append([_stored(cell, sheet) for cell in row])
            sheet.close()
        except BaseException as error:
            with suppress(Exception):
                sheet.close()
            with suppress(Exception):  # Only saving removes openpyxl's temporary files.
                ExcelWriter(book, archive).save()
            if isinstance(error, SerialisationError):
                # lxml words a failure to write those files as IO_ENOSPC or the like.
                code = getattr(errno, str(error).removeprefix("IO_"), errno.ENOSPC)
                raise OSError(code, os.strerror(code)) from error
            raise
        ExcelWriter(book, archive).save()


def check_row_count(count: int) -> None:
    """Refuse more rows than a sheet holds."""
    if count > _MOST_ROWS:
        raise DataError(
            f"An xlsx sheet holds {_MOST_ROWS:,} rows, and there are more. Write CSV instead."
        )


def check_cell_lengths(row: Sequence[Cell], place: str) -> None:
    """Refuse a row with more characters in a cell than a sheet's cell holds."""
    for column, text in enumerate(map(as_text, row), 1):
        # An escape has seven characters, so most texts need not be escaped to tell.
        if 7 * len(text) > _LONGEST_CELL and len(_escaped(text)) > _LONGEST_CELL:
            raise DataError(
                f"{place}: the cell in column {column} is too long for xlsx, which holds "
                f"{_LONGEST_CELL:,} characters in a cell. Write CSV instead."
            )


def _read(path: Path, name: str, format: str, layout: Layout, texts: int) -> Iterator[Record]:
    try:
        with _open(path, name, format) as book:
            sheet = _choose_sheet(book, name, layout, texts)
        if len(book.titles) > 1:
            log.info("%s: reading the sheet %r.", name, sheet.name)
        yield from _records(sheet)
    except DataError:
        raise
    except Exception as error:  # Damage surfaces as whatever the zip or XML parser raises.
        raise DataError(
            f"{name} is not a readable {format} workbook ({error}). Save it as xlsx or CSV, "
            "without a password, or unpack it if it is an archive."
        ) from error


@contextmanager
def _open(path: Path, name: str, format: str) -> Iterator[_Book]:
    """Open a workbook. Each sheet's size is checked before calamine loads it."""
    from python_calamine import CalamineWorkbook

    if format != "xls":
        with ZipFile(path) as archive:
            if damaged := archive.testzip():
                raise ValueError(f"{damaged} is damaged")
    # calamine loads all sheets of these two formats as it opens the file.
    outlines = {} if format == "xlsx" else (xls_outlines if format == "xls" else ods_outlines)(path)
    for title, outline in outlines.items():
        outline.check_size(name, title)

    def load(title: str) -> _Sheet:
        outline = xlsx_outline(path, title) if format == "xlsx" else outlines[title]
        outline.check_size(name, title)
        merged = format != "ods"  # calamine reads no merges of ods, so its outline has them.
        sheet = book.get_sheet_by_name(title, load_merged_cells=merged)
        return _loaded(sheet, outline, sheet.merged_cell_ranges if merged else ())

    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        yield _Book(_titles(book), load)


def _titles(book: Any) -> dict[str, bool]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    listed = (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet)
    return {each.name: each.visible == SheetVisibleEnum.Visible for each in listed}


def _loaded(sheet: Any, outline: Outline, merged: Any) -> _Sheet:
    """Return calamine's sheet, with the errors and unsaved formulas that it leaves blank."""
    margin, unread = [None] * (sheet.start[1] if sheet.start else 0), outline.unread()
    height = max(sheet.end[0] if sheet.end else -1, max(unread, default=-1)) + 1

    def rows() -> Iterator[list[Cell]]:
        values = sheet.iter_rows()
        for row in range(height):
            yield _with([*margin, *map(_value, next(values, ()))], unread.get(row, {}))

    merges = [(top, left, bottom) for (top, left), (bottom, _) in merged or ()]
    return _Sheet(sheet.name, sheet.height, rows, merges + outline.merges)


def _choose_sheet(book: _Book, name: str, layout: Layout, texts: int) -> _Sheet:
    titles = list(book.titles)
    if layout.sheet is not None:
        by_key = {str(position): title for position, title in enumerate(titles, 1)}
        by_key |= {title.casefold(): title for title in titles}
        if (key := str(layout.sheet).casefold()) not in by_key:
            raise DataError(
                f"{name} has no sheet {layout.sheet!r}. Its sheets are: {', '.join(titles)}."
            )
        return book.load(by_key[key])
    visible = [title for title in titles if book.titles[title]]
    sheets = [book.load(title) for title in visible or titles[:1]]
    wide = [sheet for sheet in sheets if _wide_rows(sheet, texts)]
    found = [sheet for sheet in wide if _holds_texts(sheet, layout, texts)] or wide or sheets[:1]
    tallest = max(found, key=lambda sheet: sheet.height)
    found = [sheet for sheet in found if sheet is tallest or not _NOTES_TITLE.fullmatch(sheet.name)]
    if len(found) > 1:
        raise DataError(
            f"{name} has several sheets: {', '.join(sheet.name for sheet in found)}. "
            f"Choose one with {layout.option('sheet')}."
        )
    return found[0]


def _wide_rows(sheet: _Sheet, texts: int) -> list[list[str]]:
    """Return the filled cells of each row near the top that has at least `texts` of them."""
    head = islice(sheet.rows(), HEAD_ROWS)
    rows = ([as_text(cell)[:200] for cell in row if not is_blank(cell)] for row in head)
    return [row for row in rows if len(row) >= texts]


def _holds_texts(sheet: _Sheet, layout: Layout, texts: int) -> bool:
    """Return whether a sheet has enough sentences, or enough names of columns, side by side."""
    rows = _wide_rows(sheet, texts)
    has_header = any(sum(is_column_name(c, layout) for c in row) >= texts for row in rows[:-1][:20])
    return has_header or any(sum(map(is_sentence, row)) >= texts for row in rows)


def _records(sheet: _Sheet) -> Iterator[Record]:
    # A merged cell's value is repeated in every row that it spans. It is not repeated across
    # columns, because a title that is merged across the table would then look like a header.
    merges = defaultdict(list)
    for top, left, bottom in sheet.merges:
        merges[top].append((left, bottom))
    spanning: list[tuple[int, int, Cell]] = []
    for row, cells in enumerate(sheet.rows()):
        spanning = [each for each in spanning if each[1] >= row]
        is_filled = any(cell is not None for cell in cells)
        if is_filled:
            cells = _with(cells, {column: cell for column, _, cell in spanning})
        for left, bottom in merges.get(row, ()):
            spanning.append((left, bottom, cells[left] if left < len(cells) else None))
        yield row + 1, cells if is_filled else []


def _with(cells: list[Cell], changes: dict[int, Cell]) -> list[Cell]:
    """Return a row with `changes` applied by column, and padded if one lies beyond its end."""
    if not changes:
        return cells
    merged = dict(enumerate(cells)) | changes
    return [merged.get(column) for column in range(max(merged) + 1)]


def _value(cell: Cell) -> Cell:
    """Return a cell as it was typed: calamine gives "" for a blank and 7.0 for 7."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return int(cell)
    return None if cell == "" else cell


def _stored(cell: Cell, sheet: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if _is_native(cell):
        return cell
    stored = WriteOnlyCell(sheet, _escaped(as_text(cell)) or None)
    stored.data_type = "s"  # Or openpyxl would make a formula of =1+1.
    return stored


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _is_native(cell: Cell) -> bool:
    """Return whether a workbook has a type that holds a cell. Anything else is stored as text."""
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return getattr(cell, "tzinfo", None) is None and getattr(cell, "year", 1900) >= 1900
    if isinstance(cell, int):
        return abs(cell) < 10**EXACT_DIGITS
    if isinstance(cell, Decimal):
        return cell.is_finite() and len(cell.normalize().as_tuple().digits) <= EXACT_DIGITS
    return cell is None or (isinstance(cell, float) and math.isfinite(cell))
