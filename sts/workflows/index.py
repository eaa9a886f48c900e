"""Saves the rows of a file as an index, labelled by their file and their line."""

from pathlib import Path
from typing import TYPE_CHECKING

from sts.data.tables.grid import Formula
from sts.data.tables.parquet import arrow_array
from sts.data.tables.table import Table
from sts.data.tables.writing import arrow_types, check_not_input, distinct_names
from sts.model import DEFAULT_MODEL
from sts.workflows.inputs import Source, job_on, loading, open_lists

if TYPE_CHECKING:
    from sts.workflows.frames.records import Records


def index_file(
    source: Source,
    folder: str,
    model: str | None,
    *,
    add: bool = False,
    replace: bool = False,
    workers: int = -1,
) -> None:
    """Save the rows of a file with their vectors.

    Args:
        source: The file.
        folder: Where to write.
        model: The model, as `sts.load` takes it. The default is `fast`, or the index's own.
        add: Whether to add the rows to the index in `folder`.
        replace: Whether to discard the rows that an index in `folder` has from elsewhere.
        workers: The number of processes; -1 is as many as pay off.
    """
    from sts.retrieval.index import check_destination
    from sts.workflows.frames.adding import File
    from sts.workflows.frames.index import open_index, save_rows

    place = Path(folder).expanduser()
    check_destination(place)
    check_not_input(place.rglob("*"), [source.path])
    old = open_index(place, model) if add else None
    own, usual = (source.within(old.model), old.columns) if old else (source, ())
    with (
        loading(model or DEFAULT_MODEL, source.layout.max_characters) as load,
        open_lists(own, usual=usual) as (table,),
        job_on(source.path, folder),
    ):
        file = File.at(Path(table.name), source.layout.sheet, place)
        save_rows(
            _records(table), place, file, None, None if old else load(), add, replace, workers
        )


def _records(table: Table) -> "Records":
    """Return a table's rows with their cells as they were read, labelled by their lines."""
    import pandas as pd

    from sts.workflows.frames.cells import arrow_dtype
    from sts.workflows.frames.records import Records

    def column(position: int) -> pd.Series:
        cells = [row.cells[position] for row in rows]
        is_typed = position in types and arrow_dtype(types[position]) is not None
        if is_typed and (array := arrow_array(cells, types[position])) is not None:
            return pd.Series(pd.arrays.ArrowExtensionArray(array))
        return pd.Series([str(c) if isinstance(c, Formula) else c for c in cells], dtype=object)

    rows, names, types = list(table), distinct_names(table.names), arrow_types(table)
    frame = pd.DataFrame({name: column(position) for position, name in enumerate(names)})
    columns = [names[position] for position in table.text_columns]
    texts = [row.texts[0] for row in rows]
    return Records(frame.set_axis([row.line for row in rows]), texts, columns)
