"""Saves rows with their vectors and their model as a folder, and reads them back.

index.json      the format's version, the model's identity, and the other files' checksums
model/          the model, as `Model.save` writes it
rows.parquet    the rows as they were given, with their labels and the files that they came from
texts.json      each distinct text once
numbers.npy     each row's place among those
vectors.npy     a vector for each distinct text, if the model has an encoder
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from sts.arrays import Floats
from sts.errors import FormatError
from sts.model.model import Model, editions_of, load_model, model_checksum
from sts.retrieval import INDEX_MANIFEST
from sts.retrieval.distinct import Distinct, collapse_repeats
from sts.retrieval.job import Job
from sts.retrieval.space import Space, build_spaces
from sts.storage.atomic import atomic_folder, check_replaceable, wait_for_swap
from sts.storage.digests import file_sha256
from sts.storage.manifests import read_sealed, write_sealed
from sts.tasks.indexes.rows import StoredRows, read_rows, write_rows
from sts.version import __version__

FORMAT_VERSION = 2
_MODEL, _ROWS, _TEXTS = "model", "rows.parquet", "texts.json"
_NUMBERS, _VECTORS = "numbers.npy", "vectors.npy"


@dataclass(frozen=True, eq=False)
class Index:
    """Holds rows that are ready to be searched.

    Attributes:
        model: The model that made the vectors, and scores.
        rows: The rows.
        columns: The names of the columns that make up a row's text.
        distinct: The rows' texts.
        vectors: The vector of each distinct text, or None if there are none or no encoder.
        files: The paths of the files that the rows came from, by their names in the rows' labels.
    """

    model: Model
    rows: pd.DataFrame
    columns: Sequence[str]
    distinct: Distinct
    vectors: Floats | None = None
    files: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def extended(self, job: Job, rows: StoredRows, texts: Sequence[str]) -> "Index":
        """Return the index of `rows`, which are its own and then more with these `texts`."""
        known = self.distinct
        merged = collapse_repeats([*known.texts, *texts])
        numbers = np.append(known.numbers, merged.numbers[len(known.texts) :])
        vectors, new = self.vectors, merged.texts[len(known.texts) :]
        if job.encoder and new:
            added = job.vectors(new)
            vectors = added if vectors is None else np.vstack([vectors, added])
        distinct = Distinct(merged.texts, numbers)
        return Index(self.model, rows.frame, self.columns, distinct, vectors, rows.files)

    def spaces(self, job: Job, method: str) -> list[Space]:
        """Return the spaces that a settled `method` names."""
        stored = [] if self.vectors is None else [Space("embedding", self.vectors, job.vectors)]
        return [
            *(stored if method in ("embedding", "both") else ()),
            *(self._trigrams if method in ("tfidf", "both") else ()),
        ]

    def has_model(self, other: Model) -> bool:
        """Tell whether a model gives the scores that this one's does."""
        return _identity(other) == _identity(self.model)

    def save(self, folder: Path) -> None:
        """Write the index in place of any earlier one, whole or not at all."""
        check_destination(folder)
        with atomic_folder(folder.resolve()) as staging:
            self.model.save(staging / _MODEL)
            write_rows(StoredRows(self.rows, self.files), staging / _ROWS)
            (staging / _TEXTS).write_text(json.dumps(self.distinct.texts), encoding="ascii")
            np.save(staging / _NUMBERS, self.distinct.numbers)
            if self.vectors is not None:
                np.save(staging / _VECTORS, self.vectors)
            files = sorted(path for path in staging.rglob("*") if path.is_file())
            manifest = {
                "format_version": FORMAT_VERSION,
                "sts_version": __version__,
                "model": editions_of(self.model) | {"sha256": _identity(self.model)},
                "rows": len(self.rows),
                "columns": list(self.columns),
                "files": {
                    each.relative_to(staging).as_posix(): file_sha256(each) for each in files
                },
            }
            write_sealed(staging / INDEX_MANIFEST, manifest)

    @cached_property
    def _trigrams(self) -> list[Space]:
        texts = self.distinct.texts
        return build_spaces(Job(self.model), texts, "tfidf") if texts else []


def load_index(folder: Path) -> Index:
    """Return the index that a folder holds. If it is replaced meanwhile, the new one is read."""
    while True:
        before = index_version(folder)
        try:
            found = _read_index(folder)
        except Exception:
            # The files of two indexes can fail together in any way.
            if index_version(folder) == before:
                raise
        else:
            if index_version(folder) == before:
                return found


def index_version(folder: Path) -> tuple[int, bytes] | None:
    """Return a value that changes whenever an index is replaced, or None if there is no index."""
    # A second try follows a swap that began after the first wait.
    for _ in range(2):
        wait_for_swap(folder)
        with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return folder.stat().st_ino, (folder / INDEX_MANIFEST).read_bytes()
    return None


def stored_rows(folder: Path) -> StoredRows | None:
    """Return the rows in a folder, even if the rest of its index is damaged, or else None."""
    try:
        return read_rows(folder / _ROWS)
    except PermissionError:
        raise
    except (OSError, ValueError, KeyError):  # The file is missing or damaged.
        return None


def check_destination(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier index, since saving replaces it."""
    own = {INDEX_MANIFEST, _MODEL, _ROWS, _TEXTS, _NUMBERS, _VECTORS}
    # Any one of these names may be that of a user's file.
    is_index = sum((folder / name).exists() for name in (INDEX_MANIFEST, _NUMBERS, _TEXTS)) > 1
    check_replaceable(folder, "an index", own if is_index else set())


def _read_index(folder: Path) -> Index:
    manifest = read_sealed(folder / INDEX_MANIFEST, "search index", FORMAT_VERSION)
    for name, checksum in manifest["files"].items():
        if not (folder / name).is_file():
            raise _damaged(folder, f"{name} is missing")
        if file_sha256(folder / name) != checksum:
            raise _damaged(folder, f"{name} has changed")
    rows = read_rows(folder / _ROWS)
    return Index(
        load_model(folder / _MODEL),
        rows.frame,
        manifest["columns"],
        Distinct(json.loads((folder / _TEXTS).read_bytes()), np.load(folder / _NUMBERS)),
        np.load(folder / _VECTORS) if _VECTORS in manifest["files"] else None,
        rows.files,
    )


def _identity(model: Model) -> str:
    return model_checksum(replace(model, max_characters=1))


def _damaged(folder: Path, fault: str) -> FormatError:
    return FormatError(f"The index {folder} is damaged: {fault}. Build it again with `sts index`.")
