"""Searches a file, and gives the matches in its terms: its lines and its other columns."""

import logging
from dataclasses import dataclass
from typing import Any, NamedTuple

from sts.data.pairs import Scale
from sts.data.tables.layout import Layout
from sts.data.tables.table import Row, Table
from sts.data.tables.writing import check_target, json_rows, write_table
from sts.workflows.inputs import open_inputs
from sts.workflows.results import Notes, rounded, shown_text

log = logging.getLogger(__name__)


class Hit(NamedTuple):
    """Holds the rows of one matching text and of its exact repeats."""

    rank: int
    score: float
    rows: list[Row]


@dataclass(frozen=True)
class SearchReport:
    """Lists the rows that match a query, the best first."""

    query: str
    scale: Scale
    method: str
    hits: list[Hit]
    table: Table
    notes: Notes
    editions: dict[str, str | None]

    def as_json(self) -> dict[str, Any]:
        """Return the matches as `sts search --json` prints them."""
        described = iter(json_rows(self.table, [row for hit in self.hits for row in hit.rows]))
        matches = [
            {"rank": rank, "similarity": score, "rows": [next(described) for _ in rows]}
            for rank, score, rows in self.hits
        ]
        about = {"query": self.query, "scale": self.scale, "candidates": self.method}
        return about | {"matches": matches} | self.notes.as_json() | self.editions

    def overview(self) -> list[tuple[str, ...]]:
        """Return the rank, the score, the line and the text of each match."""
        return [
            (
                str(rank),
                f"{score:.2f}",
                f"{first.line} and {len(repeats):,} more" if repeats else str(first.line),
                shown_text(first),
            )
            for rank, score, (first, *repeats) in self.hits
        ]


def search_file(
    source: str,
    query: str,
    model: str,
    layout: Layout,
    *,
    output: str | None = None,
    formula_guard: bool = True,
    **settings: Any,
) -> SearchReport:
    """Find the rows of a file that best match a query.

    Args:
        source: The file, or `-` for standard input.
        query: The text to match.
        model: The model, as `sts.load` takes it.
        layout: How to read the file.
        output: Where to write the matching rows, if anywhere; `-` prints them.
        formula_guard: Whether CSV and TSV get an apostrophe before a text like a formula.
        **settings: The keyword arguments of `sts.retrieval.search.search`.
    """
    check_target("--output", output, source)
    with open_inputs(source, layout, 1, model, [query], part_output=output) as (table, loaded):
        from sts.model.model import editions_of
        from sts.retrieval.search import search

        found = search(loaded, (row.texts[0] for row in table), query, **settings)
        wanted = {position for match in found.best for position in match.positions}
        rows = {position: row for position, row in enumerate(table) if position in wanted}
        hits = [
            Hit(rank, rounded(score), [rows[position] for position in positions])
            for rank, (positions, score) in enumerate(found.best, start=1)
        ]
        notes = Notes(table)
        if output:
            names = (*table.names, "line", "rank", "similarity", *notes.names)
            lines = (
                (*row.cells, row.line, hit.rank, hit.score, *notes.cells(row))
                for hit in hits
                for row in hit.rows
            )
            write_table(output, names, lines, like=table, formula_guard=formula_guard)
    how = "all" if found.method == "all" else f"the closest by {found.method}"
    log.info(
        f"{len(hits):,} match(es) on the scale {loaded.scale}. "
        f"Scored {found.scored:,} distinct text(s) ({how}).{notes.summary()}"
    )
    if empty := len(found.empty) - len(notes.skipped):
        log.warning(f"{empty:,} empty text(s) were left out of the search.")
    return SearchReport(query, loaded.scale, found.method, hits, table, notes, editions_of(loaded))
