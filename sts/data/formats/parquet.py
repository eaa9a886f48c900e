"""Parquet files. Their rows are numbered as if they were lines."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sts.data.formats.grid import Absent, Cell, Grid, Record, as_text
from sts.support.errors import DataError
from sts.support.parallel import chunked

_BATCH_ROWS = 4096


def read_parquet(path: Path, name: str) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    faults = (pa.ArrowException, OSError, ValueError)
    try:
        schema = pq.read_schema(path)
    except faults as error:
        raise _unreadable(name, error) from error

    def records() -> Iterator[Record]:
        try:
            with pq.ParquetFile(path) as file:
                rows = (
                    list(cells)
                    for batch in file.iter_batches(_BATCH_ROWS)
                    for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True)
                )
                yield from enumerate(rows, 1)
        except faults as error:
            raise _unreadable(name, error) from error

    types = dict(zip(schema.names, schema.types, strict=True))
    return Grid("parquet", records, tuple(schema.names), arrow_types=types)


def write_parquet(
    path: Path, names: Sequence[str], rows: Iterable[list[Cell]], types: Mapping[str, Any]
) -> None:
    """A column not in `types` takes the type that holds all its cells, or else becomes text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    # The last row can still change a column's type, so batches wait on disk until it is known.
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:
        parts, settled = list[Path](), [types.get(name, pa.null()) for name in names]
        for batch in chunked(rows, _BATCH_ROWS):
            columns = zip(names, zip(*batch, strict=True), strict=True)
            arrays = [_array(cells, types.get(name)) for name, cells in columns]
            settled = list(map(_common_type, settled, (array.type for array in arrays)))
            parts.append(Path(folder, str(len(parts))))
            pq.write_table(pa.table(arrays, names=list(names)), parts[-1])
        schema = pa.schema(zip(names, settled, strict=True))
        with pq.ParquetWriter(path, schema) as writer:
            for part in parts:
                with pq.ParquetFile(part) as file:
                    arrays = list(map(_converted, file.read().columns, settled))
                writer.write_table(pa.table(arrays, schema=schema))


def _array(cells: Sequence[Cell], type: Any) -> Any:
    import pyarrow as pa

    present = [None if cell is Absent.KEY else cell for cell in cells]
    try:
        # Objects of JSON need not share their keys, so they are stored as its text.
        if type or not any(isinstance(cell, dict) for cell in present):
            return pa.array(present, type)
    except (pa.ArrowException, OverflowError):
        pass
    return pa.array([None if cell is None else as_text(cell) for cell in present], pa.string())


def _common_type(one: Any, other: Any) -> Any:
    import pyarrow as pa

    schemas = [pa.schema([("column", one)]), pa.schema([("column", other)])]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()


def _converted(column: Any, type: Any) -> Any:
    return column if column.type == type else _array(column.to_pylist(), type)


def _unreadable(name: str, error: Exception) -> DataError:
    return DataError(f"{name} is not a readable Parquet file ({error}).")
