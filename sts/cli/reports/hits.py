"""Prints what `sts search` found."""

import logging
from itertools import groupby
from typing import Any, NamedTuple

from sts.cli.output import print_table
from sts.model.model import Model, editions_of
from sts.tasks.indexes.views import IndexLines
from sts.tasks.rows.files import FileRows, LineRows
from sts.tasks.search import Hits
from sts.text.display import one_line, rounded
from sts.text.frozen.normalise import normalise
from sts.wording import counted

log = logging.getLogger(__name__)


class _Hit(NamedTuple):
    """Holds the positions of one matching text and of its exact repeats."""

    rank: int
    score: float
    positions: list[int]


class HitReport:
    """Describes the rows that match one query, or each query of a file, the best first."""

    def __init__(self, found: Hits, model: Model, rows: LineRows, asked: str | FileRows) -> None:
        self._found, self._model, self._rows = found, model, rows
        self._is_single = isinstance(asked, str)
        self._files = rows.files if isinstance(rows, IndexLines) else ()
        self._queries: list[tuple[str, int | None]] = (
            [(asked, None)]
            if isinstance(asked, str)
            else list(zip(asked.texts, asked.lines, strict=True))
        )
        self._hits: list[list[_Hit]] = [[] for _ in self._queries]
        columns = found.askers, found.ranks, found.scores, found.positions
        entries = zip(*(own.tolist() for own in columns), strict=True)
        for (asker, rank, score), own in groupby(entries, lambda entry: entry[:3]):
            self._hits[asker].append(_Hit(rank, rounded(score), [entry[3] for entry in own]))

    def print_overview(self) -> None:
        """Print a table for each query."""
        for (query, line), hits in zip(self._queries, self._hits, strict=True):
            title = "" if line is None else f"Line {line}: {one_line(query)}"
            lines = [
                (str(rank), f"{score:.2f}", self._place(positions), self._rows.shown(positions[0]))
                for rank, score, positions in hits
            ]
            if lines or title:
                print_table(("rank", "similarity", "line", "text"), lines, title, text_columns=4)

    def as_json(self) -> dict[str, Any]:
        """Return the matches as JSON values."""
        described = self._rows.as_json(sorted(set(self._found.positions.tolist())))
        for at, row in described.items() if self._files else ():
            row["file"] = self._files[at]
        answers = [
            {
                "query": query,
                "line": line,
                "matches": [
                    {"rank": rank, "similarity": score, "rows": [described[at] for at in own]}
                    for rank, score, own in hits
                ],
            }
            for (query, line), hits in zip(self._queries, self._hits, strict=True)
        ]
        found: dict[str, Any] = {"queries": answers}
        if self._is_single:
            found = {key: answers[0][key] for key in ("query", "matches")}
        about = {"scale": self._model.scale, "candidates": self._found.about["candidates"]}
        return found | about | self._rows.notes.as_json() | editions_of(self._model)

    def log_summary(self) -> None:
        """Say how much was found."""
        rows, about, method = self._rows, self._found.about, self._found.about["candidates"]
        count = counted(sum(map(len, self._hits)), "match", "matches")
        asked = "" if self._is_single else f" for {counted(len(self._queries), 'query', 'queries')}"
        scored = counted(about["scored"], "distinct text" if self._is_single else "pair")
        log.info(
            f"{count}{asked} on the scale {self._model.scale}. Scored {scored} "
            f"({method if method == 'all' else f'the closest by {method}'}).{rows.notes.summary()}"
        )
        if isinstance(rows, FileRows):
            empty = sum(not normalise(text) for text in rows.texts) - len(rows.notes.skipped)
            if empty:
                log.warning(f"Left {counted(empty, 'empty text')} out of the search.")

    def _place(self, positions: list[int]) -> str:
        first, more = positions[0], len(positions) - 1
        file = f"{self._files[first]}:" if self._files else ""
        return f"{file}{self._rows.lines[first]}" + (f" and {more:,} more" if more else "")
