"""CSV and TSV, as programs and spreadsheets write them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from sts.data.tables.decoding import TextFile
from sts.data.tables.grid import HEAD_ROWS, Cell, Grid, Record, as_text, is_number
from sts.data.tables.layout import option
from sts.errors import DataError

DECLARATION = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
"""Excel's first line that names the delimiter."""

_DELIMITERS = "\t;|,"  # In a tie the first wins, being the less likely to be part of a text.
_QUOTED_CELL = re.compile(r'"[^"]*(""[^"]*)*"')
# Generous, so that a long text gets the message about max_characters; bounded, so that an
# unclosed quote cannot swallow all memory.
_LONGEST_CELL = 1 << 24


def csv_reader(lines: Iterable[str], delimiter: str, *, spaced: bool, strict: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=strict)


def sniff_delimiter(file: TextFile) -> str | None:
    """The delimiter that gives most rows the same number of cells, if any does."""
    head = list(islice(file.lines(), HEAD_ROWS))
    if head and (declared := DECLARATION.fullmatch(head[0])):
        return declared[1]
    shares = {delimiter: max(_regular_shares(head, delimiter)) for delimiter in _DELIMITERS}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.5 else None


def is_spaced(file: TextFile, delimiter: str) -> bool:
    """Whether it is typed as `a, b, c`, where the spaces are no part of the cells."""
    unquoted = (re.sub(r'"[^"]*"', " ", line) for line in islice(file.lines(), 20))
    rows = [line for line in unquoted if delimiter in line]
    return delimiter != "\t" and not any(re.search(rf"{re.escape(delimiter)}\S", r) for r in rows)


def is_quoted(file: TextFile) -> bool:
    """Whether a tab-separated file quotes as spreadsheets do, or just has quotes in its texts."""
    lines = (line.rstrip("\r\n") for line in file.lines() if '"' in line or "\r" in line[:-2])
    cells = (cell for line in lines for cell in line.split("\t") if '"' in cell or "\r" in cell)
    well_quoted = {bool(_QUOTED_CELL.fullmatch(cell)) for cell in cells}
    if False not in well_quoted:
        return bool(well_quoted)
    # The other quotes are text, unless they hold tabs or line breaks that would make it ragged.
    with_quotes, without = Counter[int](), Counter[int]()
    with suppress(csv.Error):
        for row in filter(None, csv_reader(file.lines(), "\t", spaced=False, strict=True)):
            with_quotes[len(row)] += 1
            parts = re.findall(r"[^\r\n]+", '"' + '"\t"'.join(row) + '"')
            without.update(part.count("\t") + 1 for part in parts)
        if without.keys() == {1}:
            return True
    return _tidiness(with_quotes) > _tidiness(without)


def _tidiness(widths: Counter[int]) -> tuple[int, int]:
    """Higher with fewer rows of an odd width, and then for the wider table."""
    width, count = max(widths.items(), key=lambda item: item[1], default=(0, 0))
    return count - widths.total(), width


def _regular_shares(head: Sequence[str], delimiter: str) -> Iterator[float]:
    """For each way to read the lines, the share of rows that have the commonest width."""
    readings = [[line.split("\t") for line in head]] if delimiter == "\t" else []
    with suppress(csv.Error):
        readings.append(list(csv_reader(head, delimiter, spaced=True, strict=False)))
    yield 0.0
    for rows in readings:
        widths = Counter(
            len(row) for row in rows if delimiter.join(row).strip() and not row[0].startswith("# ")
        )
        yield from (count / widths.total() for width, count in widths.items() if width > 1)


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
    path: Path,
    rows: Iterable[Sequence[Cell]],
    delimiter: str,
    decimal: str,
    encoding: str,
    guard: bool,
) -> None:
    def spell(cell: Cell) -> str:
        text = as_text(cell)
        if isinstance(cell, float):
            return text.replace(".", decimal)
        return f"'{text}" if guard and _FORMULA_START.match(text) and not is_number(text) else text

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
