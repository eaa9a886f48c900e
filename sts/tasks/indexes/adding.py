"""Joins new rows to those of an index, so that each is there once, with a label of its own."""

import logging
import os
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from sts.arrays import Mask
from sts.data.tables.cells import Absent
from sts.errors import DataError
from sts.migrations.indexes import is_file_of_format_1
from sts.tasks.indexes.rows import StoredRows, as_index, levels_of
from sts.tasks.indexes.tagged import to_json
from sts.tasks.rows.cells import cells_at, labels_of, listed, stacked
from sts.wording import counted

log = logging.getLogger(__name__)

FILE_LABELS = ["file", "line"]
_FROM_PYTHON = ""


class File(NamedTuple):
    """Identifies a file whose rows are indexed.

    Attributes:
        name: The path as the user gave it.
        paths: Its absolute path, and its path from the index. One of them still holds after the
            index has moved, with the file or without. Standard input has none.
    """

    name: str
    paths: list[str]

    @classmethod
    def at(cls, path: Path, sheet: object, index: Path) -> Self:
        """Return the file at a path. Each sheet that is asked for counts as a file of its own."""
        paths = [str(path.resolve()), os.path.relpath(path.resolve(), index.resolve())]
        part = "" if sheet is None else f"#{sheet}"
        return cls(str(path), [each + part for each in paths if path.is_file()])

    def names_in(self, rows: StoredRows) -> list[str]:
        """Return the names under which an index has rows of this file, the earliest first."""

        def is_this(name: str) -> bool:
            if (paths := rows.files.get(name)) is None:
                return is_file_of_format_1(name, self.name)
            return paths == self.paths or not set(paths).isdisjoint(self.paths)

        return list(filter(is_this, _files(rows.frame).unique()))


def first_rows(frame: pd.DataFrame, file: File | None) -> StoredRows:
    """Return the rows of a new index. Those of a file are given with their lines as labels."""
    if file is None:
        return StoredRows(frame, {})
    name = Path(file.name).name
    return StoredRows(_in_file(frame, name), {name: file.paths})


def lost_rows(old: StoredRows, frame: pd.DataFrame, file: File | None) -> pd.DataFrame:
    """Return the rows that an index of `frame` would lack, except those of an edit of its file."""
    own = file.names_in(old)[:1] if file and file.paths else []
    others = old.frame[~_files(old.frame).isin(own)]
    return others[~_is_among(others, frame)]


def with_rows(old: StoredRows, frame: pd.DataFrame, file: File | None) -> tuple[StoredRows, Mask]:
    """Return the rows of an index with those of `frame` that it lacks, and which those are."""
    if file is None:
        new, is_new = _new_from_python(old.frame, frame)
        return StoredRows(_stacked(old.frame, new), old.files), is_new
    files, own = _files(old.frame), file.names_in(old)
    is_new = ~_is_among(frame, old.frame[files.isin(own)])
    lines, taken = frame.index[is_new], set(files.unique())

    def is_free(name: str) -> bool:
        if name not in own:
            return name not in taken
        return not lines.isin(old.frame.index.get_level_values("line")[files == name]).any()

    numbered = (f"{file.name} ({number})" for number in count(2))
    name = next(filter(is_free, chain(own, [Path(file.name).name, file.name], numbered)))
    every = _stacked(old.frame, _in_file(frame[is_new], name))
    return StoredRows(every, {**old.files, name: file.paths}), is_new


