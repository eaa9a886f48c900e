"""Finds the rows of a list or a data frame that say the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, overload

import numpy as np
import pandas as pd

from sts.arrays import Floats, Ints, Mask
from sts.errors import ConfigError
from sts.model import DEFAULT_MODEL
from sts.model.model import Model
from sts.model.verdicts import checked_threshold, judge_of
from sts.retrieval import NEIGHBOURS, REMOVALS
from sts.retrieval.columns import capped_by_columns
from sts.retrieval.distinct import EMPTY, Distinct, collapse_repeats
from sts.retrieval.duplicates import DuplicateGraph, DuplicateSearch
from sts.retrieval.job import start_job
from sts.retrieval.keeping import closest_kept, keep_greedily, keep_one_of_each_chain
from sts.retrieval.links import Links, highest_first, is_among, joined, keys, make_links
from sts.retrieval.matching import score_candidates, top_matches
from sts.validation import check_choice, check_flag, check_integer, check_number
from sts.verdict import DIFFERENT, DOUBTFUL, SAME
from sts.verdict.placeholders import is_placeholder
from sts.workflows.frames.priority import keeping_order, priority_column
from sts.workflows.frames.records import Records, as_records, labels_at, pairs_frame, with_columns
from sts.workflows.models import as_model


@dataclass(frozen=True)
class Duplicates:
    """Holds what `find_duplicates` found. It knows rows by their positions, and -1 is no row.

    Attributes:
        model: The model that scored.
        search: The settings of the search.
        left: The distinct texts of the rows.
        right: Those of the rows that they were compared with, which may be the same.
        columns: The names of the columns that were compared.
        originals: For each row, the kept row that it repeats.
        similar: For each doubtful row, the kept row that it resembles.
        scores: For each row, its score with either of those, or NaN.
        pairs: The pairs of rows that reach `search.lowest`, the highest first.
        duplicates: The links between the distinct texts that are duplicates.
        about: How candidates were found, how many were scored, and how many texts were crowded.
    """

    model: Model
    search: DuplicateSearch
    left: Distinct
    right: Distinct
    columns: Sequence[str]
    originals: Ints
    similar: Ints
    scores: Floats
    pairs: Links
    duplicates: Links
    about: dict[str, Any]

    @cached_property
    def clusters(self) -> Floats:
        """Number each row's cluster from 1, the largest first. A row in none gets NaN."""
        if self.right is not self.left:
            return np.full(len(self.originals), np.nan)
        kept = np.where(self.originals < 0, np.arange(len(self.originals)), self.originals)
        _, firsts, cluster, sizes = np.unique(kept, True, True, True)
        numbers = 1.0 + np.argsort(np.lexsort((firsts, -sizes)))
        return np.where(sizes > 1, numbers, np.nan)[cluster]

    @cached_property
    def is_duplicate(self) -> Mask:
        """Tell for each of `pairs` whether its rows are duplicates."""
        first, second = (
            self.left.numbers[self.pairs["first"]],
            self.right.numbers[self.pairs["second"]],
        )
        is_listed = is_among(make_links(first, second), np.sort(keys(self.duplicates)))
        return is_listed | (first == second) if self.right is self.left else is_listed

    def verdict(self, pair: int) -> tuple[str, str | None]:
        """Return the verdict on one of `pairs`, and what differs."""
        first, second, score = self.pairs[pair].tolist()
        if self.is_duplicate[pair]:
            return SAME, None
        verdict = DOUBTFUL if score >= self.search.threshold else DIFFERENT
        return verdict, self._differs(first, second)

    def doubt(self, row: int) -> str | None:
        """Return what a doubtful row differs in from the row that it resembles, or else None."""
        return self._differs(row, self.similar[row]) if self.similar[row] >= 0 else None

    def _differs(self, row: int, other: int) -> str:
        columns = self.left.beside(self.left.numbers[row], self.right, self.right.numbers[other])
        return judge_of(self.model).differs(columns, self.columns if len(columns) > 1 else ())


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
    remove: str = "same",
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

    A row that is similar to a kept row, but differs in a number, a name or its meaning, is kept and
    marked as doubtful. Empty texts and placeholders such as `N/A` are kept too.

    Args:
        rows: A list, array or series of texts, a data frame, or a list of records.
        columns: The column of text, or several that make up a record. One is found as in a file.
        model: A `Model`, or anything that `load` takes.
        threshold: The least score of a similar row. The default is 4 of 5, the same share of
            another scale, or a yes/no model's own.
        remove: Which similar rows are duplicates: those whose verdict is `same`, or all that are
            `similar`, which thins out the data.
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
        or missing in a row to keep), `similarity` (the score with the other row; not with
        `chains`), `similar_to` (for a doubtful row, the label of the kept row that it resembles)
        and `differs`. With `pairs_from`, a second frame has the labels `first` and `second`, the
        `similarity`, the `verdict` and the `differs` of each pair, the highest first. An exact
        repeat is paired with its first occurrence alone. `remove="similar"` gives no verdicts, and
        leaves their columns out.

    Raises:
        StsError: If the rows or a setting will not do, or the model cannot be had.

    Examples:
        >>> found = sts.dedupe(["It rains.", "Shares fell.", "It  rains."], model="basic")
        >>> found["duplicate_of"].tolist()
        [<NA>, <NA>, 0]
    """
    loaded = as_model(model)
    search = duplicate_search(loaded, threshold, remove, pairs_from, candidates, neighbours)
    priority_column(keep)
    limit = loaded.max_characters
    records = others = as_records(rows, columns, limit)
    if against is not None:
        others = as_records(against, against_columns, limit, "against", records.columns)
    found = find_duplicates(
        records, None if against is None else others, loaded, search, keep, chains, workers
    )

    added = [
        ("cluster", pd.array(found.clusters, dtype="Int64")),
        ("duplicate_of", labels_at(others.frame, found.originals)),
        *([] if chains else [("similarity", found.scores)]),
    ]
    if search.needs_verdict:
        doubts = pd.array(list(map(found.doubt, range(len(found.similar)))), dtype="string")
        added += [("similar_to", labels_at(others.frame, found.similar)), ("differs", doubts)]
    marked = with_columns(records.frame, added, threshold=search.threshold, **found.about)
    if pairs_from is None:
        return marked
    count = int((found.pairs["value"] >= pairs_from).sum())
    pairs = pairs_frame(found.pairs[:count], records.frame, others.frame)
    if search.needs_verdict:
        verdicts = list(map(found.verdict, range(count)))
        pairs[["verdict", "differs"]] = pd.DataFrame(verdicts, columns=[0, 1], dtype="string")
    return marked, pairs


def duplicate_search(
    model: Model,
    threshold: float | None,
    remove: str,
    pairs_from: float | None,
    candidates: str,
    neighbours: int,
) -> DuplicateSearch:
    """Check these arguments of `dedupe`, and return them with their defaults filled in."""
    threshold = checked_threshold(model, threshold)
    lowest = threshold if pairs_from is None else pairs_from
    check_number("pairs_from", lowest, *model.scale)
    check_choice("The rows to remove", remove, REMOVALS)
    check_integer("neighbours", neighbours)
    needs_verdict = remove == SAME
    return DuplicateSearch(threshold, needs_verdict, min(threshold, lowest), candidates, neighbours)


def find_duplicates(
    records: Records,
    others: Records | None,
    model: Model,
    search: DuplicateSearch,
    keep: str,
    chains: bool,
    workers: int,
) -> Duplicates:
    """Find the rows that repeat a kept row, or else one of `others`. See `dedupe` for the rest."""
    if others is None:
        return _within(records, model, search, keep, check_flag("chains", chains), workers)
    if chains or keep != "first":
        raise ConfigError("Against other rows, there are no chains and no choice of rows to keep.")
    return _across(records, others, model, search, workers)


def _within(
    records: Records, model: Model, search: DuplicateSearch, keep: str, chains: bool, workers: int
) -> Duplicates:
    distinct, top, count = _distinct(records), model.scale.high, len(records.texts)
    order = keeping_order(records, keep)
    order = order[distinct.numbers[order] != EMPTY]
    # Each text is represented by its most preferred row.
    places = np.unique(distinct.numbers[order], return_index=True)[1]
    preferred, text_order = order[places], np.argsort(places)
    with start_job(model, workers, "dedupe", distinct.texts, fields=distinct.fields) as job:
        graph = DuplicateGraph(job, distinct, search)
        kept, own_scores = (
            (keep_one_of_each_chain(graph, text_order), np.full(len(places), np.nan))
            if chains
            else keep_greedily(graph, text_order)
        )
    rows = order[preferred[kept[distinct.numbers[order]]] != order]
    numbers = distinct.numbers[rows]
    originals, similar, scores = np.full(count, -1), np.full(count, -1), np.full(count, np.nan)
    originals[rows] = preferred[kept[numbers]]
    scores[rows] = np.nan_to_num(own_scores[numbers], nan=top)
    if search.needs_verdict:
        doubts = closest_kept(graph, text_order, kept)
        similar[preferred[doubts["first"]]] = preferred[doubts["second"]]
        scores[preferred[doubts["first"]]] = doubts["value"]

    links = graph.links(search.lowest)
    repeats = make_links(distinct.row(distinct.numbers[order]), order, top)
    between = make_links(
        distinct.row(links["first"]), distinct.row(links["second"]), links["value"]
    )
    return Duplicates(
        *(model, search, distinct, distinct, records.columns, originals, similar, scores),
        pairs=highest_first(joined([between, repeats[repeats["first"] != repeats["second"]]])),
        duplicates=graph.duplicates(),
        about=_about(graph.method, graph.links(), int(graph.crowded.sum())),
    )


def _across(
    records: Records, others: Records, model: Model, search: DuplicateSearch, workers: int
) -> Duplicates:
    left, right, count = _distinct(records), _distinct(others), len(records.texts)
    fields = [*left.fields, *right.fields]
    with start_job(model, workers, "against", left.texts, right.texts, fields=fields) as job:
        links, method = score_candidates(
            search.screening(job),
            left,
            right,
            lowest=search.lowest,
            characters=0.0,
            method=search.method,
            neighbours=search.neighbours,
        )
        links = capped_by_columns(links, left, right, model.scale)
        duplicates = search.duplicates(job, left, right, links)
    # A duplicate goes before a closer row that is only similar.
    marked = top_matches(duplicates, left, right, 1)
    rest = links[(links["value"] >= search.lowest) & ~np.isin(links["first"], duplicates["first"])]
    closest = top_matches(rest, left, right, 1)
    doubts = closest[closest["value"] >= search.threshold]
    originals, similar, scores = np.full(count, -1), np.full(count, -1), np.full(count, np.nan)
    originals[marked["first"]], scores[marked["first"]] = marked["second"], marked["value"]
    similar[doubts["first"]], scores[doubts["first"]] = doubts["second"], doubts["value"]
    return Duplicates(
        *(model, search, left, right, records.columns, originals, similar, scores),
        pairs=highest_first(joined([marked, closest])),
        duplicates=duplicates,
        about=_about(method, links, 0),
    )


def _distinct(records: Records) -> Distinct:
    """Return the distinct texts, among which a row of mere placeholders counts as empty."""
    cells = records.fields or zip(records.texts)
    texts = (
        "" if all(map(is_placeholder, own)) else text
        for text, own in zip(records.texts, cells, strict=True)
    )
    return collapse_repeats(texts, records.fields)


def _about(method: str, links: Links, crowded: int) -> dict[str, Any]:
    return {
        "candidates": method,
        "scored": int(np.isfinite(links["value"]).sum()),
        "crowded": crowded,
    }
