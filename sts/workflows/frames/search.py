"""Finds the rows of a list, a data frame or an index that best match queries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sts.errors import DataError
from sts.model import DEFAULT_MODEL
from sts.model.model import Model
from sts.retrieval import TOP
from sts.retrieval.distinct import collapse_repeats
from sts.retrieval.index import Index
from sts.retrieval.job import Job, start_job
from sts.retrieval.links import ranks
from sts.retrieval.search import LEAST_DEPTH, search_texts
from sts.validation import check_limit, check_number
from sts.workflows.frames.cells import without_absent
from sts.workflows.frames.index import open_index
from sts.workflows.frames.records import as_records, labels_at, with_columns
from sts.workflows.models import as_model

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
) -> pd.DataFrame:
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
    source = _source(rows, columns, model)
    loaded, texts, is_single = source.model, source.distinct.texts, isinstance(queries, str)
    top = check_limit("top", TOP if top is None and threshold is None else top)
    threshold = loaded.scale.low if threshold is None else threshold
    check_number("The threshold", threshold, *loaded.scale)
    given = [queries] if is_single else queries
    asked = as_records(given, queries_columns, loaded.max_characters, "queries")
    wanted = collapse_repeats(asked.texts)
    if is_single and not wanted.texts:
        raise DataError("The query is empty.")

    is_saved = isinstance(rows, str | PathLike | Index)
    with _job(loaded, workers, wanted.texts, texts, is_saved) as job:
        # To score all rows of an index would be to encode them again.
        is_few = not is_saved and len(texts) * len(wanted.texts) <= _MOST_PAIRS_IN_FULL
        method = job.method(candidates, few=is_few or len(texts) <= LEAST_DEPTH)
        if not is_saved and texts and method in ("embedding", "both"):
            source = Index(loaded, source.rows, (), source.distinct, job.vectors(texts))
        depth = 0 if is_saved else _PAIRS_WITHOUT_AN_INDEX // max(len(wanted.texts), 1)
        spaces = source.spaces(job, method)
        hits, scored = search_texts(
            job, texts, spaces, wanted.texts, top=top, threshold=threshold, depth=depth
        )

    # Each repeat of a query gets every row of each of its hits.
    askers, at = wanted.rows(hits["first"])
    order = np.lexsort((at, askers))
    found, owners = source.distinct.rows(hits["second"][at[order]])
    askers, at = askers[order][owners], at[order][owners]
    added = [("rank", 1 + ranks(hits["first"])[at]), ("similarity", hits["value"][at])]
    if not is_single:
        spelt = np.array(asked.texts, dtype=object)[askers]
        added += [("query_index", labels_at(asked.frame, askers)), ("query", spelt)]
    matching = source.rows.iloc[found]
    return with_columns(
        without_absent(matching) if is_saved else matching, added, candidates=method, scored=scored
    )


def _source(rows: Any, columns: Any, model: str | Path | Model | None) -> Index:
    if isinstance(rows, Index):
        return rows
    if isinstance(rows, str | PathLike):
        if columns is not None:
            raise DataError("An index has its columns of text already. Leave `columns` out.")
        return open_index(Path(rows), model)
    loaded = as_model(model or DEFAULT_MODEL)
    records = as_records(rows, columns, loaded.max_characters)
    return Index(loaded, records.frame, records.columns, collapse_repeats(records.texts))


@contextmanager
def _job(
    model: Model, workers: int, queries: Sequence[str], texts: Sequence[str], is_saved: bool
) -> Iterator[Job]:
    if is_saved and len(queries) == 1:  # This takes less time than opening a checkpoint.
        with model.checking_language(queries):
            yield Job(model, workers)
    else:
        with start_job(model, workers, "search", queries, texts) as job:
            yield job