def _new_from_python(old: pd.DataFrame, frame: pd.DataFrame) -> tuple[pd.DataFrame, Mask]:
    """Return the rows that an index lacks, under labels that are free, and which rows they are."""
    if old.index.names == FILE_LABELS != frame.index.names:
        own = old[_files(old) == _FROM_PYTHON].droplevel("file")
    else:
        own = old
    taken = set(own.index.tolist())
    if frame.index.equals(pd.RangeIndex(len(frame))):
        # These labels are only positions, and a repeated text among new ones keeps its place.
        is_new = np.full(len(frame), not _is_among(frame, own).all())
        new, start = frame[is_new], _next_number(taken, len(old))
        return new.set_axis(pd.Index(list(range(start, start + len(new))))), is_new
    clashes = np.array([label in taken for label in frame.index.tolist()], bool)
    is_new = ~clashes
    is_new[clashes] = ~_is_among(frame[clashes], own)
    new, clashes = frame[is_new], clashes[is_new]
    if not clashes.any():
        return new, is_new
    labels, first = new.index.tolist(), new.index[clashes].tolist()[0]
    if not pd.api.types.is_integer_dtype(new.index):
        raise DataError(
            f"The index has another row with the label {first!r}. Give the new rows labels of "
            "their own, or build the index again with replace=True."
        )
    start = _next_number({*taken, *labels}, len(old))
    for number, at in enumerate(np.flatnonzero(clashes), start):
        labels[at] = number
    log.warning(
        f"The index has other rows with the labels of {counted(clashes.sum(), 'new row')}, such "
        f"as {first}. Those new rows are numbered on from {start}."
    )
    return new.set_axis(pd.Index(labels, name=new.index.name)), is_new


def _next_number(labels: set[Any], least: int) -> int:
    numbers = (label for label in labels if pd.api.types.is_number(label) and abs(label) < np.inf)
    return max(least, 1 + int(max(numbers, default=-1)))


def _is_among(frame: pd.DataFrame, others: pd.DataFrame) -> Mask:
    """Tell for each row whether `others` has one with the same cells. Each matches at most once."""
    is_found = np.zeros(len(frame), bool)
    if len(frame) and len(others):
        unmatched = Counter(_contents(others))
        for at, content in enumerate(_contents(frame)):
            is_found[at] = unmatched[content] > 0
            unmatched[content] -= 1
    return is_found


def _contents(frame: pd.DataFrame) -> Iterator[Hashable]:
    """Yield the filled cells of each row by name, whatever other columns its table has."""
    names = sorted(frame.columns)
    for cells in zip(*(listed(frame[name]) for name in names), strict=True):
        # As JSON, a list can be hashed, and 1, 1.0 and True differ. Most cells need neither.
        yield tuple(
            (name, cell if type(cell) in (str, int) else (to_json(cell),))
            for name, cell in zip(names, cells, strict=True)
            if cell is not None and cell is not Absent.KEY
        )


def _stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of both, with missing values in the columns that one of them lacks."""
    if first.index.nlevels != second.index.nlevels or FILE_LABELS in (
        first.index.names,
        second.index.names,
    ):
        first, second = _by_file(first), _by_file(second)

    def column(name: str) -> pd.Series:
        if name in first and name in second:
            return stacked(first[name], second[name])
        own, start = (first, 0) if name in first else (second, len(first))
        positions = np.full(len(first) + len(second), -1)
        positions[start : start + len(own)] = np.arange(len(own))
        return cells_at(own[name], positions)

    levels = list(map(stacked, levels_of(first.index), levels_of(second.index)))
    frame = pd.DataFrame({name: column(name) for name in dict.fromkeys([*first, *second])})
    return frame.set_axis(as_index(levels, first.index.names))


def _files(frame: pd.DataFrame) -> pd.Index:
    """Return the name of each row's file."""
    if frame.index.names == FILE_LABELS:
        return frame.index.get_level_values("file")
    return pd.Index([_FROM_PYTHON] * len(frame))


def _by_file(frame: pd.DataFrame) -> pd.DataFrame:
    return frame if frame.index.names == FILE_LABELS else _in_file(frame, _FROM_PYTHON)


def _in_file(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    levels = [pd.Series([name] * len(frame)), labels_of(frame.index)]
    return frame.set_axis(as_index(levels, FILE_LABELS))
