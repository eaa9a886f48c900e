"""A user's file as rows with one or two texts each, streamed, with every cell kept."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from sts.data.tables.columns import Profile, find_label, find_texts, named_column
from sts.data.tables.delimited import without_formula_guard
from sts.data.tables.grid import HEAD_ROWS, Absent, Cell, Grid, Record, as_text, is_blank
from sts.data.tables.headers import find_header
from sts.data.tables.layout import DEFAULT_LAYOUT, Layout, split_names
from sts.data.tables.opening import Input, input_name, open_grid
from sts.errors import ConfigError, DataError
from sts.progress import track

log = logging.getLogger(__name__)

# A blank row in these is there on purpose, or keeps lines aligned with another file.
_GAPLESS_FORMATS = ("aligned", "semeval", "jsonl", "parquet")


class Row(NamedTuple):
    line: int
    cells: tuple[Cell, ...]
    texts: tuple[str, ...]
    note: str = ""
    skipped: bool = False


@contextmanager
def open_table(source: Input, layout: Layout = DEFAULT_LAYOUT, texts: int = 2) -> Iterator["Table"]:
    """Open a file that has `texts` columns of text. A bad row is refused here, before any work."""
    if layout.columns and len(layout.columns) != texts:
        raise ConfigError(
            f"{layout.option('columns')} must name {'one column' if texts == 1 else 'two columns'} "
            f"here, not {len(layout.columns)}."
        )
    with open_grid(source, layout, texts) as grid:
        yield Table(grid, input_name(source), layout, texts)


class Table:
    """Iterate over it as often as needed, while it is open."""

    def __init__(self, grid: Grid, name: str, layout: Layout, texts: int) -> None:
        self.grid, self.name, self.layout = grid, name, layout
        filled = (record for record in grid.records() if not all(map(is_blank, record[1])))
        head = list(islice(filled, HEAD_ROWS))
        header = None if grid.names or not head else find_header(head, layout, texts, name)
        self._header_line, self._header = (0, []) if header is None else head[header]
        body = head if header is None else head[header + 1 :]
        if not body:
            raise DataError(f"{name} has no rows of data.")
        if header:
            log.info("%s: skipped the title above the header on line %d.", name, self._header_line)
        self.has_header = header is not None or grid.names is not None
        self.columns = _profiles(grid.names or list(map(as_text, self._header)), body)
        self.names = tuple(each.name or f"column_{each.position + 1}" for each in self.columns)
        self.label_columns = self._named_labels()
        self.group_column = (
            None
            if layout.group is None
            else named_column(self.columns, layout.group, name).position
        )
        self.text_columns = self._choose_texts(texts)
        self.has_notes = False
        self._length = self._check_rows()

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        return (self._row(*record) for record in self._body() if self._is_data(record[1]))

    def label_column(self) -> int | None:
        """The position of the scores, if there are any."""
        if self.label_columns:
            return self.label_columns[0]
        found = find_label(self._other_than(*self.text_columns, self.group_column), self.name)
        return found.position if found else None

    @property
    def other_columns(self) -> list[Profile]:
        """Return the columns that hold neither a text nor the group."""
        return self._other_than(*self.text_columns, self.group_column)

    def _named_labels(self) -> tuple[int, ...]:
        wanted = self.layout.label
        if isinstance(wanted, str) and wanted not in self.names:
            wanted = split_names(wanted)
        labels = wanted if isinstance(wanted, tuple) else () if wanted is None else (wanted,)
        return tuple(named_column(self.columns, each, self.name).position for each in labels)

    def _other_than(self, *taken: int | None) -> list[Profile]:
        return [column for column in self.columns if column.position not in taken]

    def _choose_texts(self, count: int) -> tuple[int, ...]:
        chosen = [
            named_column(self.columns, wanted, self.name) for wanted in self.layout.columns
        ] or find_texts(self._other_than(*self.label_columns, self.group_column), count, self.name)
        positions = tuple(column.position for column in chosen)
        if len({*positions, *self.label_columns}) < count + len(self.label_columns):
            raise ConfigError(f"{self.name}: each text and the score need a column of their own.")
        remark = "" if self.has_header else " (no header)"
        log.info("%s: texts from %s%s.", self.name, " and ".join(map(str, chosen)), remark)
        return positions

    def _body(self) -> Iterator[Record]:
        return (record for record in self.grid.records() if record[0] > self._header_line)

    def _is_data(self, cells: list[Cell]) -> bool:
        if self.grid.format in _GAPLESS_FORMATS:
            return True
        # Files that were joined end to end repeat their header.
        return cells != self._header and not all(map(is_blank, cells))

    def _row(self, line: int, cells: list[Cell]) -> Row:
        width = len(self.columns)
        too_long = len(cells) > width and not all(map(is_blank, cells[width:]))
        if too_long or (self.grid.delimiter and len(cells) <= max(self.text_columns)):
            advice = " A text that holds the delimiter needs quotes."
            raise DataError(
                f"{self.name}, line {line}: {len(cells)} cell(s) where the table has {width}."
                + (advice if too_long and self.grid.delimiter else "")
            )
        padded = (*cells[:width], *[None] * (width - len(cells)))
        return Row(line, padded, tuple(self._text(line, padded, at) for at in self.text_columns))

    def _text(self, line: int, cells: tuple[Cell, ...], position: int) -> str:
        cell = cells[position]
        if cell is Absent.KEY or isinstance(cell, list | dict | bytes):
            raise DataError(f"{self.name}, line {line}: no text in {self.columns[position]}.")
        text = as_text(cell)
        if len(text) > self.layout.max_characters:
            raise DataError(
                f"{self.name}, line {line}: the text in {self.columns[position]} has {len(text):,} "
                f"characters. Shorten it, or raise {self.layout.option('max_characters')} from "
                f"{self.layout.max_characters:,}."
            )
        return without_formula_guard(text) if self.grid.delimiter else text

    def _check_rows(self) -> int:
        """Count the rows, and report the odd ones once."""
        count, first_lines, counts = 0, dict[str, int](), dict[str, int]()
        for line, cells in track(self._body(), f"Checking {self.name}"):
            if not self._is_data(cells):
                oddity = "skipped as blank or as a repeat of the header"
            else:
                count += 1
                if not all(map(str.strip, self._row(line, cells).texts)):
                    oddity = "with an empty text"
                elif self.grid.delimiter and len(cells) < len(self.columns):
                    oddity = "with too few cells, of which the last are taken as blank"
                else:
                    continue
            first_lines.setdefault(oddity, line)
            counts[oddity] = counts.get(oddity, 0) + 1
        for oddity, line in first_lines.items():
            log.warning("%s: %d row(s) %s, from line %d.", self.name, counts[oddity], oddity, line)
        return count


def _profiles(names: Sequence[str], body: Sequence[Record]) -> list[Profile]:
    rows = [list(map(as_text, cells)) for _, cells in body]
    # The header sets the width, or else the commonest row: a longer row is then an error, and
    # not a reason to shift the columns.
    widths = [len(row) for row in rows]
    width = len(names) or max(sorted(set(widths)), key=widths.count)
    values = [
        [row[at].strip() for row in rows if at < len(row) and row[at].strip()]
        for at in range(width)
    ]
    columns = [Profile(at, names[at] if names else "", values[at]) for at in range(width)]
    while not (columns[-1].name.strip() or columns[-1].values) and len(columns) > 1:
        columns.pop()  # Spreadsheets export columns that were only ever formatted.
    return columns
