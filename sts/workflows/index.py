"""Saves the rows of a file as an index, labelled by their file and their line."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from sts.data.tables.grid import Absent, Formula
from sts.data.tables.table import Table
from sts.data.tables.writing import distinct_names
from sts.model import DEFAULT_MODEL
from sts.workflows.inputs import Source, job_on, loading, open_lists

if TYPE_CHECKING:
    from sts.workflows.frames.records import Records

log = logging.getLogger(__name__)


def index_file(
    source: Source, folder: str, model: str | None, *, add: bool = False, workers: int = -1
) -> None:
    """Save the rows of a file with their vectors.

    Args:
        source: The file.
        folder: Where to write.
        model: The model, as `sts.load` takes it. The default is `fast`, or the index's own.
        add: Whether to add the rows to the index in `folder`, in place of replacing it.
        workers: The number of processes; -1 is as many as pay off.
    """
    from sts.retrieval.index import check_destination
    from sts.workflows.frames.index import index, open_index

    check_destination(Path(folder).expanduser())
    old = open_index(folder, model) if add else None
    with (
        loading(model or DEFAULT_MODEL, source.layout.max_characters) as load,
        open_lists(source.within(old.model if old else None), usual=old.columns if old else ()) as (
            table,
        ),
        job_on(source.path, folder),
    ):
        index(_records(table), folder, model=None if old else load(), add=add, workers=workers)
        total = f" It now holds {len(old.rows) + len(table):,}." if old else ""
        log.info(f"Saved {len(table):,} row(s) in the index {folder}.{total}")


def _records(table: Table) -> "Records":
    import pandas as pd

    from sts.workflows.frames.records import Records

    rows, names = list(table), distinct_names(table.names)
    cells = [
        [
            None if cell is Absent.KEY else str(cell) if isinstance(cell, Formula) else cell
            for cell in row.cells
        ]
        for row in rows
    ]
    labels = pd.MultiIndex.from_product(
        [[Path(table.name).name], [row.line for row in rows]], names=["file", "line"]
    )
    columns = [names[position] for position in table.text_columns]
    return Records(
        pd.DataFrame(cells, labels, names, dtype=object), [row.texts[0] for row in rows], columns
    )
