"""Presents the rows of an index to a search: as a data frame, or as if they were in a file."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from sts.arrays import Ints
from sts.data.tables.table import Row
from sts.tasks.indexes.adding import FILE_LABELS
from sts.tasks.indexes.folder import Index
from sts.tasks.indexes.rows import arrow_type
from sts.tasks.rows import Column, Rows, Selection
from sts.tasks.rows.cells import listed, without_absent
from sts.tasks.rows.files import LineRows
from sts.tasks.rows.frames import FrameRows
from sts.tasks.rows.notes import Notes


class IndexRows(Rows):
    """Holds the rows of an `index`, whose texts are encoded already."""

    index: Index

    @cached_property
    def texts(self) -> Sequence[str]:  # type: ignore[override]  # One query does without them.
        known = [*self.index.distinct.texts, ""]
        return [known[number] for number in self.index.distinct.numbers.tolist()]


class IndexFrame(IndexRows, FrameRows):
    """Gives an index's rows under the labels that they were saved with."""

    def __init__(self, index: Index) -> None:
        super().__init__(index.rows)
        self.index, self.columns = index, index.columns

    def to_frame(self, selection: Selection, **about: Any) -> Any:
        return without_absent(super().to_frame(selection, **about))


class IndexLines(IndexRows, LineRows):
    """Gives an index's rows by their lines.

    Attributes:
        files: The name of each row's file, if the rows come from several.
    """

    def __init__(self, index: Index) -> None:
        self.index, self.columns, self.names = index, index.columns, tuple(index.rows.columns)
        self.table, self.notes = None, Notes()
        self.types = {at: arrow_type(own) for at, (_, own) in enumerate(index.rows.items())}
        labels = index.rows.index
        is_from_files = labels.names == FILE_LABELS
        self.lines = (labels.get_level_values("line") if is_from_files else labels).tolist()
        has_several = is_from_files and len(labels.unique("file")) > 1
        self.files: Sequence[str] = labels.get_level_values("file").tolist() if has_several else ()

    def at(self, positions: Ints) -> Iterator[Row]:
        cells = zip(
            *(listed(own) for _, own in self.index.rows.iloc[positions].items()), strict=True
        )
        for at, own in zip(positions.tolist(), cells, strict=True):
            yield Row(self.lines[at], own, (self.texts[at],))

    def notes_at(self, positions: Ints) -> list[Column]:
        files = [self.files[at] for at in positions.tolist()] if self.files else None
        return [] if files is None else [Column("file", files)]
