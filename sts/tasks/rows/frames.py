"""Reads the rows that Python users hold, and returns results as data frames of the same library."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sts.arrays import Ints
from sts.data.tables.cells import HEAD_ROWS, Cell, Record
from sts.data.tables.chats import cell_text, is_chat
from sts.data.tables.columns import NoColumnError, Profile, find_record_columns, named_column
from sts.data.tables.layout import Layout
from sts.data.tables.table import join_cells
from sts.data.tables.writing import distinct_names
from sts.errors import DataError
from sts.model.inputs import checked_texts, described, is_missing, is_sequence
from sts.tasks.rows import Column, Rows, Selection, name_rows
from sts.tasks.rows.cells import cells_at, from_arrow, from_records, labels_of, listed, nullable

log = logging.getLogger(__name__)

_PROFILED_CHARACTERS = 500


class Given(NamedTuple):
    """Holds a table as the user gave it, with its columns of text and its column of ids."""

    rows: Any
    columns: Any
    id: Any


class FrameRows(Rows):
    """Holds rows as a data frame of pandas, whose index labels them."""

    label = "index"

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame, self.names = frame, list(map(str, frame.columns))
        self._id_cells: pd.Series | None = None

    def labels_at(self, positions: Ints) -> Any:
        labels = labels_of(self.frame.index) if self._id_cells is None else self._id_cells
        return cells_at(nullable(labels), positions).array

    def cells_at(self, positions: Ints, beside: Rows) -> list[Column]:
        return [
            Column(str(name), cells_at(own, positions).array) for name, own in self.frame.items()
        ]

    def column(self, name: Any) -> list[Cell]:
        return list(map(_plain, listed(self.frame.iloc[:, _column_position(self.frame, name)])))

    def name_by(self, column: Any) -> None:
        super().name_by(column)
        self._id_cells = self.frame.iloc[:, _column_position(self.frame, column)]

    def to_frame(self, selection: Selection, **about: Any) -> Any:
        """Return the selected rows with the new columns, and `about` as the frame's `attrs`."""
        result = self.frame.iloc[selection.positions].copy(deep=False)
        for name, values in self._named(selection.added):
            result.insert(result.shape[1], name, _series(values, result.index))
        result.attrs = about
        return result

    def new_frame(self, columns: Sequence[Column]) -> Any:
        """Return a frame of only these columns."""
        return pd.DataFrame({column.name: _series(column.values) for column in columns})

    def _named(self, added: Sequence[Column]) -> Iterator[tuple[str, Any]]:
        """Yield new columns under names that replace none of the user's."""
        names = distinct_names([*self.names, *(column.name for column in added)])
        for name, column in zip(names[len(self.names) :], added, strict=True):
            if name != column.name:
                message = "The rows have their own %s. The new column is called %s."
                log.warning(message, column.name, name)
            yield name, column.values


class PolarsRows(FrameRows):
    """Holds a data frame of Polars, whose rows are labelled by their positions."""

    def __init__(self, given: Any) -> None:
        self._given = given if hasattr(given, "columns") else given.to_frame(given.name or "text")
        super().__init__(from_arrow(self._given.to_arrow()))

    def cells_at(self, positions: Ints, beside: Rows) -> list[Column]:
        if not isinstance(beside, PolarsRows):
            return super().cells_at(positions, beside)
        wanted = self._series("", np.ma.masked_less(positions, 0))
        return [Column(own.name, own.gather(wanted)) for own in self._given]

    def to_frame(self, selection: Selection, **about: Any) -> Any:
        added = (self._series(*column) for column in self._named(selection.added))
        return self._given[selection.positions].with_columns(*added)

    def new_frame(self, columns: Sequence[Column]) -> Any:
        return type(self._given)([self._series(column.name, column.values) for column in columns])

    @staticmethod
    def _series(name: str, values: Any) -> Any:
        import polars

        own = values if isinstance(values, polars.Series) else polars.from_pandas(_series(values))
        return own.alias(name)


def as_rows(
    given: Any,
    columns: Any,
    max_characters: int,
    prefix: str = "",
    usual: Sequence[str] = (),
    id: Any = None,
    records: bool = False,
) -> FrameRows:
    """Read a list, array or series of texts, a data frame or a list of dictionaries.

    Args:
        given: What the user gave.
        columns: The column or columns of a row's text, by name or position from 1.
        max_characters: The length of the longest text allowed.
        prefix: What comes before the name of the argument `columns`, for a second table.
        usual: The columns to take if none are given, and the table has them.
        id: The column that names the rows, which is never taken for a text.
        records: Whether to take all columns where none is named, and not the one of text.
    """
    rows = PolarsRows(given) if _is_polars(given) else FrameRows(as_frame(given))
    frame = rows.frame
    is_plain = frame.shape[1] == 1 and columns is None
    positions = [0] if is_plain else _text_columns(frame, columns, prefix, usual, id, records)
    values: Any = frame.iloc[:, positions[0]]
    if columns is not None or len(positions) > 1:  # A column that was named may hold numbers.
        cells = (map(_spelt, frame.iloc[:, position].tolist()) for position in positions)
        fields = list(zip(*cells, strict=True))
        values = list(map(join_cells, fields))
        rows.fields = fields if len(positions) > 1 else ()
    rows.texts = [text or "" for text in checked_texts(values, max_characters)]
    rows.columns = [rows.names[position] for position in positions]
    return rows


