"""Reads what calamine does not report: a sheet's size before loading, its errors and formulas."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from sts.data.tables.cells import Formula
from sts.errors import DataError

# calamine takes 32 bytes for each cell of a sheet's rectangle, filled or not, and copies them once.
_CELLS_ALWAYS_READ = 1 << 21
_MOST_CELLS_PER_FILLED = 100
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_ERROR = re.compile(r"#\S+|Err:\d+")


@dataclass
class Outline:
    """Describes a sheet without holding its values. Rows and columns are counted from 0.

    Attributes:
        filled: How many filled cells the file stores. A block of repeated cells counts once.
        lowest: The row and column of a filled cell in the last row.
        rightmost: Those of a filled cell in the last column.
        merges: The top row, left column and bottom row of each merged cell of an ods sheet.
            calamine reports those of the other formats.
    """

    filled: int = 0
    lowest: tuple[int, int] = (0, 0)
    rightmost: tuple[int, int] = (0, 0)
    merges: list[tuple[int, int, int]] = field(default_factory=list)
    _unread: list[tuple[range, range, str]] = field(default_factory=list)

    def add(self, rows: range, columns: range, unread: str | None = None) -> None:
        """Count a block of equal cells, with their error or unsaved formula if they have one."""
        self.filled += 1
        if rows[-1] > self.lowest[0]:
            self.lowest = rows[-1], columns[-1]
        if columns[-1] > self.rightmost[1]:
            self.rightmost = rows[-1], columns[-1]
        if unread:
            self._unread.append((rows, columns, unread))

    def unread(self) -> dict[int, dict[int, str]]:
        """Return by row and column the errors and unsaved formulas, which calamine leaves blank."""
        found: dict[int, dict[int, str]] = defaultdict(dict)
        for rows, columns, text in self._unread:
            for row, column in product(rows, columns):
                found[row][column] = text
        return found

    def check_size(self, name: str, title: str) -> None:
        """Refuse a sheet in which a stray cell would fill the memory with blank ones."""
        from openpyxl.utils.cell import get_column_letter

        area = (self.lowest[0] + 1) * (self.rightmost[1] + 1)
        if area > max(_CELLS_ALWAYS_READ, _MOST_CELLS_PER_FILLED * self.filled):
            ends = dict.fromkeys([self.lowest, self.rightmost])
            places = " and ".join(f"{get_column_letter(x + 1)}{y + 1}" for y, x in ends)
            raise DataError(
                f"{name}: the sheet {title!r} reaches to {places}, and is almost all blank. Its "
                f"{area:,} cells would take too much memory. Delete what lies far from the table."
            )


def xlsx_outline(path: Path, title: str) -> Outline:
    """Return the outline of one sheet of an xlsx workbook."""
    with ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():  # As in the binary xlsb.
            return Outline()
        with archive.open(_sheet_part(archive, title)) as stream:
            return _read_xlsx_sheet(stream)


def ods_outlines(path: Path) -> dict[str, Outline]:
    """Return the outline of each sheet of an ods workbook, by its title."""
    outlines, outline, rows = {}, Outline(), range(0)
    with ZipFile(path) as archive, archive.open("content.xml") as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag == f"{_TABLE}table":
                outlines[element.get(f"{_TABLE}name", "")] = outline
                outline, rows = Outline(), range(0)
            elif element.tag == f"{_TABLE}table-row":
                rows = range(rows.stop, rows.stop + _count(element, "rows-repeated"))
                _add_ods_row(outline, element, rows)
                element.clear()
    return outlines


def xls_outlines(path: Path) -> dict[str, Outline]:
    """Return the outline of each sheet of an xls workbook, by its title."""
    import xlrd

    outlines = {}
    with xlrd.open_workbook(str(path), logfile=io.StringIO(), ragged_rows=True) as book:
        for sheet in book.sheets():
            outline = outlines[sheet.name] = Outline()
            for row in range(sheet.nrows):
                for column, kind in enumerate(sheet.row_types(row)):
                    block = range(row, row + 1), range(column, column + 1)
                    if kind == xlrd.XL_CELL_ERROR:
                        code = sheet.cell_value(row, column)
                        outline.add(*block, xlrd.error_text_from_code.get(code, "#N/A"))
                    elif kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                        outline.add(*block)
    return outlines


def _sheet_part(archive: ZipFile, title: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(each for each in sheets if each.get("name") == title)
    key = next(value for name, value in sheet.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.get("Target", "") for link in links if link.get("Id") == key)
    return str(PurePosixPath("/xl", target)).removeprefix("/")


def _read_xlsx_sheet(stream: IO[bytes]) -> Outline:
    from openpyxl.utils.cell import coordinate_to_tuple

    outline, row = Outline(), -1
    for _, element in ElementTree.iterparse(stream):
        if element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                place = cell.get("r")
                column = coordinate_to_tuple(place)[1] - 1 if place else column + 1
                if len(cell) or cell.get("t") == "e":  # Or else it has only a style.
                    block = range(row, row + 1), range(column, column + 1)
                    outline.add(*block, _xlsx_unread(cell))
            element.clear()
    return outline


def _xlsx_unread(cell: ElementTree.Element) -> str | None:
    parts = {child.tag.rpartition("}")[2]: child.text for child in cell}
    if cell.get("t") == "e":
        return parts.get("v") or "#N/A"
    # A formula whose value is an empty text has the type `str`, and is no more than a blank.
    is_unsaved = (
        "f" in parts and not parts.get("v") and not (cell.get("t") == "str" and "v" in parts)
    )
    return Formula(f"={parts['f'] or ''}") if is_unsaved else None


def _add_ods_row(outline: Outline, row: ElementTree.Element, rows: range) -> None:
    columns = range(0)
    for cell in row:
        columns = range(columns.stop, columns.stop + _count(cell, "columns-repeated"))
        types = {value for key, value in cell.items() if key.endswith("}value-type")}
        formula = cell.get(f"{_TABLE}formula", "")
        shown = cell.findtext("{*}p") if formula or "error" in types else None
        if "error" in types or _ODS_ERROR.fullmatch(shown or ""):
            outline.add(rows, columns, shown or "#N/A")
        elif formula and not types and shown is None:
            outline.add(rows, columns, Formula(formula[formula.find("=") :]))
        elif formula or types:
            outline.add(rows, columns)
        if (height := _count(cell, "rows-spanned")) > 1:
            outline.merges.append((rows.start, columns.start, rows.start + height - 1))


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
