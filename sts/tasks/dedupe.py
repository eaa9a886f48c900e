"""Finds the rows that say the same as a row that is kept, and those that only resemble one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sts.arrays import Floats, Ints, Mask
from sts.errors import ConfigError
from sts.loading import as_model
from sts.model import DEFAULT_MODEL
from sts.model.model import Model
from sts.model.verdicts import checked_threshold, judge_of
from sts.retrieval import NEIGHBOURS, REMOVALS
from sts.retrieval.columns import capped_by_columns
from sts.retrieval.distinct import EMPTY, Distinct, collapse_repeats
from sts.retrieval.duplicates import DuplicateGraph, DuplicateSearch
from sts.retrieval.job import Job
from sts.retrieval.keeping import closest_kept, keep_greedily, keep_one_of_each_chain
from sts.retrieval.links import Links, highest_first, is_among, joined, keys, make_links
from sts.retrieval.matching import score_candidates, top_matches
from sts.tasks.jobs import start_job
from sts.tasks.rows import Column, Rows, Selection, labelled_pairs, prefixed
from sts.tasks.rows.frames import as_rows
from sts.validation import check_choice, check_flag, check_integer, check_number, invalid
from sts.verdict import DIFFERENT, DOUBTFUL, SAME
from sts.verdict.placeholders import is_placeholder


def dedupe(
    rows: Any,
    *,
    columns: Any = None,
    model: str | Path | Model = DEFAULT_MODEL,
    threshold: float | None = None,
    remove: str = SAME,
    keep: str = "first",
    chains: bool = False,
    against: Any = None,
    against_columns: Any = None,
    pairs_from: float | None = None,
    candidates: str = "auto",
    neighbours: int = NEIGHBOURS,
    workers: int = -1,
) -> Any:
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
    limit = loaded.max_characters
    own = as_rows(rows, columns, limit)
    others = (
        None
        if against is None
        else as_rows(against, against_columns, limit, "against", own.columns)
    )
    with start_job("dedupe", loaded, workers, own, others) as job:
        found = find_duplicates(job, own, others, search, keep, chains)
    marked = own.to_frame(found.every_row(), threshold=search.threshold, **found.about)
    if pairs_from is None:
        return marked
    pairs = found.pairs[found.pairs["value"] >= pairs_from]
    return marked, own.new_frame(
        [*labelled_pairs(pairs, own, found.others), *found.verdicts(len(pairs))]
    )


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
    job: Job, rows: Rows, others: Rows | None, search: DuplicateSearch, keep: str, chains: bool
) -> "Duplicates":
    """Find the rows that repeat a kept row, or else one of `others`. See `dedupe` for the rest."""
    if others is None:
        return _within(job, rows, search, _keeping_order(rows, keep), check_flag("chains", chains))
    if chains or keep != "first":
        raise ConfigError("Against other rows, there are no chains and no choice of rows to keep.")
    return _across(job, rows, others, search)


def _keeping_order(rows: Rows, keep: str) -> Ints:
    """Return the rows' positions, the most preferred first. The earlier row wins a tie."""
    rule, _, column = str(keep).partition(":")
    if rule in ("max", "min") and column:
        ranks = rows.ranks(column)
        return np.argsort(ranks if rule == "min" else -ranks, kind="stable")
    if keep == "longest":
        return np.argsort([-len(text.strip()) for text in rows.texts], kind="stable")
    if keep not in ("first", "last"):
        raise invalid("The row to keep", keep, "first, last, longest, max:COLUMN or min:COLUMN")
    return np.arange(len(rows.texts))[:: 1 if keep == "first" else -1]


