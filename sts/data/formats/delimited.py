"""CSV and TSV, as programs and spreadsheets write them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from sts.data.formats.decoding import TextFile
from sts.data.formats.dialect import DECLARATION, csv_reader, is_quoted, is_spaced
from sts.data.formats.grid import Cell, Grid, Record, as_text, is_number
from sts.data.layout import option
from sts.support.errors import DataError

# An apostrophe before it makes a spreadsheet show such a text, where it would run it as a formula.
_FORMULA_START = re.compile(r"\s*[=+\-@]")


def read_delimited(file: TextFile, delimiter: str) -> Grid:
    if delimiter != "\t" or is_quoted(file):
        records = partial(_quoted_records, file, delimiter)
    else:
        records = partial(tab_records, file)
    return Grid(
        "tsv" if delimiter == "\t" else "csv",
        records,
        delimiter=delimiter,
        from_spreadsheet=file.encoding != "utf-8",
    )


def tab_records(file: TextFile) -> Iterator[Record]:
    """One row a line, with quotes as ordinary characters."""
    for number, line in enumerate(file.lines(), 1):
        yield number, line.rstrip("\r\n").split("\t")


def write_delimited(
    path: Path, rows: Iterable[Sequence[Cell]], delimiter: str, decimal: str, encoding: str
) -> None:
    def spell(cell: Cell) -> str:
        text = as_text(cell)
        if isinstance(cell, float):
            return text.replace(".", decimal)
        return f"'{text}" if _FORMULA_START.match(text) and not is_number(text) else text

    with path.open("w", encoding=encoding, newline="") as output:
        writer = partial(csv.writer, output, delimiter=delimiter, lineterminator="\n")
        plain, quoting = writer(), writer(quoting=csv.QUOTE_ALL)
        for row in rows:
            cells = list(map(spell, row))
            # The csv module quotes a lone carriage return only if lines end with one.
            (quoting if "\r" in "".join(cells) else plain).writerow(cells)


def without_formula_guard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA_START.match(text, 1) else text


def _quoted_records(file: TextFile, delimiter: str) -> Iterator[Record]:
    reader = csv_reader(file.lines(), delimiter, spaced=is_spaced(file, delimiter), strict=True)
    start = 1
    try:
        for cells in reader:
            if start > 1 or not DECLARATION.fullmatch(delimiter.join(cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"{file.name}, line {start}: a quote is unclosed or misplaced ({error}). Put the whole "
            f"cell in quotes and double the quotes inside it, or check {option('delimiter')}."
        ) from error
