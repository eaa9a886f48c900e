"""Saves rows as an index, adds to one, and keeps the last ones that were searched in memory."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from sts.data.tables.writing import distinct_names
from sts.errors import ConfigError, FormatError
from sts.model import DEFAULT_MODEL
from sts.model.model import Model
from sts.retrieval import INDEX_MANIFEST
from sts.retrieval.distinct import collapse_repeats
from sts.retrieval.index import Index, check_destination, load_index
from sts.retrieval.job import start_job
from sts.settings import cache_dir
from sts.storage.digests import json_sha256
from sts.workflows.frames.records import Records, as_records
from sts.workflows.models import as_model


def index(
    rows: Any,
    folder: str | Path,
    *,
    columns: Any = None,
    model: str | Path | Model | None = None,
    add: bool = False,
    workers: int = -1,
) -> None:
    """Save rows with their vectors and their model, so that `search` need not encode them again.

    Args:
        rows: A list, array or series of texts, a data frame, or a list of records.
        folder: Where to write, whole or not at all. It may hold an earlier index.
        columns: The column of text, or several that make up a record. One is found as in a file.
        model: A `Model`, or anything that `load` takes. The default is `fast`, or the index's own.
        add: Whether to add the rows to the index in `folder`, in place of replacing it. Only new
            texts are encoded. Rows that are labelled 0, 1, 2 and so on are numbered on.
        workers: The number of processes; -1 is as many as pay off.

    Raises:
        StsError: If the rows or the folder will not do, or the index has another model.
    """
    from filelock import FileLock

    folder = Path(folder).expanduser()
    check_destination(folder)
    # Of two processes that add at once, one would lose its rows.
    with FileLock(cache_dir() / "scoring" / f"{json_sha256(folder.resolve())[:20]}.lock"):
        old = open_index(folder, model) if add else None
        loaded = old.model if old else as_model(model or DEFAULT_MODEL)
        new = as_records(rows, columns, loaded.max_characters, usual=old.columns if old else ())
        frame = new.frame.set_axis(distinct_names(list(map(str, new.frame.columns))), axis=1)
        every = _appended(old, new._replace(frame=frame)) if old else frame
        old = old or Index(loaded, frame, new.columns, collapse_repeats([]))
        with start_job(loaded, workers, "index", new.texts) as job:
            old.extended(job, every, new.texts).save(folder)


def open_index(folder: str | Path, model: str | Path | Model | None = None) -> Index:
    """Return the index in a folder, which is read once. It must have been made by `model`."""
    folder = Path(folder).expanduser()
    if not (folder / INDEX_MANIFEST).is_file():
        raise FormatError(
            f"{str(folder)[:200]!r} is not an index: it is no folder with {INDEX_MANIFEST}. Make "
            "one with `sts index`."
        )
    found = _cached(folder, (folder / INDEX_MANIFEST).read_bytes())
    if model is not None and not _has_model(found, as_model(model)):
        raise ConfigError(
            f"The index {folder} was made with {found.model.edition or 'another model'}, and the "
            "model that was given is not that. Leave the model out, or build the index again."
        )
    return found


@lru_cache(maxsize=2)
def _cached(folder: Path, _manifest: bytes) -> Index:
    return load_index(folder)


@lru_cache(maxsize=2)
def _has_model(found: Index, model: Model) -> bool:
    return found.has_model(model)


def _appended(old: Index, new: Records) -> pd.DataFrame:
    rows, frame = old.rows, new.frame
    if len(new.columns) == len(old.columns) and not set(old.columns) & set(frame.columns):
        frame = frame.rename(columns=dict(zip(new.columns, old.columns, strict=True)))
    if frame.index.equals(pd.RangeIndex(len(frame))):
        frame = frame.set_axis(frame.index + len(rows))
    if frame.index.nlevels != rows.index.nlevels:  # Rows from files are labelled by file and line.
        rows, frame = (_by_file(each) for each in (rows, frame))
    return pd.concat([rows, frame])


def _by_file(frame: pd.DataFrame) -> pd.DataFrame:
    if frame.index.names == ["file", "line"]:
        return frame
    labels = [[""] * len(frame), frame.index.to_flat_index()]
    return frame.set_axis(pd.MultiIndex.from_arrays(labels, names=["file", "line"]))