def _within(
    job: Job, rows: Rows, search: DuplicateSearch, order: Ints, chains: bool
) -> "Duplicates":
    distinct, top = _distinct(rows), job.model.scale.high
    order = order[distinct.numbers[order] != EMPTY]
    # Each text is represented by its most preferred row.
    places = np.unique(distinct.numbers[order], return_index=True)[1]
    preferred, text_order = order[places], np.argsort(places)
    graph = DuplicateGraph(job, distinct, search)
    kept, scores = (
        (keep_one_of_each_chain(graph, text_order), np.full(len(places), np.nan))
        if chains
        else keep_greedily(graph, text_order)
    )
    texts = distinct.numbers[order]
    removed = make_links(order, preferred[kept[texts]], np.nan_to_num(scores[texts], nan=top))
    doubts = closest_kept(graph, text_order, kept) if search.needs_verdict else joined([])
    links = graph.links(search.lowest)
    between = make_links(
        distinct.row(links["first"]), distinct.row(links["second"]), links["value"]
    )
    repeats = make_links(distinct.row(texts), order, top)
    return Duplicates(
        model=job.model,
        search=search,
        chains=chains,
        rows=rows,
        others=rows,
        distinct=(distinct, distinct),
        removed=removed[removed["first"] != removed["second"]],
        doubtful=make_links(
            preferred[doubts["first"]], preferred[doubts["second"]], doubts["value"]
        ),
        pairs=highest_first(joined([between, repeats[repeats["first"] != repeats["second"]]])),
        duplicate_texts=graph.duplicates(),
        about=_about(graph.method, graph.links(), int(graph.crowded.sum())),
    )


def _across(job: Job, rows: Rows, others: Rows, search: DuplicateSearch) -> "Duplicates":
    left, right = _distinct(rows), _distinct(others)
    links, method = score_candidates(
        search.screening(job),
        left,
        right,
        lowest=search.lowest,
        characters=0.0,
        method=search.method,
        neighbours=search.neighbours,
    )
    links = capped_by_columns(links, left, right, job.model.scale)
    duplicates = search.duplicates(job, left, right, links)
    # A duplicate goes before a closer row that is only similar.
    removed = top_matches(duplicates, left, right, 1)
    rest = links[(links["value"] >= search.lowest) & ~np.isin(links["first"], duplicates["first"])]
    closest = top_matches(rest, left, right, 1)
    return Duplicates(
        model=job.model,
        search=search,
        chains=False,
        rows=rows,
        others=others,
        distinct=(left, right),
        removed=removed,
        doubtful=closest[closest["value"] >= search.threshold],
        pairs=highest_first(joined([removed, closest])),
        duplicate_texts=duplicates,
        about=_about(method, links, 0),
    )


def _distinct(rows: Rows) -> Distinct:
    """Return the distinct texts, among which a row of mere placeholders counts as empty."""
    cells = rows.fields or zip(rows.texts)
    texts = (
        "" if all(map(is_placeholder, own)) else text
        for text, own in zip(rows.texts, cells, strict=True)
    )
    return collapse_repeats(texts, rows.fields)


def _about(method: str, links: Links, crowded: int) -> dict[str, Any]:
    scored = int(np.isfinite(links["value"]).sum())
    return {"candidates": method, "scored": scored, "crowded": crowded}


