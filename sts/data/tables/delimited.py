"""Reads and writes CSV and TSV, as programs, spreadsheets and people write them."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from statistics import fmean
from types import SimpleNamespace
from typing import Any

from sts.data.tables.cells import LONGEST_ROW, Cell, RawTable, Record, as_text, row_too_long
from sts.data.tables.decoding import TextFile
from sts.data.tables.headers import ends_a_sentence, is_column_name, is_sentence
from sts.data.tables.lines import read_text, tab_records
from sts.errors import DataError

log = logging.getLogger(__name__)

_DELIMITERS = "\t;|,"  # In a tie the first wins, being the less likely to be part of a text.
_UNSPLIT = "\0"  # No text file may hold it, so as a delimiter it leaves every row whole.
_DECLARATION = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # Excel's way to name the delimiter.
_ID = re.compile(r"\S*\d")
_GOING_ON = re.compile(r" ([a-z]|I\b)")
_QUOTED = re.compile(r'(?:"[^"]*+")++')


class _BackslashFile(TextFile):
    """Reads a file from R's `write.table`, which escapes a quote with a backslash."""

    def lines(self) -> Iterator[str]:
        return (line.replace('\\"', '""') for line in super().lines())


def read_delimited(file: TextFile, format: str | None, texts: int) -> RawTable:
    """Read a file as a table, or as one text a line if nothing divides it into columns.

    Args:
        file: The file.
        format: `csv` or `tsv`, if the user or the file's ending says so.
        texts: How many columns of text are wanted.
    """
    delimiter = _choose_delimiter(file, format, texts)
    if delimiter is None:
        return read_text(file, bool(file.layout.header))
    is_tsv = delimiter == "\t"
    if _is_quoted_by_r(file, delimiter):
        file = _BackslashFile(**vars(file))
    return RawTable(
        "tsv" if is_tsv else "csv",
        partial(tab_records, file)
        if is_tsv and not _is_quoted(file)
        else partial(_quoted_records, file, delimiter),
        delimiter="," if delimiter == _UNSPLIT else delimiter,
        from_spreadsheet=file.encoding != "utf-8",
    )


def delimited_lines(rows: Iterable[Sequence[Cell]], delimiter: str, decimal: str) -> Iterator[str]:
    """Yield each row as a line of CSV or TSV."""

    def spell(cell: Cell) -> str:
        text = as_text(cell)
        return text.replace(".", decimal) if isinstance(cell, float) else text

    # `writerow` returns the result of `write`, here the line. It quotes a cell with a carriage
    # return only if the terminator has one, so that is swapped afterwards.
    writer = csv.writer(SimpleNamespace(write=str), delimiter=delimiter, lineterminator="\r\n")
    return (writer.writerow(map(spell, row))[:-2] + "\n" for row in rows)


def _choose_delimiter(file: TextFile, format: str | None, texts: int) -> str | None:
    layout, head = file.layout, file.head()
    if layout.delimiter or layout.format == "tsv":
        return layout.delimiter or "\t"
    if head and (declared := _DECLARATION.fullmatch(head[0])):
        return declared[1]
    regularity = {delimiter: _regularity(head, delimiter) for delimiter in _DELIMITERS}
    delimiter = max(regularity, key=regularity.__getitem__)
    if regularity[delimiter] < 0.5:
        if format != "csv":
            return "\t" if format else None
        delimiter = ","
    if delimiter == "\t" or not _is_punctuation(delimiter, file, format, texts):
        return delimiter
    message = "%s: each line is read whole, as %r seems to be punctuation. If not, use %s."
    log.info(message, file.name, delimiter, layout.option("delimiter", delimiter))
    return {"csv": _UNSPLIT, "tsv": "\t"}.get(format or "")


def _regularity(head: Sequence[str], delimiter: str) -> float:
    """Return the largest share of rows that `delimiter` splits into equally many cells."""
    readings = [[line.split("\t") for line in head]] if delimiter == "\t" else []
    with suppress(csv.Error):
        readings.append(list(_csv_reader(head, delimiter, skipinitialspace=True)))
    shares = [0.0]
    for rows in readings:
        widths = Counter(
            len(row) for row in rows if delimiter.join(row).strip() and not row[0].startswith("# ")
        )
        shares += [count / widths.total() for width, count in widths.items() if width > 1]
    return max(shares)


