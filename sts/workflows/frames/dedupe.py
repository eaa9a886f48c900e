"""Finds the rows of a list or a data frame that say the same."""

from pathlib import Path
from typing import Any, NamedTuple, overload

import numpy as np
import pandas as pd

from sts.arrays import Floats, Ints
from sts.errors import ConfigError
from sts.model import DEFAULT_MODEL
from sts.model.model import Model
from sts.retrieval import NEIGHBOURS
from sts.retrieval.distinct import EMPTY, collapse_repeats
from sts.retrieval.duplicates import DuplicateGraph, default_threshold
from sts.retrieval.job import start_job
from sts.retrieval.keeping import keep_greedily, keep_one_of_each_chain
from sts.retrieval.links import Links, joined, make_links
from sts.retrieval.matching import score_candidates, top_matches
from sts.validation import check_flag, check_integer, check_number
from sts.workflows.frames.priority import keeping_order, priority_column
from sts.workflows.frames.records import Records, as_records, labels_at, pairs_frame, with_columns
from sts.workflows.models import as_model


class _Search(NamedTuple):
    """Says how duplicates are looked for."""

    model: Model
    threshold: float
    lowest: float
    method: str
    neighbours: int
    workers: int


class _Found(NamedTuple):
    """Holds for each row the position of its original or -1 and their score, and the pairs."""

    originals: Ints
    scores: Floats
    pairs: Links
    about: dict[str, Any]


@overload
def dedupe(rows: Any, *, pairs_from: None = None, **settings: Any) -> pd.DataFrame: ...
@overload
def dedupe(
    rows: Any, *, pairs_from: float, **settings: Any
) -> tuple[pd.DataFrame, pd.DataFrame]: ...


def dedupe(  # type: ignore[misc]  # The overloads sum up the other settings.
    rows: Any,
    *,
    columns: Any = None,
    model: str | Path | Model = DEFAULT_MODEL,
    threshold: float | None = None,
    keep: str = "first",
    chains: bool = False,
    against: Any = None,
    against_columns: Any = None,
    pairs_from: float | None = None,
    candidates: str = "auto",
    neighbours: int = NEIGHBOURS,
    workers: int = -1,
) -> pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]:
    """Mark each row that says the same as a row that is kept.

    Args:
        rows: A list, array or series of texts, a data frame, or a list of records.
        columns: The column of text, or several that make up a record. One is found as in a file.
        model: A `Model`, or anything that `load` takes.
        threshold: The least score of a duplicate. The default is 4 of 5, the same share of another
            scale, or a yes/no model's own.
        keep: Which row to prefer: `first`, `last`, `longest`, `max:COLUMN` or `min:COLUMN`.
        chains: Whether to keep just one of all the rows that a chain of duplicates joins. A row may
            then be far from the kept one.
        against: Other rows. If they are given, a row is marked only if it repeats one of them.
        against_columns: Their column or columns of text, if these are not the same.
        pairs_from: If it is given, the pairs that score at least this are returned too.
        candidates: How to find the pairs that the model scores: `auto`, `embedding`, `tfidf`,
            `both` or `all`.
        neighbours: How many candidates each text proposes.
        workers: The number of processes; -1 is as many as pay off.

    Returns:
        The rows with their index, and the columns `cluster`, `duplicate_of` (the kept row's label,
        or missing in a row to keep) and, without `chains`, `similarity` (the score with that row).
        With `pairs_from`, a second frame has the labels `first` and `second` and the `similarity`
        of each pair, the highest first. An exact repeat is paired with its first occurrence alone.

    Raises:
        StsError: If the rows or a setting will not do, or the model cannot be had.

    Examples:
        >>> found = sts.dedupe(["It rains.", "Shares fell.", "It  rains."], model="basic")
        >>> found["duplicate_of"].tolist()
        [<NA>, <NA>, 0]
    """
    loaded = as_model(model)
    threshold = default_threshold(loaded) if threshold is None else threshold
    pairs_floor = threshold if pairs_from is None else pairs_from
    check_number("The threshold", threshold, *loaded.scale)
    check_number("pairs_from", pairs_floor, *loaded.scale)
    check_integer("neighbours", neighbours)
    priority_column(keep)
    search = _Search(
        loaded, threshold, min(threshold, pairs_floor), candidates, neighbours, workers
    )
    records = others = as_records(rows, columns, loaded.max_characters)
    if against is None:
        found = _within(records, search, keep, check_flag("chains", chains))
    elif chains or keep != "first":
        raise ConfigError("Against other rows, there are no chains and no choice of rows to keep.")
    else:
        limit = loaded.max_characters
        others = as_records(against, against_columns, limit, "against", records.columns)
        found = _across(records, others, search)

    clusters = _cluster_numbers(found.originals) if against is None else [None] * len(found.scores)
    added = [
        ("cluster", pd.array(clusters, dtype="Int64")),
        ("duplicate_of", labels_at(others.frame, found.originals)),
        *([] if chains else [("similarity", found.scores)]),
    ]
    marked = with_columns(records.frame, added, threshold=threshold, **found.about)
    if pairs_from is None:
        return marked
    pairs = found.pairs[found.pairs["value"] >= pairs_from]
    return marked, pairs_frame(pairs, records.frame, others.frame)


