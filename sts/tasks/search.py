"""Finds the rows of a table or an index that best match each of some queries."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from sts.arrays import Floats, Ints
from sts.errors import DataError
from sts.loading import as_model
from sts.model import RETRIEVAL_MODEL
from sts.model.model import Model
from sts.retrieval import TOP
from sts.retrieval.distinct import collapse_repeats
from sts.retrieval.job import Job
from sts.retrieval.links import ranks
from sts.retrieval.search import LEAST_DEPTH, search_texts
from sts.retrieval.space import build_spaces
from sts.tasks.index import open_index
from sts.tasks.indexes.views import IndexFrame, IndexRows
from sts.tasks.jobs import start_job
from sts.tasks.rows import Column, Rows, Selection
from sts.tasks.rows.frames import FrameRows, as_rows
from sts.validation import check_limit, check_number

_MOST_PAIRS_IN_FULL = 1_000
# Beside the time that encoding the rows takes, so many pairs cost little.
_PAIRS_WITHOUT_AN_INDEX = 2_000


def search(
    rows: Any,
    queries: Any,
    *,
    columns: Any = None,
    queries_columns: Any = None,
    model: str | Path | Model | None = None,
    top: int | None = None,
    threshold: float | None = None,
    candidates: str = "auto",
    workers: int = -1,
) -> Any:
    """Find the rows that are closest in meaning to a query, or to each of several.

    Args:
        rows: The folder of an index, which is read once and kept. Or else a list, array or series
            of texts, a data frame or a list of records, which are encoded in each call.
        queries: One text, or several in any form that `rows` may have.
        columns: The column of text, or several that make up a record. One is found as in a file.
        queries_columns: Likewise for the queries.
        model: A `Model`, or anything that `load` takes. The default is `fast`, or the index's own.
        top: The most distinct texts for a query: by default 10, or all that reach `threshold`.
        threshold: The least score of a match.
        candidates: How to find the texts that the model scores: `auto`, `embedding`, `tfidf`,
            `both` or `all`.
        workers: The number of processes; -1 is as many as pay off.

    Returns:
        The matching rows with their index, the best first, and the columns `rank` and
        `similarity`. Exact repeats share a rank. Several queries add `query_index`, the query's
        label, and `query`, its text.

    Raises:
        StsError: If the rows, the query or a setting will not do, or the index is damaged or has
            another model.

    Examples:
        >>> sts.search(["Shares fell.", "It rains."], "It rains.", model="basic", top=1)
                text  rank  similarity
        1  It rains.     1         5.0
    """
    searched: FrameRows
    if isinstance(rows, str | PathLike):
        if columns is not None:
            raise DataError("An index has its columns of text already. Leave `columns` out.")
        saved = open_index(Path(rows), model)
        loaded, searched = saved.model, IndexFrame(saved)
    else:
        loaded = as_model(model or RETRIEVAL_MODEL)
        searched = as_rows(rows, columns, loaded.max_characters)
    is_single = isinstance(queries, str)
    given = [queries] if is_single else queries
    asked = as_rows(given, queries_columns, loaded.max_characters, "queries")
    with start_search(loaded, workers, searched, asked) as job:
        found = find_hits(job, searched, asked, is_single, top, threshold, candidates)
    return searched.to_frame(found.hit_rows(), **found.about)


@contextmanager
def start_search(model: Model, workers: int, rows: Rows, queries: Rows) -> Iterator[Job]:
    """Yield the job of a search. One query in an index takes less time than a checkpoint would."""
    if isinstance(rows, IndexRows) and len(queries.texts) == 1:
        with model.checking_language(queries.texts) as checked:
            yield Job(checked, workers)
    else:
        with start_job("search", model, workers, queries, rows) as job:
            yield job


def find_hits(
    job: Job,
    rows: Rows,
    queries: Rows,
    is_single: bool,
    top: int | None,
    threshold: float | None,
    candidates: str,
) -> "Hits":
    """Find the best rows for each query. `is_single` says that the user gave one bare text."""
    scale, saved = job.model.scale, rows.index if isinstance(rows, IndexRows) else None
    top = check_limit("top", TOP if top is None and threshold is None else top)
    threshold = scale.low if threshold is None else threshold
    check_number("The threshold", threshold, *scale)
    distinct = saved.distinct if saved else collapse_repeats(rows.texts)
    texts, wanted = distinct.texts, collapse_repeats(queries.texts)
    if is_single and not wanted.texts:
        raise DataError("The query is empty.")

    # To score all rows of an index would be to encode them again.
    is_few = not saved and len(texts) * len(wanted.texts) <= _MOST_PAIRS_IN_FULL
    method = job.method(candidates, few=is_few or len(texts) <= LEAST_DEPTH)
    if saved:
        spaces, depth = saved.spaces(job, method), 0
    else:
        spaces = build_spaces(job, texts, method) if texts else []
        depth = _PAIRS_WITHOUT_AN_INDEX // max(len(wanted.texts), 1)
    hits, scored = search_texts(
        job, texts, spaces, wanted.texts, top=top, threshold=threshold, depth=depth
    )

    # Each repeat of a query gets every row of each of its hits.
    askers, at = wanted.rows(hits["first"])
    order = np.lexsort((at, askers))
    positions, owners = distinct.rows(hits["second"][at[order]])
    askers, at = askers[order][owners], at[order][owners]
    return Hits(
        rows=rows,
        queries=None if is_single else queries,
        positions=positions,
        askers=askers,
        ranks=1 + ranks(hits["first"])[at],
        scores=hits["value"][at],
        about={"candidates": method, "scored": scored},
    )


@dataclass(frozen=True)
class Hits:
    """Holds what `find_hits` found: an entry for each matching row, by query and then by rank.

    Attributes:
        rows: The rows that were searched.
        queries: The queries, unless there was one bare text.
        positions: The position of each matching row.
        askers: The position of its query.
        ranks: Its rank, which exact repeats share.
        scores: Its score.
        about: How candidates were found, and how many were scored.
    """

    rows: Rows
    queries: Rows | None
    positions: Ints
    askers: Ints
    ranks: Ints
    scores: Floats
    about: dict[str, Any]

    def hit_rows(self) -> Selection:
        """Return the matching rows with their ranks, their scores and their queries."""
        added = [*self.rows.lines_at(self.positions), Column("rank", self.ranks)]
        added += Column("similarity", self.scores), *self.rows.notes_at(self.positions)
        if queries := self.queries:
            added.append(Column(f"query_{queries.label}", queries.labels_at(self.askers)))
            added.append(Column("query", np.array(queries.texts, dtype=object)[self.askers]))
        return Selection(self.positions, added)
