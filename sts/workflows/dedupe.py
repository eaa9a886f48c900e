"""Finds a file's duplicates, and gives them in its terms: its lines and its other columns."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sts.data.tables.columns import named_column
from sts.data.tables.table import Row, Table
from sts.data.tables.writing import check_fits, check_targets, json_rows, write_table
from sts.retrieval import NEIGHBOURS
from sts.text.display import counted
from sts.workflows.inputs import Source, job_on, loading, open_lists, records_of
from sts.workflows.results import Notes, rounded, rows_at, shown_text
from sts.workflows.review import FoundPairs, lowest_reviewed

if TYPE_CHECKING:
    from sts.workflows.frames.dedupe import Duplicates
    from sts.workflows.frames.records import Records

log = logging.getLogger(__name__)

_ROWS_SHOWN = 10


@contextmanager
def dedupe_file(
    source: Source,
    model: str,
    *,
    against: Source | None = None,
    threshold: float | None = None,
    remove: str = "same",
    keep: str = "first",
    chains: bool = False,
    output: str | None = None,
    kept: str | None = None,
    pairs: str | None = None,
    html: str | None = None,
    top: int | None = None,
    with_lower_pairs: bool = False,
    formula_guard: bool = True,
    candidates: str = "auto",
    neighbours: int = NEIGHBOURS,
    workers: int = -1,
) -> Iterator["DuplicateReport"]:
    """Find the rows of a file that say the same, write them, and yield a report on the open file.

    The arguments that are not listed here are those of `sts.dedupe`.

    Args:
        source: The file.
        model: The model, as `sts.load` takes it.
        against: Another file. If it is given, a row is marked only if it repeats one of that.
        output: Where to write every row with its cluster, if anywhere; `-` prints them.
        kept: Where to write the rows that are no duplicates.
        pairs: Where to write the pairs with their scores.
        html: Where to write the review page.
        top: The most pairs to write.
        with_lower_pairs: Whether the report needs pairs below the threshold too.
        formula_guard: Whether CSV and TSV get an apostrophe before a text like a formula.
    """
    targets = {"--output": output, "--kept": kept, "--pairs": pairs, "--html": html}
    check_targets(targets, source.path, against and against.path)
    with (
        loading(model, source.layout.max_characters) as load,
        open_lists(source, against) as tables,
        job_on(source.path, against and against.path),
    ):
        table, other = tables[0], tables[-1]
        for target in (output, kept):
            check_fits(target, table)
        for each in tables:
            check_fits(pairs, each, whole=False)
        from sts.model.verdicts import checked_threshold
        from sts.workflows.frames.dedupe import duplicate_search, find_duplicates

        records, loaded = _records(table, keep), load()
        threshold = checked_threshold(loaded, threshold)
        lowest = lowest_reviewed(threshold, loaded.scale) if html or with_lower_pairs else None
        search = duplicate_search(loaded, threshold, remove, lowest, candidates, neighbours)
        others = _records(other) if against else None
        found = find_duplicates(records, others, loaded, search, keep, chains, workers)
        report = DuplicateReport(found, table, other, with_scores=not chains)
        if output:
            report.write_rows(output, formula_guard)
        if kept:
            report.write_kept(kept, formula_guard)
        if pairs:
            report.write_pairs(pairs, top, formula_guard)
        if html:
            report.pairs.write_page(html, "Duplicates")
        yield report
        report.log_search()
    log.info(report.closing_line(output, kept))


def _records(table: Table, keep: str = "first") -> "Records":
    """Return the texts, their columns, and the column that decides which row is kept, if any."""
    from sts.workflows.frames.priority import ordered_values, priority_column

    records = records_of(table)
    if len(table.text_columns) > 1:
        names = [table.names[position] for position in table.text_columns]
        records = records._replace(columns=names, fields=list(map(table.fields, table)))
    if name := priority_column(keep):
        position = named_column(table.columns, name, table.name).position
        lines, cells = zip(*((row.line, row.cells[position]) for row in table), strict=True)
        values = ordered_values(
            cells, lambda at: f"{table.name}, line {lines[at]}", table.layout.decimal
        )
        records.frame[name] = values
    return records


class DuplicateReport:
    """Lists a file's duplicates and its doubtful rows. Clusters count from 1, the largest first.

    Attributes:
        pairs: The pairs that were found, of which some may be below the threshold.
        pair_count: How many of them reach it.
        doubtful: The positions of the doubtful rows.
    """

    def __init__(self, found: "Duplicates", table: Table, other: Table, with_scores: bool) -> None:
        import pandas as pd

        self._found, self._table, self._other = found, table, other
        self._with_scores, self._with_verdicts = with_scores, found.search.needs_verdict
        threshold = found.search.threshold
        frame = pd.DataFrame(found.pairs).rename(columns={"value": "similarity"})
        self.pairs = FoundPairs(frame, (table, other), found.model.scale, threshold)
        self.pair_count = int((found.pairs["value"] >= threshold).sum())
        self.doubtful: list[int] = np.flatnonzero(found.similar >= 0).tolist()
        self._cluster = [int(number) or None for number in np.nan_to_num(found.clusters).tolist()]
        self._notes = Notes(table)
        empty = np.flatnonzero(found.left.numbers < 0).tolist()
        self._empty = [at for at in empty if at not in self._notes.skipped]

    @cached_property
    def clusters(self) -> list[list[int]]:
        """Return the positions of each cluster's rows. Against another file, a row is one."""
        if self._other is not self._table:
            return [[at] for at in np.flatnonzero(self._found.originals >= 0).tolist()]
        members = defaultdict[int, list[int]](list)
        for position, number in enumerate(self._cluster):
            if number:
                members[number].append(position)
        return [members[number] for number in sorted(members)]

    def write_rows(self, target: str, formula_guard: bool) -> None:
        """Write every row. Those with a blank `duplicate_of` are the file without duplicates."""
        table, notes, found = self._table, self._notes, self._found
        names = [*table.names, "line", "cluster", "duplicate_of", *notes.names]
        names += ["similarity"] if self._with_scores else []
        names += ["similar_to", "differs"] if self._with_verdicts else []

        def cells(at: int, row: Row) -> list[object]:
            original = self._line(found.originals[at])
            own = [*row.cells, row.line, self._cluster[at], original, *notes.cells(row)]
            if self._with_scores:
                own.append(self._score(at))
            if self._with_verdicts:
                own += self._line(found.similar[at]), found.doubt(at)
            return own

        rows = (cells(at, row) for at, row in enumerate(table))
        write_table(target, names, rows, like=table, formula_guard=formula_guard)

    def write_kept(self, target: str, formula_guard: bool) -> None:
        """Write the file without its duplicates."""
        table, originals = self._table, self._found.originals
        rows = (row.cells for row, of in zip(table, originals, strict=True) if of < 0)
        write_table(target, table.names, rows, like=table, formula_guard=formula_guard)

    def write_pairs(self, target: str, top: int | None, formula_guard: bool) -> None:
        """Write for each pair the earlier row, the score, the later row and the verdict."""
        table, notes = self._table, self._notes
        theirs = notes if self._other is table else Notes(self._other)
        others = (f"other_{name}" for name in ("line", *self._other.names, *theirs.names))
        names = [*table.names, "line", "cluster", "similarity", *notes.names, *others]
        names += ["verdict", "differs"] if self._with_verdicts else []
        rows = (
            (
                *(*one.cells, one.line, self._cluster[at], score, *notes.cells(one)),
                *(other.line, *other.cells, *theirs.cells(other), *self._verdict(number).values()),
            )
            for number, (at, one, other, score) in enumerate(self._top_pairs(top))
        )
        # So many columns need a header, whether or not the file had one.
        like = table if table.has_header else None
        write_table(target, names, rows, like=like, formula_guard=formula_guard)
        if top and self.pair_count > top:
            log.warning(
                f"--pairs holds only the closest {top:,} of {self.pair_count:,} pairs. "
                "Leave out --top for all."
            )

    def as_json(self, top: int | None) -> dict[str, Any]:
        """Return the `top` clusters, doubtful rows and pairs as `sts dedupe --json` prints them."""
        from sts.model.model import editions_of

        found, doubtful = self._found, self.doubtful[:top]
        clusters = self.clusters[:top] if self._other is self._table else []
        positions = [position for members in clusters for position in members]
        rows = rows_at(self._table, [*positions, *doubtful, *self._empty])
        described = dict(zip(rows, json_rows(self._table.names, rows.values()), strict=True))
        for at in positions if self._with_scores else ():
            described[at]["duplicate_of"] = self._line(found.originals[at])
            described[at]["similarity"] = self._score(at)
        doubts = [
            described[at]
            | {
                "similar_to": self._line(found.similar[at]),
                "similarity": self._score(at),
                "differs": found.doubt(at),
            }
            for at in doubtful
        ]
        return {
            "threshold": self.pairs.threshold,
            "scale": self.pairs.scale,
            "candidates": found.about["candidates"],
            "clusters": [
                {"cluster": number, "rows": [described[position] for position in members]}
                for number, members in enumerate(clusters, start=1)
            ],
            **({"doubtful": doubts} if self._with_verdicts else {}),
            "pairs": [
                {
                    "cluster": self._cluster[at],
                    "similarity": score,
                    "line": one.line,
                    "other_line": other.line,
                    **self._verdict(number),
                }
                for number, (at, one, other, score) in enumerate(self._top_pairs(top))
            ],
            "empty_lines": [rows[position].line for position in self._empty],
            **self._notes.as_json(),
            **editions_of(found.model),
        }

    def overview(self, most: int) -> list[tuple[str, ...]]:
        """Return the first rows of `most` clusters: cluster, line, closest line, score and text.

        Without chains, the closest line of a duplicate is the one that is kept for it.
        """
        clusters, closest = self.clusters[:most], self._closest(most)
        shown = [position for members in clusters for position in members[:_ROWS_SHOWN]]
        rows = rows_at(self._table, shown)
        lines: list[tuple[str, ...]] = []
        for number, members in enumerate(clusters, start=1):
            for position in members[:_ROWS_SHOWN]:
                row, (other, score) = rows[position], closest[position]
                figures = (number, row.line, self._line(other), f"{score:.2f}")
                lines.append((*map(str, figures), shown_text(row)))
            if (more := len(members) - _ROWS_SHOWN) > 0:
                lines.append((str(number), "", "", "", f"... and {counted(more, 'more row')}"))
        return lines

    def doubts(self, most: int) -> list[tuple[str, ...]]:
        """Return `most` doubtful rows: line, the similar line, score, what differs, and text."""
        found = self._found
        return [
            (
                *(str(row.line), str(self._line(found.similar[at])), f"{found.scores[at]:.2f}"),
                *(found.doubt(at) or "", shown_text(row)),
            )
            for at, row in rows_at(self._table, self.doubtful[:most]).items()
        ]

    def log_search(self) -> None:
        """Say how the pairs were found, and what may have been missed."""
        about = self._found.about
        how = "all" if about["candidates"] == "all" else f"found by {about['candidates']}"
        log.info(
            f"Scored {counted(about['scored'], 'pair')} of distinct texts ({how}), and found "
            f"{counted(self.pair_count, 'pair')} of rows from {self.pairs.threshold:.4g} on the "
            f"scale {self.pairs.scale}.{self._notes.summary()}"
        )
        if about["crowded"]:
            log.info(
                f"{counted(about['crowded'], 'text')} may have more duplicates than --neighbours, "
                "so not every pair within their clusters is listed."
            )
        if self._empty:
            log.warning(
                f"Kept {counted(len(self._empty), 'row')} with no text or just a placeholder such "
                "as N/A, without comparing."
            )

    def closing_line(self, output: str | None, kept: str | None) -> str:
        """Count the duplicates and the doubtful rows, and say what to do next."""
        total, marked = len(self._table), int((self._found.originals >= 0).sum())
        source = "" if self._other is self._table else f" of rows in {self._other.name}"
        line = f"{'Removed' if kept else 'Found'} {counted(marked, 'duplicate')}{source}"
        line += f" among {counted(total, 'row')}"
        if self._with_verdicts:
            line += f", and kept {counted(len(self.doubtful), 'doubtful row')}"
        steps = []
        if self.doubtful:
            where = f"in {output}" if output and output != "-" else "with --output FILE"
            steps.append(f"check what differs {where}, or drop those too with --remove similar")
        if marked and not kept:
            steps.append("write the rows to keep with --kept FILE")
        return f"{line}. Next, {'; then '.join(steps)}." if steps else f"{line}."

    @cached_property
    def _lines(self) -> list[int]:
        return [row.line for row in self._other]

    def _line(self, position: int) -> int | None:
        """Return the line of a row that others are compared with, or None for the position -1."""
        return self._lines[position] if position >= 0 else None

    def _score(self, row: int) -> float | None:
        score = float(self._found.scores[row])
        return None if np.isnan(score) else rounded(score)

    def _verdict(self, pair: int) -> dict[str, str | None]:
        if not self._with_verdicts:
            return {}
        return dict(zip(("verdict", "differs"), self._found.verdict(pair), strict=True))

    def _top_pairs(self, top: int | None) -> Iterator[tuple[int, Row, Row, float]]:
        return self.pairs.rows(np.arange(self.pair_count)[:top])

    def _closest(self, most: int) -> dict[int, tuple[int, float]]:
        """Return for the rows of the first clusters the position of a partner, and their score."""
        found, members = self._found, [position for own in self.clusters[:most] for position in own]
        if self._with_scores:
            marked = (at for at in members if found.originals[at] >= 0)
            links = [(at, int(found.originals[at]), found.scores[at]) for at in marked]
        else:
            links = found.pairs[
                found.is_duplicate & np.isin(found.pairs["first"], members)
            ].tolist()
        closest: dict[int, tuple[int, float]] = {}
        for first, second, score in sorted(links, key=lambda link: -link[2]):
            closest.setdefault(first, (second, score))
            if self._other is self._table:
                closest.setdefault(second, (first, score))
        return closest
