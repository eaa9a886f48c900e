"""Reads what Python users hold as rows with one text each, and adds results to those rows."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sts.arrays import Ints
from sts.data.tables.chats import cell_text, is_chat
from sts.data.tables.columns import NoColumnError, Profile, find_record_text, named_column
from sts.data.tables.grid import HEAD_ROWS
from sts.data.tables.layout import Layout
from sts.data.tables.table import join_cells
from sts.data.tables.writing import distinct_names
from sts.errors import DataError
from sts.model.inputs import checked_texts, described, is_missing, is_sequence
from sts.retrieval.links import Links, highest_first
from sts.workflows.frames.cells import cells_at, from_arrow, from_records, labels_of, nullable

log = logging.getLogger(__name__)

_PROFILED_CHARACTERS = 500


class Records(NamedTuple):
    """Holds rows, the text of each, and the names of the columns that the texts are from.

    If a text is made of several columns, `fields` has each column's text for each row, with ""
    for a blank. Otherwise it is empty.
    """

    frame: pd.DataFrame
    texts: list[str]
    columns: Sequence[str] = ()
    fields: Sequence[Sequence[str]] = ()

    @classmethod
    def of_texts(cls, texts: list[str]) -> "Records":
        """Return rows that have only their positions."""
        return cls(pd.DataFrame(index=pd.RangeIndex(len(texts))), texts)


def as_records(
    rows: Any, columns: Any, max_characters: int, prefix: str = "", usual: Sequence[str] = ()
) -> Records:
    """Return a list, array or series of texts, a data frame or a list of dictionaries as records.

    Args:
        rows: What the user gave.
        columns: The column or columns of a row's text, by name or position from 1.
        max_characters: The length of the longest text allowed.
        prefix: What comes before the name of the argument `columns`, for a second table.
        usual: The columns to take if none are given, and the table has them.
    """
    if isinstance(rows, Records):
        return rows
    frame = as_frame(rows)
    is_plain = frame.shape[1] == 1 and columns is None
    positions = [0] if is_plain else _text_columns(frame, columns, prefix, usual)
    values: Any = frame.iloc[:, positions[0]]
    fields: list[tuple[str, ...]] = []
    if columns is not None or len(positions) > 1:  # A column that was named may hold numbers.
        cells = (map(_spelt, frame.iloc[:, position].tolist()) for position in positions)
        fields = list(zip(*cells, strict=True))
        values = list(map(join_cells, fields))
    texts = [text or "" for text in checked_texts(values, max_characters)]
    names = [str(frame.columns[position]) for position in positions]
    return Records(frame, texts, names, fields if len(positions) > 1 else ())


def as_frame(rows: Any) -> pd.DataFrame:
    """Return rows as a data frame. Plain texts get the column `text`."""
    if hasattr(rows, "to_arrow") and hasattr(rows, "columns"):  # A data frame of Polars.
        rows = rows.to_arrow()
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


def profiles(frame: pd.DataFrame) -> list[Profile]:
    """Describe the columns as those of a file are."""
    heads = (map(_spelt, own.tolist()) for _, own in frame.head(HEAD_ROWS).items())
    return [
        Profile(at, str(name), [text[:_PROFILED_CHARACTERS] for text in head if text.strip()])
        for at, (name, head) in enumerate(zip(frame.columns, heads, strict=True))
    ]


def column_position(frame: pd.DataFrame, wanted: Any) -> int:
    """Return where a column is, given its label, or else its name or place as in a file."""
    labels = list(frame.columns)
    if labels.count(wanted) == 1:
        return labels.index(wanted)
    return named_column(profiles(frame), wanted, "The table").position


def labels_at(frame: pd.DataFrame, positions: Ints) -> Any:
    """Return the labels of these rows, and a missing value for the position -1."""
    return cells_at(nullable(labels_of(frame.index)), positions).array


def pairs_frame(links: Links, first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Return links between rows as the rows' labels and their score, the highest first."""
    pairs = highest_first(links)
    ends = labels_at(first, pairs["first"]), labels_at(second, pairs["second"])
    return pd.DataFrame({"first": ends[0], "second": ends[1], "similarity": pairs["value"]})


def with_columns(
    frame: pd.DataFrame, added: Sequence[tuple[Any, Any]], **about: Any
) -> pd.DataFrame:
    """Return the rows with new columns, which never replace their own, and `about` as `attrs`."""
    result = frame.copy(deep=False)
    names = distinct_names([*map(str, frame.columns), *(str(name) for name, _ in added)])
    for name, (wanted, values) in zip(names[frame.shape[1] :], added, strict=True):
        if name != str(wanted):
            log.warning("The rows have their own %s. The new column is called %s.", wanted, name)
        # With its type stated, a column of objects is not converted.
        column = pd.Series(values, result.index, _stated_type(values))
        result.insert(result.shape[1], name, column)
    result.attrs = about
    return result


def _stated_type(values: Any) -> Any:
    is_objects = isinstance(values, pd.arrays.NumpyExtensionArray) and values.dtype.kind == "O"
    return object if is_objects else None


def _text_columns(frame: pd.DataFrame, given: Any, prefix: str, usual: Sequence[str]) -> list[int]:
    layout = Layout(naming="arguments", prefix=prefix)
    if given is not None:
        wanted = list(given) if is_sequence(given) else [given]
        if not wanted:
            raise DataError(f"{layout.option('columns', [])} names no column.")
        return [column_position(frame, name) for name in wanted]
    if usual and set(usual) <= set(map(str, frame.columns)):
        return [list(map(str, frame.columns)).index(name) for name in usual]
    if len(usual) > 1:
        raise NoColumnError(
            f"This table lacks some of the columns {', '.join(usual)}. Choose with "
            f"{layout.option('columns')}."
        )
    columns = profiles(frame)
    found = find_record_text(columns, layout, "the table")
    # Python shows only warnings unless told otherwise, and passing over words deserves one.
    passed_over = any(each.is_prose for each in columns if each != found)
    log.log(logging.WARNING if passed_over else logging.INFO, "Taking the texts from %s.", found)
    return [found.position]


def _spelt(cell: Any) -> str:
    """Return a cell as text. A column of years becomes floats if it has a gap."""
    if is_missing(cell):
        return ""
    is_whole = isinstance(cell, float | np.floating) and float(cell).is_integer()
    text = cell_text(int(cell) if is_whole else cell)
    return text if text.strip() else ""
