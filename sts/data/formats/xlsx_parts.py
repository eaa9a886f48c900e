"""The parts of an xlsx archive, streamed.

openpyxl's read-only mode holds every string and a trace of every row, and drops `x005F_` from
texts. So it reads the list of sheets, the styles and each row here, but does not drive the loop.
"""

import re
import warnings
from array import array
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, iterparse

from sts.data.formats.grid import Cell, Record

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