def _is_punctuation(mark: str, file: TextFile, format: str | None, texts: int) -> bool:
    """Return whether `mark` is punctuation in a file of one column, and so not a delimiter."""
    lines = [line for line in _outside_quotes(file.head()) if line.strip()]
    # Ignore the commas in numbers such as 6,000.
    rows = [re.sub(r"(?<=\d),(?=\d{3}\b)", "", line).split(mark) for line in lines]
    divided = [row for row in rows if len(row) > 1]
    if any(str(each).isdigit() and str(each) != "1" for each in file.layout.columns):
        return False
    if not divided:
        return texts == 1 and any(mark in line for line in lines)
    # "No" and "First" are names of columns, unless a sentence goes on after them.
    goes_on = any(_GOING_ON.match(cell) and is_sentence(cell) for cell in divided[0])
    if not goes_on and any(is_column_name(cell, file.layout) for cell in divided[0]):
        return False
    if texts == 1 and not format:
        return True  # In a plain text file, only a header shows that there are columns.
    starts, later = [row[0] for row in divided], [cell for row in divided for cell in row[1:]]
    if all(_ID.fullmatch(start) or ends_a_sentence(start) or start[-1:] == '"' for start in starts):
        return False
    run_on = [cell.lstrip()[:1].islower() and ends_a_sentence(cell) for cell in later]
    spaced = fmean(cell.startswith(" ") for cell in later)
    if spaced == 1 or (texts == 1 and spaced > 0.5):
        # `a, b` is a sentence with a comma, or else a table that was typed by hand.
        return texts == 1 or not format or any(run_on)
    is_one_sentence = all(run_on) and all(s[:1].isupper() and " " in s for s in starts)
    return texts == 1 and (is_one_sentence or (len(rows[0]) == 1 and format != "csv"))


def _is_quoted_by_r(file: TextFile, delimiter: str) -> bool:
    """Return whether the header is quoted and quotes inside cells are escaped by a backslash."""
    lines = file.lines()
    if not next(lines, "").startswith('"'):
        return False
    cell = rf'("(\\"|[^"])*+"|[^"{re.escape(delimiter)}]*+)'
    row = re.compile(rf"{cell}({re.escape(delimiter)}{cell})*+\s*")
    return {bool(row.fullmatch(line)) for line in lines if '\\"' in line} == {True}


def _is_quoted(file: TextFile) -> bool:
    """Return whether a TSV file quotes as spreadsheets do, or just has quotes in its texts."""
    lines = (line.rstrip("\r\n") for line in file.lines() if '"' in line)
    cells = (cell for line in lines for cell in line.split("\t") if '"' in cell)
    well_quoted = {bool(_QUOTED.fullmatch(cell)) for cell in cells}
    if False not in well_quoted:
        return bool(well_quoted)
    # Parse it both ways, and honour the quotes only if that gives rows of a more even width.
    with_quotes, without = Counter[int](), Counter[int]()
    try:
        for row in filter(None, _csv_reader(file.lines(), "\t", strict=True)):
            with_quotes[len(row)] += 1
            parts = re.findall(r"[^\r\n]+", '"' + '"\t"'.join(row) + '"')
            without.update(part.count("\t") + 1 for part in parts)
    except csv.Error as error:
        if "field limit" in str(error):
            return len({line.count("\t") for line in file.lines() if line.strip()}) > 1
        return _tidiness(with_quotes) > _tidiness(without)
    return without.keys() == {1} or _tidiness(with_quotes) > _tidiness(without)


def _tidiness(widths: Counter[int]) -> tuple[int, int]:
    """Return a key that is higher with fewer rows of an odd width, and then for a wider table."""
    width, count = max(widths.items(), key=lambda item: item[1], default=(0, 0))
    return count - widths.total(), width


def _quoted_records(file: TextFile, delimiter: str) -> Iterator[Record]:
    # In a file that is typed as `a, b, c`, the spaces are no part of the cells.
    tight = re.compile(rf'{re.escape(delimiter)}[^\s"]')
    is_spaced = delimiter in ",;|" and not any(map(tight.search, _outside_quotes(file.head())[:20]))
    reader = _csv_reader(file.lines(), delimiter, skipinitialspace=is_spaced, strict=True)
    start = 1
    try:
        for cells in reader:
            if start > 1 or not _DECLARATION.fullmatch(delimiter.join(cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise row_too_long(file.name, start, ", or close its quotes") from error
        raise DataError(
            f"{file.name}, line {start}: a quote is unclosed or misplaced. Put the whole "
            "cell in quotes and double the quotes inside it, or check "
            f"{file.layout.option('delimiter')}."
        ) from error


def _outside_quotes(lines: Sequence[str]) -> list[str]:
    """Return the rows with the content of their quoted cells taken out."""
    return _QUOTED.sub('""', "".join(lines)).splitlines()


def _csv_reader(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    return csv.reader(lines, delimiter=delimiter, **dialect)
