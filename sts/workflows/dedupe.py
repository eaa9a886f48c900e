"""Finds a file's duplicates, and gives them in its terms: its lines and its other columns."""

import logging
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sts.data.pairs import Scale
from sts.data.tables.layout import Layout
from sts.data.tables.table import Table
from sts.data.tables.writing import check_target, json_rows, write_table
from sts.errors import ConfigError
from sts.workflows.inputs import open_inputs
from sts.workflows.results import Notes, rounded, shown_text

if TYPE_CHECKING:
    from sts.retrieval.duplicates import Duplicates

log = logging.getLogger(__name__)

_ROWS_SHOWN = 10


def dedupe_file(
    source: str,
    model: str,
    layout: Layout,
    *,
    output: str | None = None,
    pairs: str | None = None,
    top: int | None = None,
    formula_guard: bool = True,
    **settings: Any,
) -> "DuplicateReport":
    """Find the rows of a file that say the same.

    Args:
        source: The file, or `-` for standard input.
        model: The model, as `sts.load` takes it.
        layout: How to read the file.
        output: Where to write every row with its cluster, if anywhere; `-` prints them.
        pairs: Where to write the pairs with their scores, likewise.
        top: The most pairs to write.
        formula_guard: Whether CSV and TSV get an apostrophe before a text like a formula.
        **settings: The keyword arguments of `sts.retrieval.duplicates.find_duplicates`.
    """
    if output and pairs and len({Path(f).expanduser().resolve() for f in (output, pairs)}) == 1:
        raise ConfigError("--output and --pairs need a file each.")
    check_target("--output", output, source)
    check_target("--pairs", pairs, source)
    with open_inputs(source, layout, 1, model, (), output, pairs) as (table, loaded):
        from sts.model.model import editions_of
        from sts.retrieval.duplicates import find_duplicates

        found = find_duplicates(loaded, (row.texts[0] for row in table), **settings)
        report = DuplicateReport(table, found, loaded.scale, editions_of(loaded))
        if output:
            report.write_rows(output, formula_guard)
        if pairs:
            report.write_pairs(pairs, top, formula_guard)
            if top and len(found.pairs) > top:
                log.warning(
                    f"--pairs holds only the closest {top:,} of {len(found.pairs):,} pairs. "
                    "Leave out --top for all."
                )
    return report


class DuplicateReport:
    """Lists a file's duplicates, with the clusters numbered from 1, the largest first."""

    def __init__(
        self, table: Table, found: "Duplicates", scale: Scale, editions: dict[str, str | None]
    ) -> None:
        self.found, self._table, self._scale, self._editions = found, table, scale, editions
        self._cluster = {
            position: number
            for number, members in enumerate(found.clusters, start=1)
            for position in members
        }
        self._notes = Notes(table)
        self._empty = [position for position in found.empty if position not in self._notes.skipped]
        wanted = {*self._cluster, *self._empty}
        self._rows = {position: row for position, row in enumerate(table) if position in wanted}

    def write_rows(self, target: str, formula_guard: bool) -> None:
        """Write every row. Those with a blank `duplicate_of` are the file without duplicates."""
        table, notes = self._table, self._notes
        rows = (
            (*row.cells, row.line, self._cluster.get(at), self._duplicate_of(at), *notes.cells(row))
            for at, row in enumerate(table)
        )
        names = (*table.names, "line", "cluster", "duplicate_of", *notes.names)
        write_table(target, names, rows, like=table, formula_guard=formula_guard)

    def write_pairs(self, target: str, top: int | None, formula_guard: bool) -> None:
        """Write for each pair the earlier row, the score, and then the later row."""
        table, notes = self._table, self._notes

        def cells(first: int, second: int, score: float) -> tuple[object, ...]:
            one, other = self._rows[first], self._rows[second]
            own = (*one.cells, one.line, self._cluster[first], rounded(score), *notes.cells(one))
            return (*own, other.line, *other.cells, *notes.cells(other))

        others = (f"other_{name}" for name in ("line", *table.names, *notes.names))
        names = (*table.names, "line", "cluster", "similarity", *notes.names, *others)
        rows = starmap(cells, self.found.pairs[:top])
        # So many columns need a header, whether or not the file had one.
        like = table if table.has_header else None
        write_table(target, names, rows, like=like, formula_guard=formula_guard)

    def as_json(self, top: int | None) -> dict[str, Any]:
        """Return the `top` clusters and pairs as `sts dedupe --json` prints them."""
        clusters = self.found.clusters[:top]
        listed = [self._rows[position] for members in clusters for position in members]
        described = iter(json_rows(self._table, listed))
        return {
            "threshold": self.found.threshold,
            "scale": self._scale,
            "candidates": self.found.method,
            "clusters": [
                {"cluster": number, "rows": [next(described) for _ in members]}
                for number, members in enumerate(clusters, start=1)
            ],
            "pairs": [
                {
                    "cluster": self._cluster[first],
                    "similarity": rounded(score),
                    "line": self._rows[first].line,
                    "other_line": self._rows[second].line,
                }
                for first, second, score in self.found.pairs[:top]
            ],
            "empty_lines": [self._rows[position].line for position in self._empty],
            **self._notes.as_json(),
            **self._editions,
        }

    def overview(self, most: int) -> list[tuple[str, ...]]:
        """Return the first rows of `most` clusters: cluster, line, closest line, score and text."""
        closest: dict[int, tuple[int, float]] = {}
        for first, second, score in self.found.pairs:
            closest.setdefault(first, (second, score))
            closest.setdefault(second, (first, score))
        lines: list[tuple[str, ...]] = []
        for number, members in enumerate(self.found.clusters[:most], start=1):
            for position in members[:_ROWS_SHOWN]:
                row, (other, score) = self._rows[position], closest[position]
                figures = (number, row.line, self._rows[other].line, f"{score:.2f}")
                lines.append((*map(str, figures), shown_text(row)))
            if (more := len(members) - _ROWS_SHOWN) > 0:
                lines.append((str(number), "", "", "", f"... and {more:,} more row(s)"))
        return lines

    def log_summary(self) -> None:
        """Say how much was found, and what may have been missed."""
        found = self.found
        how = "all" if found.method == "all" else f"found by {found.method}"
        log.info(
            f"{len(self._cluster):,} of {len(self._table):,} row(s) are in {len(found.clusters):,} "
            f"cluster(s), with {len(found.pairs):,} pair(s) from {found.threshold:.4g} on the "
            f"scale {self._scale}. Scored {found.scored:,} pair(s) of distinct texts ({how})."
            + self._notes.summary()
        )
        if found.crowded:
            log.info(
                f"{found.crowded:,} text(s) may have more duplicates than --neighbours, so not "
                "every pair within their clusters is listed."
            )
        if self._empty:
            log.warning(f"{len(self._empty):,} empty text(s) were left out of the clusters.")

    def _duplicate_of(self, position: int) -> int | None:
        if position not in self._cluster:
            return None
        first = self.found.clusters[self._cluster[position] - 1][0]
        return None if first == position else self._rows[first].line