@dataclass(frozen=True)
class Duplicates:
    """Holds what `find_duplicates` found. Its links join the positions of rows.

    Attributes:
        model: The model that scored.
        search: The settings of the search.
        chains: Whether a row was removed for any row that a chain of duplicates joins it to.
        rows: The rows.
        others: The rows that they were compared with, which may be the same.
        distinct: The distinct texts of both.
        removed: A link from each duplicate to the row that it repeats.
        doubtful: A link from each doubtful row to the row that it resembles.
        pairs: The pairs that reach `search.lowest`, the highest first.
        duplicate_texts: The links between those distinct texts that are duplicates.
        about: How candidates were found, how many were scored, and how many texts were crowded.
    """

    model: Model
    search: DuplicateSearch
    chains: bool
    rows: Rows
    others: Rows
    distinct: tuple[Distinct, Distinct]
    removed: Links
    doubtful: Links
    pairs: Links
    duplicate_texts: Links
    about: dict[str, Any]

    def every_row(self) -> Selection:
        """Return all rows, with what was found about each."""
        rows, every = self.rows, np.arange(len(self.rows.texts))
        added = [*rows.lines_at(every), Column("cluster", self.clusters)]
        added += (
            Column("duplicate_of", self.others.labels_at(self.originals)),
            *rows.notes_at(every),
        )
        if not self.chains:
            added.append(Column("similarity", self.scores))
        if self.search.needs_verdict:
            similar = self._by_row(self.doubtful, "second", -1)
            doubts = map(self.differs, every.tolist(), similar.tolist())
            added += Column("similar_to", self.others.labels_at(similar)), Column("differs", doubts)
        return Selection(every, added)

    def kept_rows(self) -> Selection:
        """Return the rows that are no duplicates."""
        return Selection(np.flatnonzero(self.originals < 0))

    def paired_rows(self, count: int) -> Selection:
        """Return both rows of the `count` highest pairs, side by side."""
        pairs, rows, others = self.pairs[:count], self.rows, self.others
        first, second = pairs["first"], pairs["second"]
        own = Column("cluster", self.clusters[first]), Column("similarity", pairs["value"])
        theirs = [
            *others.lines_at(second),
            *others.cells_at(second, rows),
            *others.notes_at(second),
        ]
        added = [*rows.lines_at(first), *own, *rows.notes_at(first), *prefixed("other_", theirs)]
        return Selection(first, added + self.verdicts(len(pairs)))

    def verdicts(self, count: int) -> list[Column]:
        """Return `verdict` and `differs` for the `count` highest pairs, if they were judged."""
        if not self.search.needs_verdict:
            return []
        pairs, is_same = self.pairs[:count], self.is_duplicate[:count]
        is_similar = pairs["value"] >= self.search.threshold
        verdicts: Iterator[str] = iter(
            np.select([is_same, is_similar], [SAME, DOUBTFUL], DIFFERENT).tolist()
        )
        differs = map(self.differs, pairs["first"], np.where(is_same, -1, pairs["second"]))
        return [Column("verdict", verdicts), Column("differs", differs)]

    def differs(self, row: int, other: int) -> str | None:
        """Say what a row differs in from one of `others`, or return None for the position -1."""
        if other < 0:
            return None
        left, right = self.distinct
        columns = left.beside(left.numbers[row], right, right.numbers[other])
        return judge_of(self.model).differs(columns, self.rows.columns if len(columns) > 1 else ())

    @cached_property
    def originals(self) -> Ints:
        """Return for each row the position of the row that it repeats, or -1 if it is kept."""
        return self._by_row(self.removed, "second", -1)

    @cached_property
    def scores(self) -> Floats:
        """Return each row's score with the row that it repeats or resembles, or else NaN."""
        return self._by_row(joined([self.removed, self.doubtful]), "value", np.nan)

    @cached_property
    def clusters(self) -> Any:
        """Number each row's cluster from 1, the largest first. A row in none is masked."""
        every = np.arange(len(self.originals))
        is_own = (self.originals < 0) | (self.others is not self.rows)
        _, firsts, cluster, sizes = np.unique(
            np.where(is_own, every, self.originals), True, True, True
        )
        numbers = 1 + np.argsort(np.lexsort((firsts, -sizes)))
        return np.ma.masked_array(numbers[cluster], sizes[cluster] == 1)

    @cached_property
    def is_duplicate(self) -> Mask:
        """Tell for each of `pairs` whether its rows are duplicates."""
        left, right = self.distinct
        first, second = left.numbers[self.pairs["first"]], right.numbers[self.pairs["second"]]
        is_listed = is_among(make_links(first, second), np.sort(keys(self.duplicate_texts)))
        return is_listed | (first == second) if left is right else is_listed

    def _by_row(self, links: Links, field: str, missing: float) -> Any:
        values = np.full(len(self.rows.texts), missing)
        values[links["first"]] = links[field]
        return values
