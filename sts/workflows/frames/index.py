"""Saves rows as an index, adds to one, and keeps the last ones that were searched in memory."""

import logging
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from sts.data.tables.writing import distinct_names
from sts.errors import ConfigError, FormatError
from sts.model import DEFAULT_MODEL
from sts.model.model import Model
from sts.retrieval import INDEX_MANIFEST
from sts.retrieval.distinct import collapse_repeats
from sts.retrieval.index import Index, check_destination, index_version, load_index, stored_rows
from sts.retrieval.job import start_job
from sts.retrieval.rows import Rows, check_storable
from sts.storage.locks import locked
from sts.text.display import counted
from sts.validation import check_flag
from sts.workflows.frames.adding import FILE_LABELS, File, first_rows, lost_rows, with_rows
from sts.workflows.frames.records import Records, as_records
from sts.workflows.models import as_model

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
    save_rows(rows, Path(folder).expanduser(), None, columns, model, add, replace, workers)


def save_rows(
    rows: Any,
    folder: Path,
    file: File | None,
    columns: Any,
    model: str | Path | Model | None,
    add: bool,
    replace: bool,
    workers: int,
) -> None:
    """Do what `index` does. The rows may be those of a `file`, with their lines as labels."""
    if check_flag("add", add) & check_flag("replace", replace):
        raise ConfigError(
            "Rows are either added to an index or replace it. Ask for one of the two."
        )
    check_destination(folder)
    with locked(folder):
        old = open_index(folder, model) if add else None
        loaded = old.model if old else as_model(model or DEFAULT_MODEL)
        new = as_records(rows, columns, loaded.max_characters, usual=old.columns if old else ())
        frame = _named_as_in(old, new)
        check_storable(frame)
        if old:
            every, is_new = with_rows(Rows(old.rows, old.files), frame, file)
            texts = list(compress(new.texts, is_new))
        else:
            if not replace:
                _check_nothing_lost(folder, frame, file)
            every, texts = first_rows(frame, file), new.texts
        if texts or not old:
            start = old or Index(loaded, frame, new.columns, collapse_repeats([]))
            with start_job(loaded, workers, "index", texts) as job:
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
    return found.has_model(model)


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


def _named_as_in(old: Index | None, new: Records) -> pd.DataFrame:
    """Return the rows with distinct names for their columns, and the index's for those of text."""
    frame = new.frame.set_axis(distinct_names(list(map(str, new.frame.columns))), axis=1)
    if old and len(new.columns) == len(old.columns) and not set(old.columns) & set(frame.columns):
        return frame.rename(columns=dict(zip(new.columns, old.columns, strict=True)))
    return frame
