"""Reads and writes Parquet files. Their rows are numbered as if they were lines."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any

from sts.data.tables.grid import Absent, Cell, Grid, Record, as_text
from sts.data.tables.spool import spooled
from sts.errors import DataError
from sts.parallel.executor import chunked

_BATCH_ROWS = 4096
# Without these, a whole row group is read at once, which may be the whole file.
_STREAMING = {"buffer_size": 1 << 16, "pre_buffer": False}

_TYPES = {
    bool: "bool",
    float: "double",
    str: "string",
    bytes: "binary",
    datetime.datetime: "timestamp[us]",
    datetime.date: "date32",
    datetime.time: "time64[us]",
}
_EXACT_INT = "an integer that a double holds too"
_LIST = "list of "
_TEXT = "anything else, spelt out"


def read_parquet(path: Path, name: str) -> Grid:
    """Read a Parquet file in batches."""
    import pyarrow.parquet as pq

    with _reading(name):
        schema = pq.read_schema(path)
        names, types = tuple(schema.names), tuple(schema.types)

    def records() -> Iterator[Record]:
        number = 0
        with (
            _reading(name),
            pq.ParquetFile(path, page_checksum_verification=True, **_STREAMING) as file,
        ):
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    yield number, list(cells)
            if names and number != file.metadata.num_rows:
                raise ValueError(f"it holds {number:,} of its {file.metadata.num_rows:,} rows")

    return Grid("parquet", records, names, arrow_types=types)


def write_parquet(
    path: Path, names: Sequence[str], rows: Iterable[list[Cell]], types: Sequence[Any]
) -> None:
    """Write a Parquet file whose first columns have the Arrow `types`.

    Any other column takes the type that holds all its cells, or else becomes text.
    """
    import pyarrow as pa
    import pyarrow.parquet as pq

    kinds = [set[str]() for _ in names]

    def columns_of(batch: Sequence[list[Cell]]) -> list[list[Cell]]:
        columns = [
            [None if cell is Absent.KEY else cell for cell in cells]
            for cells in zip(*batch, strict=True)
        ]
        for seen, cells, given in zip_longest(kinds, columns, types):
            if given is None:
                seen.update(_kinds(cells))
            elif not _holds(given, cells):
                seen.add(_TEXT)
        return columns

    # The last row can still change a column's type, so batches wait on disk until it is known.
    with spooled(map(columns_of, chunked(rows, _BATCH_ROWS))) as batches:
        settled = [
            _type_for(seen) if seen or given is None else given
            for seen, given in zip_longest(kinds, types)
        ]
        schema = pa.schema(zip(names, settled, strict=True))
        with pq.ParquetWriter(path, schema, write_page_checksum=True) as writer:
            for columns in batches():
                writer.write_table(pa.table(list(map(_array, columns, settled)), schema=schema))


def _holds(arrow_type: Any, cells: list[Cell]) -> bool:
    import pyarrow as pa

    try:
        pa.array(cells, arrow_type)
    except (pa.ArrowException, OverflowError):
        return False
    return True


def _kinds(cells: Iterable[Cell]) -> Iterator[str]:
    """Yield the cells' kinds. Arrow would take 5 beside a date for a time, and true for 1.0."""
    for cell in cells:
        if isinstance(cell, list):
            yield from (_LIST + kind for kind in ("", *_kinds(cell)))
        elif type(cell) is int:
            yield _EXACT_INT if abs(cell) <= 2**53 else "int64" if abs(cell) < 2**63 else _TEXT
        elif cell is not None:
            yield _TEXT if getattr(cell, "tzinfo", None) else _TYPES.get(type(cell), _TEXT)


def _type_for(kinds: set[str]) -> Any:
    import pyarrow as pa

    if kinds and all(kind.startswith(_LIST) for kind in kinds):
        inner = {kind.removeprefix(_LIST) for kind in kinds} - {""}
        item = _type_for(inner)
        return pa.string() if item == pa.string() and inner != {"string"} else pa.list_(item)
    if _EXACT_INT in kinds:
        kinds = kinds - {_EXACT_INT} | {"double" if "double" in kinds else "int64"}
    if len(kinds) > 1 or _TEXT in kinds:
        return pa.string()
    return pa.type_for_alias(min(kinds, default="null"))


def _array(cells: list[Cell], arrow_type: Any) -> Any:
    import pyarrow as pa

    if arrow_type == pa.string():
        cells = [None if cell is None else as_text(cell) for cell in cells]
    return pa.array(cells, arrow_type)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise DataError(f"{name} is not a readable Parquet file ({error}).") from error
