"""Searches a file or an index, and gives the matches in its terms: its lines and its columns."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sts.data.tables.table import Row, Table
from sts.data.tables.writing import check_fits, check_targets, json_rows, write_table
from sts.errors import ConfigError
from sts.model import DEFAULT_MODEL
from sts.storage.atomic import wait_for_swap
from sts.text.display import one_line
from sts.text.normalise import normalise
from sts.workflows.inputs import Source, check_lengths, job_on, loading, open_lists, records_of
from sts.workflows.results import Notes, listed, rounded, rows_at, shown_text

if TYPE_CHECKING:
    from sts.model.model import Model
    from sts.retrieval.index import Index

log = logging.getLogger(__name__)


class Hit(NamedTuple):
    """Holds the positions of one matching text and of its exact repeats."""

    rank: int
    score: float
    positions: list[int]


class Answer(NamedTuple):
    """Holds a query, its line if it is from a file, and its hits."""

    query: str
    line: int | None
    hits: list[Hit]


@contextmanager
def search_file(
    source: Source,
    query: str | Source,
    model: str | None,
    *,
    output: str | None = None,
    formula_guard: bool = True,
    **settings: Any,
) -> Iterator["SearchReport"]:
    """Find the rows that best match each query, write them, and yield a report.

    Args:
        source: The file, or the folder of an index.
        query: The text to match, or a file of them.
        model: The model, as `sts.load` takes it. The default is `fast`, or the index's own.
        output: Where to write the matching rows, if anywhere; `-` prints them.
        formula_guard: Whether CSV and TSV get an apostrophe before a text like a formula.
        **settings: Further arguments of `sts.search`.
    """
    file = None if isinstance(query, str) else query
    check_targets({"--output": output}, source.path, file and file.path)
    check_lengths([query] if isinstance(query, str) else [], source.layout.max_characters)
    with ExitStack() as stack:
        collection: _SavedRows | _FileRows
        wait_for_swap(place := Path(source.path).expanduser())
        if place.is_dir():
            collection = _SavedRows(source, model)
            tables = stack.enter_context(open_lists(file and file.within(collection.model)))
        else:
            load = stack.enter_context(
                loading(model or DEFAULT_MODEL, source.layout.max_characters)
            )
            table, *tables = stack.enter_context(open_lists(source, file, alike=False))
            check_fits(output, table, whole=False)
            collection = _FileRows(table, load())
        from sts.workflows.frames.search import search

        stack.enter_context(job_on(source.path, file and file.path))
        asked = [(row.texts[0], row.line) for row in tables[0]] if tables else [(str(query), None)]
        queries = records_of(tables[0]) if tables else query
        found = search(collection.searched, queries, model=collection.model, **settings)
        report = SearchReport(
            collection, _answers(found, asked), collection.rows(found.index), found.attrs
        )
        if output:
            write_table(
                output,
                *report.as_table(),
                like=collection.table,
                formula_guard=formula_guard,
                types=collection.types,
            )
        yield report
        report.log_summary()


class _FileRows:
    """Gives the rows of a file by their positions."""

    def __init__(self, table: Table, model: "Model") -> None:
        self.table, self.names, self.model, self.notes = table, table.names, model, Notes(table)
        self.searched = records_of(table)
        self.files: Sequence[str] = ()
        self.types: dict[int, Any] = {}
        self.empty = sum(not normalise(text) for text in self.searched.texts) - len(
            self.notes.skipped
        )

    def rows(self, positions: Sequence[int]) -> dict[int, Row]:
        return rows_at(self.table, positions)


class _SavedRows:
    """Gives the rows of an index by their positions, as those of a file."""

    table, notes, empty = None, Notes(), 0

    def __init__(self, source: Source, model: str | None) -> None:
        from sts.retrieval.rows import arrow_type
        from sts.workflows.frames.index import open_index

        if source.layout.columns:
            raise ConfigError("An index has its columns of text already. Leave out --columns.")
        saved = open_index(source.path, model)
        labels, rows = saved.rows.index, saved.rows.reset_index(drop=True)
        self.searched: Index = replace(saved, rows=rows[[]])
        self.names, self.model, self._cells = tuple(rows.columns), saved.model, rows
        self.types = {at: arrow_type(own) for at, (_, own) in enumerate(rows.items())}
        is_from_files = labels.names == ["file", "line"]
        self._lines = labels.get_level_values("line") if is_from_files else labels.to_flat_index()
        has_several = is_from_files and len(labels.unique("file")) > 1
        self.files: Sequence[str] = labels.get_level_values("file").tolist() if has_several else ()

    def rows(self, positions: Sequence[int]) -> dict[int, Row]:
        distinct = self.searched.distinct
        cells = zip(*(listed(own) for _, own in self._cells.iloc[positions].items()), strict=True)
        return {
            at: Row(line, own, (distinct.texts[distinct.numbers[at]],))
            for at, line, own in zip(positions, self._lines[positions].tolist(), cells, strict=True)
        }


def _answers(found: Any, asked: Sequence[tuple[str, int | None]]) -> list[Answer]:
    answers = [Answer(query, line, []) for query, line in asked]
    askers = found["query_index"].tolist() if "query_index" in found else [0] * len(found)
    keys = zip(askers, found["rank"].tolist(), found["similarity"].tolist(), strict=True)
    for (asker, rank, score), own in groupby(
        zip(keys, found.index, strict=True), lambda each: each[0]
    ):
        answers[asker].hits.append(Hit(rank, rounded(score), [position for _, position in own]))
    return answers


@dataclass(frozen=True)
class SearchReport:
    """Lists the rows that match each query, the best first."""

    collection: _FileRows | _SavedRows
    answers: list[Answer]
    rows: dict[int, Row]
    about: dict[str, Any]

    @property
    def is_single(self) -> bool:
        """Return whether there is one query, which is not from a file."""
        return self.answers[0].line is None

    def as_table(self) -> tuple[list[str], Iterator[tuple[object, ...]]]:
        """Return the names of the columns, and the cells of each matching row."""
        notes, files = self.collection.notes, self.collection.files
        names = [*self.collection.names, "line", "rank", "similarity", *notes.names]
        names += ["file"] * bool(files) + ["query_line", "query"] * (not self.is_single)

        def cells(answer: Answer, hit: Hit, at: int) -> tuple[object, ...]:
            row, query = self.rows[at], () if self.is_single else (answer.line, answer.query)
            own = (*row.cells, row.line, hit.rank, hit.score, *notes.cells(row))
            return (*own, *files[at : at + 1], *query)

        hits = ((answer, hit) for answer in self.answers for hit in answer.hits)
        return names, (cells(answer, hit, at) for answer, hit in hits for at in hit.positions)

    def as_json(self) -> dict[str, Any]:
        """Return the matches as `sts search --json` prints them."""
        from sts.model.model import editions_of

        own = self.collection
        described = dict(zip(self.rows, json_rows(own.names, self.rows.values()), strict=True))
        for at, row in described.items() if own.files else ():
            row["file"] = own.files[at]

        def matches(hits: Sequence[Hit]) -> list[dict[str, Any]]:
            return [
                {"rank": rank, "similarity": score, "rows": [described[at] for at in positions]}
                for rank, score, positions in hits
            ]

        each = [
            {"query": query, "line": line, "matches": matches(hits)}
            for query, line, hits in self.answers
        ]
        found = (
            {key: each[0][key] for key in ("query", "matches")}
            if self.is_single
            else {"queries": each}
        )
        about = {"scale": own.model.scale, "candidates": self.about["candidates"]}
        return found | about | own.notes.as_json() | editions_of(own.model)

    def overview(self) -> Iterator[tuple[str, list[tuple[str, ...]]]]:
        """Yield a title for each query, and the rank, score, line and text of its hits."""
        for query, line, hits in self.answers:
            title = "" if line is None else f"Line {line}: {one_line(query)}"
            yield (
                title,
                [
                    (
                        str(rank),
                        f"{score:.2f}",
                        self._place(positions),
                        shown_text(self.rows[positions[0]]),
                    )
                    for rank, score, positions in hits
                ],
            )

    def log_summary(self) -> None:
        """Say how much was found."""
        own, method = self.collection, self.about["candidates"]
        count = sum(len(answer.hits) for answer in self.answers)
        asked = "" if self.is_single else f" for {len(self.answers):,} query(ies)"
        log.info(
            f"{count:,} match(es){asked} on the scale {own.model.scale}. Scored "
            f"{self.about['scored']:,} {'distinct text' if self.is_single else 'pair'}(s) "
            f"({method if method == 'all' else f'the closest by {method}'}).{own.notes.summary()}"
        )
        if own.empty:
            log.warning(f"{own.empty:,} empty text(s) were left out of the search.")

    def _place(self, positions: Sequence[int]) -> str:
        first, files = positions[0], self.collection.files
        line = f"{files[first]}:{self.rows[first].line}" if files else str(self.rows[first].line)
        return f"{line} and {len(positions) - 1:,} more" if len(positions) > 1 else line
