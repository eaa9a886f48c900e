"""Finds a file's duplicates, and gives them in its terms: its lines and its other columns."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import starmap
from typing import TYPE_CHECKING, Any

import numpy as np

from sts.data.tables.columns import named_column
from sts.data.tables.table import Row, Table
from sts.data.tables.writing import check_fits, check_targets, json_rows, write_table
from sts.text.normalise import normalise
from sts.workflows.inputs import Source, job_on, loading, open_lists, records_of
from sts.workflows.results import Notes, listed, rounded, rows_at, shown_text
from sts.workflows.review import FoundPairs, lowest_reviewed

if TYPE_CHECKING:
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
    keep: str = "first",
    output: str | None = None,
    kept: str | None = None,
    pairs: str | None = None,
    html: str | None = None,
    top: int | None = None,
    with_lower_pairs: bool = False,
    formula_guard: bool = True,
    **settings: Any,
) -> Iterator["DuplicateReport"]:
    """Find the rows of a file that say the same, write them, and yield a report on the open file.

    Args:
        source: The file.
        model: The model, as `sts.load` takes it.
        against: Another file. If it is given, a row is marked only if it repeats one of that.
        threshold: The least score of a duplicate.
        keep: Which row to prefer, as `sts.dedupe` takes it.
        output: Where to write every row with its cluster, if anywhere; `-` prints them.
        kept: Where to write the rows that are no duplicates, as they came.
        pairs: Where to write the pairs with their scores.
        html: Where to write the review page.
        top: The most pairs to write.
        with_lower_pairs: Whether the report needs pairs below the threshold too.
        formula_guard: Whether CSV and TSV get an apostrophe before a text like a formula.
        **settings: Further arguments of `sts.dedupe`.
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
        from sts.model.model import editions_of
        from sts.retrieval.duplicates import default_threshold
        from sts.workflows.frames.dedupe import dedupe

        records, loaded = _records(table, keep), load()
        threshold = default_threshold(loaded) if threshold is None else threshold
        rows, found = dedupe(
            records,
            model=loaded,
            threshold=threshold,
            keep=keep,
            against=against and records_of(other),
            pairs_from=lowest_reviewed(threshold, loaded.scale)
            if html or with_lower_pairs
            else threshold,
            **settings,
        )
        report = DuplicateReport(
            rows.iloc[:, records.frame.shape[1] :],
            FoundPairs(found, (table, other), loaded.scale, threshold),
            records.texts,
            editions_of(loaded),
        )
        if output:
            report.write_rows(output, formula_guard)
        if kept:
            report.write_kept(kept, formula_guard)
        if pairs:
            report.write_pairs(pairs, top, formula_guard)
        if html:
            report.pairs.write_page(html, "Duplicates")
        yield report
        report.log_summary()


def _records(table: Table, keep: str) -> "Records":
    """Return the texts, and beside them the column that decides which row is kept, if any."""
    from sts.workflows.frames.priority import ordered_values, priority_column

    records = records_of(table)
    if name := priority_column(keep):
        position = named_column(table.columns, name, table.name).position
        lines, cells = zip(*((row.line, row.cells[position]) for row in table), strict=True)
        values = ordered_values(
            cells, lambda at: f"{table.name}, line {lines[at]}", table.layout.decimal
        )
        records.frame[name] = values
    return records


