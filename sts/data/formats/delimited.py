"""CSV and TSV, as programs and spreadsheets write them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from sts.data.formats.decoding import TextFile
from sts.data.formats.grid import HEAD_ROWS, Grid, Record
from sts.data.layout import option
from sts.support.errors import DataError

_DELIMITERS = "\t;|,"  # In a tie the first wins, being the less likely to be part of a text.
_DECLARATION = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# Generous, so that a long text gets the message about max_characters; bounded, so that an
# unclosed quote cannot swallow all memory.
_LONGEST_CELL = 1 << 24


def sniff_delimiter(file: TextFile) -> str | None:
    """The delimiter that gives most rows the same number of cells, if any does."""
    head = list(islice(file.lines(), HEAD_ROWS))
    if head and (declared := _DECLARATION.fullmatch(head[0])):
        return declared[1]
    shares = {delimiter: _regular_share(head, delimiter) for delimiter in _DELIMITERS}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.5 else None


def read_delimited(file: TextFile, delimiter: str) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    if delimiter != "\t" or _is_quoted(file):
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


def _regular_share(head: Iterable[str], delimiter: str) -> float:
    lines = [line for line in head if line.strip() and not line.startswith("# ")]
    readings = [[line.count("\t") + 1 for line in lines]] if delimiter == "\t" else []
    with suppress(csv.Error):
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        readings.append([len(cells) for cells in rows])
    return max(
        (
            count / len(widths)
            for widths in readings
            for width, count in Counter(widths).items()
            if width > 1
        ),
        default=0.0,
    )


def _is_quoted(file: TextFile) -> bool:
    """Whether a tab-separated file quotes as spreadsheets do, or just has quotes in its texts."""
    tab_counts, lines, opens_quote = set(), 0, False
    for line in file.lines():
        lines += 1
        if line.strip():
            tab_counts.add(line.count("\t"))
        opens_quote = opens_quote or line.startswith('"') or '\t"' in line
    if not opens_quote:
        return False
    try:
        rows = sum(1 for _ in _quoted_records(file, "\t"))
    except DataError:
        return False
    # If every line is a whole row, a quote that seems to join lines is only part of a text.
    return rows == lines or len(tab_counts) > 1 or tab_counts == {0}


def _quoted_records(file: TextFile, delimiter: str) -> Iterator[Record]:
    reader = csv.reader(
        file.lines(), delimiter=delimiter, strict=True, skipinitialspace=_is_spaced(file, delimiter)
    )
    start = 1
    try:
        for cells in reader:
            if start > 1 or not _DECLARATION.fullmatch(delimiter.join(cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"{file.name}, line {start}: a quote is unclosed or misplaced ({error}). Put the whole "
            f"cell in quotes and double the quotes inside it, or check {option('delimiter')}."
        ) from error


def _is_spaced(file: TextFile, delimiter: str) -> bool:
    """Whether it is typed as `a, b, c`, where the spaces are no part of the cells."""
    unquoted = (re.sub(r'"[^"]*"', " ", line) for line in islice(file.lines(), 20))
    rows = [line for line in unquoted if delimiter in line]
    return delimiter != "\t" and not any(re.search(rf"{re.escape(delimiter)}\S", r) for r in rows)
