"""Saves rows as an index, adds to one, and keeps the last ones that were searched in memory."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from sts.data.tables.cells import Formula
from sts.data.tables.parquet import arrow_array
from sts.data.tables.writing import distinct_names
from sts.errors import ConfigError, FormatError
from sts.loading import as_model
from sts.model import RETRIEVAL_MODEL
from sts.model.model import Model
from sts.retrieval import INDEX_MANIFEST
from sts.retrieval.distinct import collapse_repeats
from sts.storage.locks import locked
from sts.tasks.indexes.adding import FILE_LABELS, File, first_rows, lost_rows, with_rows
from sts.tasks.indexes.folder import (
    Index,
    check_destination,
    index_version,
    load_index,
    stored_rows,
)
from sts.tasks.indexes.rows import StoredRows, check_storable
from sts.tasks.jobs import start_job
from sts.tasks.rows.cells import arrow_dtype
from sts.tasks.rows.files import FileRows
from sts.tasks.rows.frames import FrameRows, as_rows
from sts.validation import check_flag
from sts.wording import counted

log = logging.getLogger(__name__)

_FILES_NAMED = 3


def index(
    rows: Any,
    folder: str | Path,
    *,
    columns: Any = None,
    model: str | Path | Model | None = None,
    add: bool = False,
    replace: bool = False,
    workers: int = -1,
) -> None:
    """Save rows with their vectors and their model, so that `search` need not encode them again.

    Args:
        rows: A list, array or series of texts, a data frame, or a list of records.
        folder: Where to write, whole or not at all.
        columns: The column of text, or several that make up a record. One is found as in a file.
        model: A `Model`, or anything that `load` takes. The default is `fast`, or the index's own.
        add: Whether to add the rows to the index in `folder`. Only new texts are encoded, and rows
            that were added before are left out. Rows that are labelled 0, 1, 2 and so on, or with
            a number that is taken, are numbered on.
        replace: Whether to discard the rows of an index in `folder`. Without it, an index is
            replaced only if all its rows are among the new ones.
        workers: The number of processes; -1 is as many as pay off.

    Raises:
        StsError: If the rows or the folder will not do, the index has another model, or its
            rows would be lost.
    """
    place = Path(folder).expanduser()
    old = index_to_extend(place, model, add, replace)
    loaded = old.model if old else as_model(model or RETRIEVAL_MODEL)
    new = as_rows(rows, columns, loaded.max_characters, usual=old.columns if old else ())
    save_index(new, place, loaded, add, replace, workers)


def index_to_extend(
    folder: Path, model: str | Path | Model | None, add: bool, replace: bool
) -> Index | None:
    """Check these arguments of `index`, and return the index in `folder` if rows are to join it."""
    if check_flag("add", add) & check_flag("replace", replace):
        raise ConfigError(
            "Rows are either added to an index or replace it. Ask for one of the two."
        )
    check_destination(folder)
    return open_index(folder, model) if add else None


def save_index(
    rows: FrameRows | FileRows, folder: Path, model: Model, add: bool, replace: bool, workers: int
) -> None:
    """Encode the rows, and write the index. `index` describes the settings."""
    if isinstance(rows, FileRows):
        given, file = (
            _frame_of(rows),
            File.at(Path(rows.table.name), rows.table.layout.sheet, folder),
        )
    else:
        given, file = rows.frame, None
    with locked(folder):
        old = open_index(folder, model) if add else None  # Another may have added meanwhile.
        frame = _named_as_in(old, given, rows.columns)
        check_storable(frame)
        if old:
            every, is_new = with_rows(StoredRows(old.rows, old.files), frame, file)
            texts = list(compress(rows.texts, is_new))
        else:
            if not replace:
                _check_nothing_lost(folder, frame, file)
            every, texts = first_rows(frame, file), list(rows.texts)
        if texts or not old:
            start = old or Index(model, frame, rows.columns, collapse_repeats([]))
            with start_job("index", model, workers, rows) as job:
                start.extended(job, every, texts).save(folder)
    if repeats := len(frame) - len(texts):
        log.warning(f"Left out {counted(repeats, 'row')} that the index has already.")
    total = f" It now holds {len(every.frame):,}." if old else ""
    log.info(f"Saved {counted(len(texts), 'row')} in the index {folder}.{total}")


def open_index(folder: str | Path, model: str | Path | Model | None = None) -> Index:
    """Return the index in a folder, which is read once. It must have been made by `model`."""
    folder = Path(folder).expanduser()
    if (version := index_version(folder)) is None:
        raise FormatError(
            f"{str(folder)[:200]!r} is not an index: it is no folder with {INDEX_MANIFEST}. Make "
            "one with `sts index`."
        )
    found = _cached(folder, version)
    if model is not None and not _has_model(found, as_model(model)):
        raise ConfigError(
            f"The index {folder} was made with {found.model.edition or 'another model'}, and the "
            "model that was given is not that. Leave the model out, or build the index again."
        )
    return found


@lru_cache(maxsize=2)
def _cached(folder: Path, _version: object) -> Index:
    return load_index(folder)


@lru_cache(maxsize=2)
def _has_model(found: Index, model: Model) -> bool:
    return found.model is model or found.has_model(model)


def _check_nothing_lost(folder: Path, frame: pd.DataFrame, file: File | None) -> None:
    """Refuse to replace an index that has other rows than these, or than their file once had."""
    if (old := stored_rows(folder)) is None or not len(lost := lost_rows(old, frame, file)):
        return
    names = lost.index.unique("file") if lost.index.names == FILE_LABELS else [""]
    origins = ", ".join(str(name or "Python") for name in names[:_FILES_NAMED])
    more = " and others" if len(names) > _FILES_NAMED else ""
    add, replace = ("--add", "--replace") if file else ("add=True", "replace=True")
    raise ConfigError(
        f"The index {folder} has {counted(len(lost), 'row')} from {origins}{more}, which would be "
        f"lost. Use {add} to keep its rows, or {replace} to discard them."
    )


def _named_as_in(old: Index | None, frame: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Return the rows with distinct names for their columns, and the index's for those of text."""
    frame = frame.set_axis(distinct_names(list(map(str, frame.columns))), axis=1)
    if old and len(columns) == len(old.columns) and not set(old.columns) & set(frame.columns):
        return frame.rename(columns=dict(zip(columns, old.columns, strict=True)))
    return frame


def _frame_of(rows: FileRows) -> pd.DataFrame:
    """Return a file's rows with their cells as they were read, labelled by their lines."""

    def column(position: int) -> pd.Series:
        cells, own = [row.cells[position] for row in read], rows.types.get(position)
        is_typed = own is not None and arrow_dtype(own) is not None
        if is_typed and (array := arrow_array(cells, own)) is not None:
            return pd.Series(pd.arrays.ArrowExtensionArray(array))
        return pd.Series([str(c) if isinstance(c, Formula) else c for c in cells], dtype=object)

    read, names = list(rows.table), distinct_names(rows.names)
    return pd.DataFrame({name: column(at) for at, name in enumerate(names)}).set_axis(rows.lines)
