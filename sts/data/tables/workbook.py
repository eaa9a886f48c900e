"""Excel workbooks."""

import datetime
import errno
import logging
import math
import os
import re
import tempfile
import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZIP_DEFLATED, ZipFile

from sts.data.tables.grid import Cell, Grid, Record, as_text, is_blank
from sts.data.tables.layout import option
from sts.errors import DataError, is_disk_fault

log = logging.getLogger(__name__)


# The parts of an xlsx archive, streamed.
#
# openpyxl's read-only mode holds every string and a trace of every row, and drops `x005F_` from
# texts. So it reads the list of sheets, the styles and each row here, but does not drive the loop.

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
# Characters that XML cannot hold are written as _x0012_, so text of that shape is escaped too.
_NOT_XML = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]"
_TO_ESCAPE = re.compile(rf"{_NOT_XML}|_(?=x[0-9A-Fa-f]{{4}}(_|{_NOT_XML}))")
_ESCAPES = re.compile(r"(_x[0-9A-Fa-f]{4}_)+")


class Sheet(NamedTuple):
    title: str
    is_visible: bool
    part: str


class Book:
    """`scratch` is an empty file, in which the strings that the sheets share are kept."""

    def __init__(self, stream: IO[bytes], scratch: IO[bytes]) -> None:
        from openpyxl.reader.excel import ExcelReader
        from openpyxl.styles.stylesheet import apply_stylesheet
        from openpyxl.xml.constants import SHARED_STRINGS

        reader = ExcelReader(stream, read_only=True, keep_links=False)
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that it skips.
            reader.read_manifest()
            reader.read_workbook()
            apply_stylesheet(reader.archive, reader.wb)
            self.sheets = [
                Sheet(sheet.name, sheet.state == "visible", relation.target)
                for sheet, relation in reader.parser.find_sheets()
                if relation.Type.endswith("/worksheet")
            ]
        self._archive, self._workbook = reader.archive, reader.wb
        table = reader.package.find(SHARED_STRINGS)
        items = self._children(table.PartName[1:], "sst") if table else ()
        self._strings = _StringsOnDisk(map(_item_text, items), scratch)

    def records(self, sheet: Sheet) -> Iterator[Record]:
        from openpyxl.worksheet._reader import WorkSheetParser

        parser = WorkSheetParser(
            None,
            self._strings,
            data_only=True,
            epoch=self._workbook.epoch,
            date_formats=self._workbook._date_formats,
            timedelta_formats=self._workbook._timedelta_formats,
        )
        previous = 0
        for row in self._children(sheet.part, "sheetData"):
            number, parsed = parser.parse_row(row)
            parser.row_dimensions.clear()
            cells: list[Cell] = [None] * max((each["column"] for each in parsed), default=0)
            for each, element in zip(parsed, row, strict=True):
                cells[each["column"] - 1] = _cell(each, element)
            yield from ((blank, []) for blank in range(previous + 1, number))
            yield number, cells
            previous = number

    def _children(self, part: str, parent_tag: str) -> Iterator[Element]:
        """Each is dropped from the tree once it has been used."""
        parent, depth = None, 0
        with self._archive.open(part) as stream:
            for event, element in iterparse(stream, ("start", "end")):
                if parent is None:
                    parent = element if element.tag == _MAIN + parent_tag else None
                elif element is parent:
                    stream.read()  # The archive's checksum is verified at the end of a part.
                    return
                else:
                    depth += 1 if event == "start" else -1
                    if depth == 0:
                        yield element
                        parent.remove(element)
        raise ValueError(f"{part} has no {parent_tag}")


class _StringsOnDisk:
    def __init__(self, strings: Iterable[str], file: IO[bytes]) -> None:
        self._file, self._ends = file, array("q", [0])
        for text in strings:
            self._ends.append(self._ends[-1] + file.write(text.encode()))

    def __getitem__(self, index: int) -> str:
        start = self._file.seek(self._ends[index])
        return self._file.read(self._ends[index + 1] - start).decode()


def escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _unescaped(match: re.Match[str]) -> str:
    try:
        return bytes.fromhex(re.sub("[_x]", "", match[0])).decode("utf-16-be")
    except UnicodeError:  # Half a surrogate pair is no character, so this was meant as text.
        return match[0]


def _item_text(item: Element) -> str:
    """Plain or in formatted runs, and without the guides to pronunciation."""
    runs = (item, *item.findall(f"{_MAIN}r"))
    return "".join(run.findtext(f"{_MAIN}t", "") for run in runs)


def _cell(parsed: dict[str, Any], element: Element) -> Cell:
    value = parsed["value"]
    # Programs store any text that starts with = as a formula, which then has no computed value.
    if value is None and parsed["data_type"] == "n" and (formula := element.findtext(f"{_MAIN}f")):
        value = f"={formula}"
    return _ESCAPES.sub(_unescaped, value) if isinstance(value, str) else value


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