def _within(records: Records, search: _Search, keep: str, chains: bool) -> _Found:
    distinct, top = collapse_repeats(records.texts), search.model.scale.high
    order = keeping_order(records, keep)
    order = order[distinct.numbers[order] != EMPTY]
    # Each text is represented by its most preferred row.
    places = np.unique(distinct.numbers[order], return_index=True)[1]
    preferred, text_order = order[places], np.argsort(places)
    with start_job(search.model, search.workers, "dedupe", distinct.texts) as job:
        graph = DuplicateGraph(
            job, distinct.texts, search.threshold, search.lowest, search.method, search.neighbours
        )
        kept, own_scores = (
            (keep_one_of_each_chain(graph, text_order), np.full(len(places), np.nan))
            if chains
            else keep_greedily(graph, text_order)
        )
    rows = order[preferred[kept[distinct.numbers[order]]] != order]
    numbers = distinct.numbers[rows]
    originals, scores = np.full(len(records.texts), -1), np.full(len(records.texts), np.nan)
    originals[rows] = preferred[kept[numbers]]
    scores[rows] = np.nan_to_num(own_scores[numbers], nan=top)

    links = graph.links(search.lowest)
    repeats = make_links(distinct.row(distinct.numbers[order]), order, top)
    between = make_links(
        distinct.row(links["first"]), distinct.row(links["second"]), links["value"]
    )
    pairs = joined([between, repeats[repeats["first"] != repeats["second"]]])
    about = {
        "candidates": graph.method,
        "scored": len(graph.links()),
        "crowded": int(graph.crowded.sum()),
    }
    return _Found(originals, scores, pairs, about)


def _across(records: Records, others: Records, search: _Search) -> _Found:
    left, right = collapse_repeats(records.texts), collapse_repeats(others.texts)
    with start_job(search.model, search.workers, "against", left.texts, right.texts) as job:
        links, method = score_candidates(
            job,
            left,
            right,
            lowest=search.lowest,
            characters=0.0,
            method=search.method,
            neighbours=search.neighbours,
        )
    pairs = top_matches(links[links["value"] >= search.lowest], left, right, 1)
    marked = pairs[pairs["value"] >= search.threshold]
    originals, scores = np.full(len(records.texts), -1), np.full(len(records.texts), np.nan)
    originals[marked["first"]], scores[marked["first"]] = marked["second"], marked["value"]
    return _Found(
        originals, scores, pairs, {"candidates": method, "scored": len(links), "crowded": 0}
    )


def _cluster_numbers(originals: Ints) -> Floats:
    """Number the clusters from 1, the largest first. A row without duplicates gets NaN."""
    kept = np.where(originals < 0, np.arange(len(originals)), originals)
    _, firsts, cluster, sizes = np.unique(kept, True, True, True)
    numbers = 1.0 + np.argsort(np.lexsort((firsts, -sizes)))
    return np.where(sizes > 1, numbers, np.nan)[cluster]
