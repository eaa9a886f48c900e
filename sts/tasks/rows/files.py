"""Reads the rows of a user's file, and writes results as files that keep its cells."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sts.arrays import Ints
from sts.data.tables.cells import Cell
from sts.data.tables.columns import named_column
from sts.data.tables.formulas import without_formula_guard
from sts.data.tables.layout import Layout
from sts.data.tables.table import Row, Table, open_records
from sts.data.tables.writing import (
    arrow_types,
    distinct_names,
    json_rows,
    print_json_array,
    write_table,
)
from sts.errors import ConfigError
from sts.tasks.rows import Column, Rows, Selection, name_rows
from sts.tasks.rows.notes import Notes
from sts.text.display import one_line, rounded


class InputFile(NamedTuple):
    """Names a file, or `-` for standard input, and says how to read it and where its ids are."""

    path: str
    layout: Layout
    id: str | None = None

    def within(self, max_characters: int) -> "InputFile":
        """Return the file with no higher limit on its texts than this."""
        limit = min(self.layout.max_characters, max_characters)
        return self._replace(layout=replace(self.layout, max_characters=limit))


class LineRows(Rows):
    """Holds rows that are known by their lines, and whose results are written out.

    Attributes:
        lines: The line of each row.
        notes: The reader's notes on the rows.
        types: The Arrow type of each column that has one, by its position.
        table: The open file, if the rows are in one. Outputs follow its conventions.
    """

    label = "line"
    lines: Sequence[Any]
    notes: Notes
    types: dict[int, Any]
    table: Table | None

    @property
    def labels(self) -> Sequence[Any]:
        """Return the label of each row, which is its line unless the rows have ids."""
        return self._id_cells if self.ids else self.lines

    def name_by(self, column: Any) -> None:
        super().name_by(column)
        self._id_cells = self.column(column)

    @abstractmethod
    def at(self, positions: Ints) -> Iterator[Row]:
        """Yield the rows at these positions, of which none is -1."""

    def labels_at(self, positions: Ints) -> Iterable[Any]:
        labels = self.labels
        return (None if at < 0 else labels[at] for at in positions.tolist())

    def cells_at(self, positions: Ints, beside: Rows) -> list[Column]:
        found, blank = self.at(positions[positions >= 0]), (None,) * len(self.names)
        rows = [blank if at < 0 else next(found).cells for at in positions.tolist()]
        return [
            Column(name, [cells[at] for cells in rows], self.types.get(at))
            for at, name in enumerate(self.names)
        ]

    def lines_at(self, positions: Ints) -> list[Column]:
        return [Column("line", (None if at < 0 else self.lines[at] for at in positions.tolist()))]

    def notes_at(self, positions: Ints) -> list[Column]:
        return [Column(name, map(self.notes.at, positions.tolist())) for name in self.notes.names]

    def shown(self, position: int) -> str:
        """Return a row's text as a printed table shows it, with its note if it has one."""
        note = self.notes.at(position)
        return one_line(self.texts[position]) + (f" [{note}]" if note else "")

    def as_json(self, positions: Sequence[int]) -> dict[int, dict[str, Any]]:
        """Return the line, the text and the cells of some rows, by their positions."""
        rows = json_rows(self.names, self.at(np.array(positions, int)))
        for at, row in zip(positions, rows, strict=True) if self.ids else ():
            row["id"] = self.json_label(at)
        return dict(zip(positions, rows, strict=True))

    def json_label(self, position: int) -> int | str:
        """Return a row's label as JSON can hold it."""
        label = self.labels[position]
        return label if isinstance(label, int) else self.ids[position]

    def write(
        self, target: str, selection: Selection, formula_guard: bool, needs_header: bool = False
    ) -> None:
        """Write the selected rows with the new columns, as `write_table` does.

        Args:
            target: The file, or `-` for standard output.
            selection: What to write.
            formula_guard: Whether CSV and TSV get an apostrophe before a text like a formula.
            needs_header: Whether to name the columns even if the input had no header.
        """
        added = enumerate(selection.added, len(self.names))
        types = self.types | {at: column.arrow_type for at, column in added}
        like = None if needs_header and self.table and not self.table.has_header else self.table
        write_table(
            target, *self._joined(selection), like, formula_guard=formula_guard, types=types
        )

    def print_json(self, selection: Selection) -> None:
        """Print the selected rows with the new columns, as one JSON array."""
        print_json_array(*self._joined(selection), like=self.table)

    def _joined(self, selection: Selection) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        names = [*self.names, *(column.name for column in selection.added)]
        added = (_plain_cells(column.values) for column in selection.added)
        rows = zip(self.at(selection.positions), *added, strict=True)
        return names, ((*row.cells, *cells) for row, *cells in rows)


class FileRows(LineRows):
    """Holds the texts of an open file. Its other cells are read again when they are written."""

    table: Table

    def __init__(self, table: Table) -> None:
        self.table, self.names, self.types = table, table.names, arrow_types(table)
        self.columns = [distinct_names(table.names)[position] for position in table.text_columns]
        texts, lines, fields = [], [], []
        for row in table:
            texts.append(row.texts[0])
            lines.append(row.line)
            if len(self.columns) > 1:
                fields.append(table.fields(row))
        self.texts, self.lines, self.fields, self.notes = texts, lines, fields, Notes(table)
        self.decimal = table.layout.decimal

    @property
    def origin(self) -> object:
        return Path(self.table.name).expanduser().resolve()

    def at(self, positions: Ints) -> Iterator[Row]:
        rows = enumerate(self.table)
        if (np.diff(positions) < 0).any():
            wanted = set(positions.tolist())
            found = {at: row for at, row in rows if at in wanted}
            yield from map(found.__getitem__, positions.tolist())
            return
        # In the file's own order, no row needs to be held.
        counts = np.bincount(positions).tolist()
        for count, (_, row) in zip(counts, rows, strict=False):
            yield from [row] * count

    def column(self, name: Any) -> list[Cell]:
        position = named_column(self.table.columns, name, self.table.name).position
        cells = [row.cells[position] for row in self.table]
        if self.table.raw.delimiter:
            return [cell and without_formula_guard(cell) for cell in cells]
        return cells

    def place(self, column: Any, position: int) -> str:
        return f"{self.table.name}, line {self.lines[position]}"


@contextmanager
def open_files(
    *files: InputFile | None,
    usual: Sequence[str | int] = (),
    alike: bool = True,
    records: bool = False,
) -> Iterator[list[FileRows]]:
    """Open those of the files that are given, as rows with one text each.

    Args:
        files: The files.
        usual: The columns of text of a file whose layout names none.
        alike: Whether, without `usual`, those are the columns that the first file's layout names.
        records: Whether the first file's columns are all taken if none is named.
    """
    given = [file for file in files if file]
    if [file.path for file in given].count("-") > 1:
        raise ConfigError("Only one of the files can be standard input.")
    with ExitStack() as stack:
        usual = usual or (given[0].layout.columns if given and alike else ())
        opened: list[FileRows] = []
        for path, layout, id in given:
            own = usual or (opened[0].columns if opened and records else ())
            table = open_records(path, layout, own, id or given[0].id, records)
            opened.append(FileRows(stack.enter_context(table)))
        if opened:
            name_rows(opened[0], opened[1] if opened[1:] else None, given[0].id, given[-1].id)
        yield opened


def _plain_cells(values: Any) -> Iterable[Any]:
    """Return a new column as Python's values. An array of floats holds scores, and is rounded."""
    if not isinstance(values, np.ndarray):
        return values
    return map(rounded, values.tolist()) if values.dtype.kind == "f" else values.tolist()