class DuplicateReport:
    """Lists a file's duplicates, with the clusters numbered from 1, the largest first.

    Attributes:
        pairs: The pairs that were found, of which some may be below the threshold.
        pair_count: How many of them reach it.
    """

    def __init__(
        self, rows: Any, pairs: FoundPairs, texts: Sequence[str], editions: dict[str, str | None]
    ) -> None:
        self.pairs, self._about, self._editions = pairs, rows.attrs, editions
        self.pair_count = int((pairs.frame["similarity"] >= pairs.threshold).sum())
        self._table, self._other = pairs.tables
        self._cluster, self._original, *scores = (listed(own) for _, own in rows.items())
        self._scores = scores[0] if scores else None
        self._notes = Notes(self._table)
        self._empty = [
            at
            for at, text in enumerate(texts)
            if not normalise(text) and at not in self._notes.skipped
        ]

    @cached_property
    def clusters(self) -> list[list[int]]:
        """Return the positions of each cluster's rows. Against another file, a row is one."""
        if self._other is not self._table:
            return [[at] for at, original in enumerate(self._original) if original is not None]
        members = defaultdict[int, list[int]](list)
        for position, number in enumerate(self._cluster):
            if number:
                members[number].append(position)
        return [members[number] for number in sorted(members)]

    def write_rows(self, target: str, formula_guard: bool) -> None:
        """Write every row. Those with a blank `duplicate_of` are the file without duplicates."""
        table, notes, scores = self._table, self._notes, self._scores
        lines = [row.line for row in self._other]

        def cells(at: int, row: Row) -> tuple[object, ...]:
            is_kept = self._original[at] is None
            original = None if is_kept else lines[self._original[at]]
            score = () if scores is None else (None if is_kept else rounded(scores[at]),)
            return (*row.cells, row.line, self._cluster[at], original, *notes.cells(row), *score)

        # The score is last, so that the other columns are where they are with `chains`.
        names = (*table.names, "line", "cluster", "duplicate_of", *notes.names)
        names += () if scores is None else ("similarity",)
        rows = (cells(at, row) for at, row in enumerate(table))
        write_table(target, names, rows, like=table, formula_guard=formula_guard)

    def write_kept(self, target: str, formula_guard: bool) -> None:
        """Write the file without its duplicates."""
        table = self._table
        rows = (row.cells for row, of in zip(table, self._original, strict=True) if of is None)
        write_table(target, table.names, rows, like=table, formula_guard=formula_guard)

    def write_pairs(self, target: str, top: int | None, formula_guard: bool) -> None:
        """Write for each pair the earlier row, the score, and then the later row."""
        table, notes = self._table, self._notes
        theirs = notes if self._other is table else Notes(self._other)
        others = (f"other_{name}" for name in ("line", *self._other.names, *theirs.names))
        names = (*table.names, "line", "cluster", "similarity", *notes.names, *others)

        def cells(at: int, one: Row, other: Row, score: float) -> tuple[object, ...]:
            own = (*one.cells, one.line, self._cluster[at], score, *notes.cells(one))
            return (*own, other.line, *other.cells, *theirs.cells(other))

        rows = starmap(cells, self._top_pairs(top))
        # So many columns need a header, whether or not the file had one.
        like = table if table.has_header else None
        write_table(target, names, rows, like=like, formula_guard=formula_guard)
        if top and self.pair_count > top:
            log.warning(
                f"--pairs holds only the closest {top:,} of {self.pair_count:,} pairs. "
                "Leave out --top for all."
            )

    def as_json(self, top: int | None) -> dict[str, Any]:
        """Return the `top` clusters and pairs as `sts dedupe --json` prints them."""
        clusters = self.clusters[:top] if self._other is self._table else []
        positions = [position for members in clusters for position in members]
        rows = rows_at(self._table, [*positions, *self._empty])
        described = dict(zip(rows, json_rows(self._table.names, rows.values()), strict=True))
        for at, score in ((at, self._scores[at]) for at in positions if self._scores):
            is_kept = self._original[at] is None
            described[at]["duplicate_of"] = None if is_kept else rows[self._original[at]].line
            described[at]["similarity"] = None if is_kept else rounded(score)
        return {
            "threshold": self.pairs.threshold,
            "scale": self.pairs.scale,
            "candidates": self._about["candidates"],
            "clusters": [
                {"cluster": number, "rows": [described[position] for position in members]}
                for number, members in enumerate(clusters, start=1)
            ],
            "pairs": [
                {
                    "cluster": self._cluster[at],
                    "similarity": score,
                    "line": one.line,
                    "other_line": other.line,
                }
                for at, one, other, score in self._top_pairs(top)
            ],
            "empty_lines": [rows[position].line for position in self._empty],
            **self._notes.as_json(),
            **self._editions,
        }

    def overview(self, most: int) -> list[tuple[str, ...]]:
        """Return the first rows of `most` clusters: cluster, line, closest line, score and text.

        Without chains, the closest line of a duplicate is the one that is kept for it.
        """
        clusters, closest = self.clusters[:most], self._closest(most)
        shown = [position for members in clusters for position in members[:_ROWS_SHOWN]]
        rows = rows_at(self._table, shown)
        others = rows_at(self._other, (closest[position][0] for position in shown))
        lines: list[tuple[str, ...]] = []
        for number, members in enumerate(clusters, start=1):
            for position in members[:_ROWS_SHOWN]:
                row, (other, score) = rows[position], closest[position]
                figures = (number, row.line, others[other].line, f"{score:.2f}")
                lines.append((*map(str, figures), shown_text(row)))
            if (more := len(members) - _ROWS_SHOWN) > 0:
                lines.append((str(number), "", "", "", f"... and {more:,} more row(s)"))
        return lines

    def log_summary(self) -> None:
        """Say how much was found, and what may have been missed."""
        about, rows = self._about, len(self._table)
        how = "all" if about["candidates"] == "all" else f"found by {about['candidates']}"
        marked = rows - self._original.count(None)
        found = (
            f"{marked + len(self.clusters):,} of {rows:,} row(s) are in {len(self.clusters):,} "
            f"cluster(s), with {self.pair_count:,} pair(s)"
            if self._other is self._table
            else f"{marked:,} of {rows:,} row(s) are in {self._other.name} too,"
        )
        log.info(
            f"{found} from {self.pairs.threshold:.4g} on the scale {self.pairs.scale}. "
            f"{rows - marked:,} row(s) are kept. Scored {about['scored']:,} pair(s) of distinct "
            f"texts ({how}).{self._notes.summary()}"
        )
        if about["crowded"]:
            log.info(
                f"{about['crowded']:,} text(s) may have more duplicates than --neighbours, so not "
                "every pair within their clusters is listed."
            )
        if self._empty:
            log.warning(f"{len(self._empty):,} empty text(s) were left out of the clusters.")

    def _top_pairs(self, top: int | None) -> Iterator[tuple[int, Row, Row, float]]:
        return self.pairs.rows(np.arange(self.pair_count)[:top])

    def _closest(self, most: int) -> dict[int, tuple[int, float]]:
        """Return for the rows of the first clusters the position of a partner, and their score."""
        members = [position for own in self.clusters[:most] for position in own]
        if self._scores is None:
            frame = self.pairs.frame.head(self.pair_count)
            links = list(frame[frame["first"].isin(members)].itertuples(index=False))
        else:
            marked = (at for at in members if self._original[at] is not None)
            links = [(at, self._original[at], self._scores[at]) for at in marked]
        closest: dict[int, tuple[int, float]] = {}
        for first, second, score in sorted(links, key=lambda link: -link[2]):
            closest.setdefault(first, (second, score))
            if self._other is self._table:
                closest.setdefault(second, (first, score))
        return closest
