"""Stores the rows of an index as Parquet, so that each cell reads back in its value and its type.

A column whose type Arrow has is stored as that. Any other, such as one of mixed objects, holds each
cell as tagged JSON. The file's metadata records each column's type, and where the rows came from.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sts.data.tables.writing import distinct_names
from sts.errors import DataError
from sts.migrations.indexes import rows_of_format_1
from sts.tasks.indexes.tagged import from_json, to_json

_METADATA = b"sts"


class StoredRows(NamedTuple):
    """Holds the rows of an index.

    Attributes:
        frame: The rows. Those from files are labelled by `file` and `line`.
        files: For each name in `file`, the paths by which that file is recognised. Format 1 did not
            record them.
    """

    frame: pd.DataFrame
    files: Mapping[str, Sequence[str]]


def write_rows(rows: StoredRows, path: Path) -> None:
    """Write rows whose columns have distinct names, and which passed `check_storable`."""
    frame, columns = rows.frame, _columns(rows.frame)
    arrays, types = zip(*(_stored(column) for _, column in columns), strict=True)
    about = {"labels": list(frame.index.names), "types": types, "files": dict(rows.files)}
    names = distinct_names([name for name, _ in columns])
    pq.write_table(pa.table(list(arrays), names, metadata={_METADATA: to_json(about)}), path)


def read_rows(path: Path) -> StoredRows:
    """Return the rows that `write_rows` wrote, or those of an index in format 1."""
    with pq.ParquetFile(path) as file:
        table = file.read()
    if _METADATA not in (table.schema.metadata or {}):
        return StoredRows(rows_of_format_1(table), {})
    about = from_json(table.schema.metadata[_METADATA].decode())
    columns = list(map(_restored, table.columns, about["types"]))
    width = len(columns) - len(about["labels"])
    frame = pd.DataFrame(dict(zip(table.column_names[:width], columns, strict=False)))
    return StoredRows(frame.set_axis(as_index(columns[width:], about["labels"])), about["files"])


def check_storable(frame: pd.DataFrame) -> None:
    """Refuse rows with a column that would not read back as it is."""
    for name, column in _columns(frame):
        try:
            column.head(1).repeat(2)  # A search selects rows, which not every type allows.
            array, described = _stored(column)
            pq.write_table(pa.table({name: array}), stream := pa.BufferOutputStream())
            read = pq.ParquetFile(stream.getvalue()).read()[0]
            if _restored(read, from_json(to_json(described))).dtype != column.dtype:
                raise TypeError(f"its type, {column.dtype}, would change")
        except (pa.ArrowException, TypeError, ValueError, RecursionError) as error:
            raise DataError(
                f"An index cannot hold the column {name!r} exactly: {error}. Convert it, for "
                "example to text, or leave it out."
            ) from error


def arrow_type(column: pd.Series) -> Any:
    """Return the type that holds a column in Arrow, or None if its cells must be tagged."""
    dtype = column.dtype
    if isinstance(dtype, pd.SparseDtype | pd.IntervalDtype | pd.PeriodDtype):
        return None
    is_typed = hasattr(dtype, "__from_arrow__") or dtype.kind in "biufmM"
    return pa.array(column.iloc[:0]).type if is_typed else None


def as_index(levels: Sequence[pd.Series], names: Sequence[Any]) -> pd.Index:
    """Return the labels that have these columns as their levels."""
    own = [pd.Index(level, dtype=level.dtype, tupleize_cols=False) for level in levels]
    return pd.MultiIndex.from_arrays(own, names=names) if own[1:] else own[0].set_names(names)


def levels_of(index: pd.Index) -> list[pd.Series]:
    """Return each level of the labels as a column."""
    levels = map(index.get_level_values, range(index.nlevels))
    return [pd.Series(level, dtype=level.dtype) for level in levels]


def _columns(frame: pd.DataFrame) -> list[tuple[str, pd.Series]]:
    """Return the columns by name, and after them the levels of the labels."""
    labels = [(str(level.name or "index"), level) for level in levels_of(frame.index)]
    return [*frame.items(), *labels]


def _stored(column: pd.Series) -> tuple[Any, dict[str, Any]]:
    """Return a column as an Arrow array, and what `_restored` needs to know of it."""
    dtype = column.dtype
    if (own := arrow_type(column)) is not None:
        return pa.array(column), {
            "dtype": _described(dtype),
            "arrow": _described(pd.ArrowDtype(own)),
        }
    cells = column.tolist()
    if isinstance(dtype, pd.CategoricalDtype):  # With a gap, `tolist` can change its cells.
        categories = [*dtype.categories.tolist(), None]
        cells = [categories[code] for code in column.cat.codes.tolist()]
    return pa.array(map(to_json, cells), pa.large_string()), {"dtype": _described(dtype)}


def _restored(array: Any, about: Mapping[str, Any]) -> pd.Series:
    dtype = _dtype(about["dtype"])
    if "arrow" not in about:
        return _column(from_json(f"[{','.join(array.to_pylist())}]"), dtype)
    # Parquet changes some of Arrow's types, such as seconds to milliseconds.
    array = array.cast(_dtype(about["arrow"]).pyarrow_dtype)
    values = array.to_numpy() if isinstance(dtype, np.dtype) else dtype.__from_arrow__(array)
    return pd.Series(values, dtype=dtype, copy=True)


def _column(cells: list[Any], dtype: Any) -> pd.Series:
    return pd.Series(np.fromiter(cells, object, len(cells)), dtype=object).astype(dtype)


def _described(dtype: Any) -> list[Any]:
    """Return the kind of a column's type and its parts. Most types are settled by their name."""
    if isinstance(dtype, pd.ArrowDtype):
        return ["arrow", pa.schema({"cells": dtype.pyarrow_dtype}).serialize().to_pybytes()]
    if isinstance(dtype, pd.CategoricalDtype):
        own = dtype.categories
        return ["category", own.tolist(), _described(own.dtype), dtype.ordered]
    if isinstance(dtype, pd.SparseDtype):
        return ["sparse", str(dtype.subtype), dtype.fill_value]
    if isinstance(dtype, pd.StringDtype) and dtype.na_value is pd.NA:
        return ["named", f"string[{dtype.storage}]"]
    return ["named", str(dtype)]


def _dtype(described: Sequence[Any]) -> Any:
    match described:
        case "arrow", schema:
            return pd.ArrowDtype(pa.ipc.read_schema(pa.py_buffer(schema)).types[0])
        case "category", categories, own, is_ordered:
            return pd.CategoricalDtype(
                as_index([_column(categories, _dtype(own))], [None]), is_ordered
            )
        case "sparse", subtype, fill_value:
            return pd.SparseDtype(subtype, fill_value)
    # Before pandas 3, texts are objects, and `str` would name NumPy's type.
    return pd.Series(dtype=described[1]).dtype
