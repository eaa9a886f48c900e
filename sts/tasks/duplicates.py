"""Holds the result of `dedupe`, and presents it as the user's rows with new columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sts.arrays import Floats, Ints, Mask
from sts.records.description import look_like_records
from sts.retrieval.duplicates import DuplicateSearch
from sts.retrieval.links import Links, joined
from sts.tasks.compared import Found
from sts.tasks.rows import Column, Selection, prefixed
from sts.verdict import SAME


@dataclass(frozen=True)
class Duplicates(Found):
    """Holds what `find_duplicates` found. Its links join the positions of rows.

    Attributes:
        search: The settings of the search.
        chains: Whether a row was removed for any row that a chain of duplicates joins it to.
        order: The positions of the rows, the one most preferred for keeping first.
        proposed: The links that `removed` would have without the user's decisions. Against
            another table, a row has one to each text that it repeats, the best first.
        removed: A link from each duplicate to the row that it repeats.
        doubtful: A link from each doubtful row to the row that it resembles.
        pairs: The pairs that reach `search.lowest` or were accepted, the highest first.
        pair_verdicts: The verdict on each of `pairs`.
    """

    search: DuplicateSearch
    chains: bool
    order: Ints
    proposed: Links
    removed: Links
    doubtful: Links
    pairs: Links
    pair_verdicts: NDArray[np.str_]

    def every_row(self) -> Selection:
        """Return all rows, with what was found about each."""
        rows, every = self.rows, np.arange(len(self.rows.texts))
        added = [*rows.lines_at(every), Column("cluster", self.clusters)]
        added += (
            Column("duplicate_of", self.others.labels_at(self.originals)),
            *rows.notes_at(every),
        )
        if not self.chains:
            added.append(Column("similarity", self.scores))
        if self.search.needs_verdict:
            similar = self._by_row(self.doubtful, "second", -1)
            doubts = map(self.differs, every.tolist(), similar.tolist())
            added += Column("similar_to", self.others.labels_at(similar)), Column("differs", doubts)
        return Selection(every, added)

    def kept_rows(self) -> Selection:
        """Return the rows that are no duplicates."""
        return Selection(np.flatnonzero(self.originals < 0))

    def paired_rows(self, count: int) -> Selection:
        """Return both rows of the `count` highest pairs, side by side."""
        pairs, rows, others = self.pairs[:count], self.rows, self.others
        first, second = pairs["first"], pairs["second"]
        own = Column("cluster", self.clusters[first]), Column("similarity", pairs["value"])
        theirs = [
            *others.lines_at(second),
            *others.cells_at(second, rows),
            *others.notes_at(second),
        ]
        added = [*rows.lines_at(first), *own, *rows.notes_at(first), *prefixed("other_", theirs)]
        return Selection(first, added + self.verdicts(len(pairs)))

    def verdicts(self, count: int) -> list[Column]:
        """Return `verdict` and `differs` for the `count` highest pairs, if they were judged."""
        if not self.search.needs_verdict:
            return []
        pairs, verdicts = self.pairs[:count], self.pair_verdicts[:count]
        differs = map(self.differs, pairs["first"], np.where(verdicts == SAME, -1, pairs["second"]))
        return [Column("verdict", iter(verdicts.tolist())), Column("differs", differs)]

    @property
    def may_be_records(self) -> bool:
        """Tell whether the rows were compared as texts, although they look like records."""
        return not self.records and look_like_records(self.rows.texts, self.rows.fields)

    @cached_property
    def originals(self) -> Ints:
        """Return for each row the position of the row that it repeats, or -1 if it is kept."""
        return self._by_row(self.removed, "second", -1)

    @cached_property
    def scores(self) -> Floats:
        """Return each row's score with the row that it repeats or resembles, or else NaN."""
        return self._by_row(joined([self.removed, self.doubtful]), "value", np.nan)

    @cached_property
    def clusters(self) -> Any:
        """Number each row's cluster from 1, the largest first. A row in none is masked."""
        every = np.arange(len(self.originals))
        is_own = (self.originals < 0) | (self.others is not self.rows)
        _, firsts, cluster, sizes = np.unique(
            np.where(is_own, every, self.originals), True, True, True
        )
        numbers = 1 + np.argsort(np.lexsort((firsts, -sizes)))
        return np.ma.masked_array(numbers[cluster], sizes[cluster] == 1)

    @cached_property
    def is_duplicate(self) -> Mask:
        """Tell for each of `pairs` whether its rows are duplicates."""
        return self.pair_verdicts == SAME

    def _by_row(self, links: Links, field: str, missing: float) -> Any:
        values = np.full(len(self.rows.texts), missing)
        values[links["first"]] = links[field]
        return values
