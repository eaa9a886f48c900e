"""Joins two files by how alike their texts are, and gives the result in their terms."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby, starmap
from typing import Any

from sts.data.tables.table import Row
from sts.data.tables.writing import (
    arrow_types,
    check_fits,
    check_targets,
    print_json_array,
    write_table,
)
from sts.workflows.inputs import Source, job_on, loading, open_lists, records_of
from sts.workflows.results import Notes, listed, rounded, rows_at, shown_text
from sts.workflows.review import FoundPairs, lowest_reviewed

log = logging.getLogger(__name__)

_ADDED = ("match_line", "similarity")


@contextmanager
def match_files(
    left: Source,
    right: Source,
    model: str,
    *,
    threshold: float | None = None,
    output: str | None = None,
    html: str | None = None,
    formula_guard: bool = True,
    with_lower_pairs: bool = False,
    **settings: Any,
) -> Iterator["MatchReport"]:
    """Give each left row its best right rows, write them, and yield a report on the open files.

    Args:
        left: The file whose rows want a match.
        right: The file to choose from.
        model: The model, as `sts.load` takes it.
        threshold: The least score of a match.
        output: Where to write the left rows with their matches, if anywhere; `-` prints them.
        html: Where to write the review page.
        formula_guard: Whether CSV and TSV get an apostrophe before a text like a formula.
        with_lower_pairs: Whether the report needs matches below the threshold too.
        **settings: Further arguments of `sts.match`.
    """
    check_targets({"--output": output, "--html": html}, left.path, right.path)
    with (
        loading(model, left.layout.max_characters) as load,
        open_lists(left, right) as (table, other),
        job_on(left.path, right.path),
    ):
        check_fits(output, table)
        check_fits(output, other, whole=False)
        from sts.workflows.frames.match import match

        loaded = load()
        lowest = lowest_reviewed(threshold, loaded.scale)
        rows, pairs = match(
            records_of(table),
            records_of(other),
            model=loaded,
            threshold=threshold,
            pairs_from=lowest if html or with_lower_pairs or threshold is None else threshold,
            **settings,
        )
        report = MatchReport(rows, FoundPairs(pairs, (table, other), loaded.scale, threshold))
        if output:
            types = arrow_types(other, start=len(table.names) + len(_ADDED))
            write_table(output, *report.as_table(), table, formula_guard=formula_guard, types=types)
        if html:
            report.pairs.write_page(html, "Matches")
        yield report
        report.log_summary()


class MatchReport:
    """Lists the left rows with their matches.

    Attributes:
        pairs: The matches that were found, of which some may be below the threshold.
    """

    def __init__(self, rows: Any, pairs: FoundPairs) -> None:
        self.pairs, self._rows = pairs, rows
        self._table, self._other = pairs.tables
        self._notes = Notes(self._table)

    def __len__(self) -> int:
        return len(self._rows)

    def as_table(self) -> tuple[list[str], Iterator[tuple[object, ...]]]:
        """Return the names of the columns, and a row for each match or each row without one."""
        from sts.workflows.frames.match import right_names

        notes, blanks = self._notes, (None,) * (len(_ADDED) + len(self._other.names))
        names = [*self._table.names, *_ADDED]
        names += [*right_names(self._other.names, [*names, *notes.names]), *notes.names]

        def cells(row: Row, found: Row | None, score: float) -> tuple[object, ...]:
            theirs = (found.line, rounded(score), *found.cells) if found else blanks
            return (*row.cells, *theirs, *notes.cells(row))

        return names, starmap(cells, self._matches(len(self)))

    def print_json(self) -> None:
        """Print the rows of `as_table` as one JSON array."""
        print_json_array(*self.as_table(), like=self._table)

    def overview(self, most: int) -> list[tuple[str, ...]]:
        """Return for the first rows the two lines, the score and the two texts."""
        return [
            (str(row.line), str(found.line), f"{score:.2f}", shown_text(row), shown_text(found))
            if found
            else (str(row.line), "", "", shown_text(row), "")
            for row, found, score in self._matches(most)
        ]

    def log_summary(self) -> None:
        """Say how much was found."""
        rows, threshold, method = self._rows, self.pairs.threshold, self._rows.attrs["candidates"]
        matched = rows.index[rows["match_index"].notna()].nunique()
        log.info(
            f"{matched:,} of {len(self._table):,} row(s) have a match"
            + ("" if threshold is None else f" from {threshold:.4g}")
            + f" on the scale {self.pairs.scale}. Scored {rows.attrs['scored']:,} pair(s) of "
            + f"distinct texts ({method if method == 'all' else f'found by {method}'})."
            + self._notes.summary()
        )
        if threshold is None:
            log.info("Without --threshold, a row gets its best match, however poor that is.")

    def _matches(self, most: int) -> Iterator[tuple[Row, Row | None, float]]:
        rows = self._rows.head(most)
        partners = listed(rows["match_index"])
        others = rows_at(self._other, (at for at in partners if at is not None))
        found = zip(rows.index, partners, rows["similarity"].tolist(), strict=True)
        for (_, own), row in zip(groupby(found, lambda each: each[0]), self._table, strict=False):
            yield from ((row, others.get(partner), score) for _, partner, score in own)