def as_tables(
    limit: int, records: bool, first: Given, second: Given | None, prefix: str
) -> tuple[FrameRows, FrameRows | None]:
    """Read one table, or two that are to be compared, and label their rows by their ids.

    Args:
        limit: The length of the longest text allowed.
        records: Whether to take all columns where none is named.
        first: The first table.
        second: The other one. Its columns and ids are the first's, unless it names its own.
        prefix: What comes before the names of the second table's arguments.
    """
    own = as_rows(first.rows, first.columns, limit, id=first.id, records=records)
    if second is None:
        name_rows(own, None, first.id, None)
        return own, None
    id = first.id if second.id is None else second.id
    others = as_rows(second.rows, second.columns, limit, prefix, own.columns, id, records)
    name_rows(own, others, first.id, second.id)
    return own, others


def as_frame(rows: Any) -> pd.DataFrame:
    """Return rows as a data frame of pandas. Plain texts get the column `text`."""
    if _is_polars(rows):
        return PolarsRows(rows).frame
    if hasattr(rows, "to_pandas"):
        rows = from_arrow(rows) if hasattr(rows, "itercolumns") else rows.to_pandas()
    if isinstance(rows, pd.DataFrame):
        return rows
    if isinstance(rows, pd.Series):
        return rows.to_frame("text" if rows.name in (None, "") else rows.name)
    if not is_sequence(rows):
        raise DataError(
            "Give rows as a list, an array, a series, a data frame or a list of records, not "
            f"{described(rows)}."
        )
    items = list(rows)
    is_table = all(isinstance(item, Mapping) or is_sequence(item) for item in items)
    if is_table and not all(map(is_chat, items)):
        return from_records(items)
    return pd.Series(items, dtype=object).to_frame("text")


def as_records(rows: Any) -> Iterator[Record]:
    """Yield a table's names and then each row's cells, numbered as the lines of a file are."""
    frame = as_frame(rows)
    columns = (map(_plain, listed(own)) for _, own in frame.items())
    return enumerate(map(list, [frame.columns, *zip(*columns, strict=True)]), start=1)


def _is_polars(rows: Any) -> bool:
    return type(rows).__module__.startswith("polars.") and hasattr(rows, "to_arrow")


def _series(values: Any, index: pd.Index | None = None) -> pd.Series:
    if isinstance(values, np.ma.MaskedArray):
        values = pd.arrays.IntegerArray(values.data.astype(np.int64), np.ma.getmaskarray(values))
    elif isinstance(values, Iterator):
        values = pd.array(list(values), dtype="string")
    # With its type stated, a column of objects is not converted.
    is_objects = isinstance(values, pd.arrays.NumpyExtensionArray) and values.dtype.kind == "O"
    return pd.Series(values, index, object if is_objects else None)


def _text_columns(
    frame: pd.DataFrame, given: Any, prefix: str, usual: Sequence[str], id: Any, records: bool
) -> list[int]:
    layout = Layout(naming="arguments", prefix=prefix)
    if given is not None:
        wanted = list(given) if is_sequence(given) else [given]
        if not wanted:
            raise DataError(f"{layout.option('columns', [])} names no column.")
        return [_column_position(frame, name) for name in wanted]
    if usual and set(usual) <= set(map(str, frame.columns)):
        return [list(map(str, frame.columns)).index(name) for name in usual]
    if len(usual) > 1:
        raise NoColumnError(
            f"This table lacks some of the columns {', '.join(usual)}. Choose with "
            f"{layout.option('columns')}."
        )
    columns = _profiles(frame)
    found = find_record_columns(columns, layout, "the table", id, records)
    # Python shows only warnings unless told otherwise, and passing over words deserves one.
    passed_over = any(each.is_prose for each in columns if each not in found)
    chosen = " and ".join(map(str, found))
    log.log(logging.WARNING if passed_over else logging.INFO, "Taking the texts from %s.", chosen)
    return [column.position for column in found]


def _column_position(frame: pd.DataFrame, wanted: Any) -> int:
    """Return where a column is, given its label, or else its name or place as in a file."""
    labels = list(frame.columns)
    if labels.count(wanted) == 1:
        return labels.index(wanted)
    return named_column(_profiles(frame), wanted, "The table").position


def _profiles(frame: pd.DataFrame) -> list[Profile]:
    """Describe the columns as those of a file are described."""
    heads = (map(_spelt, own.tolist()) for _, own in frame.head(HEAD_ROWS).items())
    return [
        Profile(at, str(name), [text[:_PROFILED_CHARACTERS] for text in head if text.strip()])
        for at, (name, head) in enumerate(zip(frame.columns, heads, strict=True))
    ]


def _plain(cell: Any) -> Cell:
    """Return a cell as it was typed. A column of years becomes floats if it has a gap."""
    if is_missing(cell):
        return None
    is_whole = isinstance(cell, float | np.floating) and float(cell).is_integer()
    return int(cell) if is_whole else cell


def _spelt(cell: Any) -> str:
    """Return a cell as text."""
    text = cell_text(_plain(cell))
    return text if text.strip() else ""
