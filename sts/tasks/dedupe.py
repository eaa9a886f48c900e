"""Finds the rows that say the same as a row that is kept, and those that only resemble one."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sts.arrays import Ints, Mask
from sts.data.pairs import SEMEVAL_SCALE
from sts.data.tables.layout import DEFAULT_LAYOUT
from sts.errors import ConfigError
from sts.loading import as_model
from sts.model import DEFAULT_MODEL
from sts.model.model import Model
from sts.model.verdicts import checked_threshold
from sts.records import DOUBTFUL_FROM, THRESHOLD
from sts.retrieval import NEIGHBOURS, REMOVALS
from sts.retrieval.decisions import Clusters
from sts.retrieval.distinct import EMPTY, Distinct
from sts.retrieval.duplicates import DuplicateSearch
from sts.retrieval.job import Job
from sts.retrieval.links import (
    NO_LINKS,
    Links,
    best,
    both_ways,
    highest_first,
    is_among,
    joined,
    make_links,
    ranks,
    undirected,
    values_of,
    without,
    without_loops,
    without_repeats,
)
from sts.retrieval.matching import between_rows, top_matches
from sts.tasks.compared import Compared, compared_rows
from sts.tasks.duplicates import Duplicates
from sts.tasks.linking import Linked, link_across, link_within
from sts.tasks.rows import Rows, labelled_pairs
from sts.tasks.rows.frames import Given, as_tables
from sts.validation import check_choice, check_flag, check_integer, check_number, invalid
from sts.verdict import DIFFERENT, DOUBTFUL, SAME

log = logging.getLogger(__name__)


def dedupe(
    rows: Any,
    *,
    columns: Any = None,
    model: str | Path | Model = DEFAULT_MODEL,
    records: bool = False,
    threshold: float | None = None,
    remove: str = SAME,
    keep: str = "first",
    chains: bool = False,
    id: Any = None,
    equal: Any = None,
    near: Any = None,
    decisions: Any = None,
    against: Any = None,
    against_columns: Any = None,
    against_id: Any = None,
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
        records: Whether the rows describe things, such as people, firms or papers. They are then
            compared field by field, without the model, and typos and gaps are expected. Without
            `columns`, all are compared but the table's own ids.
        threshold: The least score of a similar row. The default is 4 of 5, the same share of
            another scale, or a yes/no model's own. For records it is 2.5, which is even odds.
        remove: Which similar rows are duplicates: those whose verdict is `same`, or all that are
            `similar`, which thins out the data.
        keep: Which row to prefer: `first`, `last`, `longest`, `max:COLUMN` or `min:COLUMN`.
        chains: Whether to keep just one of all the rows that a chain of duplicates joins. A row may
            then be far from the kept one.
        id: A column that names the rows, in the result and in decisions, in place of the index.
        equal: A column, or several, in which duplicates must be equal unless one is blank.
        near: A column with its tolerance, such as `price:5%` or `year:1`; a list of such; or a
            dictionary from columns to tolerances. Dates are compared in days.
        decisions: Your decisions on pairs, which overrule the model: the file from a review
            page, or a table with the columns `label` and `text_1`, `text_2` or `id_1`, `id_2`.
        against: Other rows. If they are given, a row is marked only if it repeats one of them.
        against_columns: Their column or columns of text, if these are not the same.
        against_id: Their column of ids, if that is not the same.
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
    loaded = None if check_flag("records", records) else as_model(model)
    search = duplicate_search(loaded, threshold, remove, pairs_from, candidates, neighbours)
    second = None if against is None else Given(against, against_columns, against_id)
    limit = loaded.max_characters if loaded else DEFAULT_LAYOUT.max_characters
    own, others = as_tables(limit, records, Given(rows, columns, id), second, "against")
    compared = compared_rows(own, others, equal, near, decisions, skips_placeholders=True)
    with compared.job("dedupe", loaded, workers) as job:
        found = find_duplicates(job, compared, search, keep, chains)
    if found.may_be_records:
        log.warning("These rows look like records. To allow for typos and gaps, give records=True.")
    marked = own.to_frame(found.every_row(), threshold=search.threshold, **found.about)
    if pairs_from is None:
        return marked
    pairs = found.pairs[found.pairs["value"] >= pairs_from]
    return marked, own.new_frame(
        [*labelled_pairs(pairs, own, found.others), *found.verdicts(len(pairs))]
    )


def duplicate_search(
    model: Model | None,
    threshold: float | None,
    remove: str,
    pairs_from: float | None,
    candidates: str,
    neighbours: int,
) -> DuplicateSearch:
    """Check these arguments of `dedupe`, and fill in their defaults. Records have no model."""
    needs_verdict = check_choice("The rows to remove", remove, REMOVALS) == SAME
    if model:
        scale = model.scale
        threshold = doubtful_from = checked_threshold(model, threshold)
    else:
        scale, usual = SEMEVAL_SCALE, THRESHOLD if needs_verdict else DOUBTFUL_FROM
        threshold = check_number("The threshold", usual if threshold is None else threshold, *scale)
        doubtful_from = min(threshold, DOUBTFUL_FROM) if needs_verdict else threshold
    lowest = check_number("pairs_from", doubtful_from if pairs_from is None else pairs_from, *scale)
    return DuplicateSearch(
        scale=scale,
        threshold=threshold,
        doubtful_from=doubtful_from,
        needs_verdict=needs_verdict,
        lowest=min(doubtful_from, lowest),
        method=candidates,
        neighbours=check_integer("neighbours", neighbours),
    )


def find_duplicates(
    job: Job | None, compared: Compared, search: DuplicateSearch, keep: str, chains: bool
) -> Duplicates:
    """Find the rows that repeat a kept row, or one of another table. `dedupe` has the settings.

    Without a job, the rows are compared as records.
    """
    if compared.is_one_table:
        order = _keeping_order(compared.rows, keep)
        return _within(job, compared, search, order, check_flag("chains", chains))
    if chains or keep != "first":
        raise ConfigError("Against other rows, there are no chains and no choice of rows to keep.")
    return _across(job, compared, search)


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
    job: Job | None, compared: Compared, search: DuplicateSearch, order: Ints, chains: bool
) -> Duplicates:
    distinct, decided = compared.left, Clusters(compared.decisions.fitted, order)
    preferred, filled = distinct.first_of(order), order[distinct.numbers[order] != EMPTY]
    text_order = np.argsort(np.argsort(order)[preferred])
    linked, kept = link_within(job, compared, search, text_order, chains)

    def to_originals(originals: Ints) -> Links:
        links = without_loops(make_links(filled, originals))
        return _scored(links, distinct, linked, search.scale.high, in_full=not chains)

    texts = distinct.numbers[filled]
    proposed, repeats = to_originals(preferred[kept[texts]]), make_links(filled, preferred[texts])
    clusters = decided.with_links(joined([without_loops(repeats), highest_first(proposed)]))
    pairs, verdicts = _pairs(distinct, linked, search, decided)
    similar = linked.links[linked.links["value"] >= search.doubtful_from]
    return Duplicates(
        compared=compared,
        model=job.model if job else None,
        ask=linked.ask,
        about=linked.about | compared.decisions.about,
        search=search,
        chains=chains,
        order=order,
        proposed=proposed,
        removed=to_originals(clusters.originals()[filled]),
        doubtful=_doubtful(similar, distinct, clusters, order)
        if search.needs_verdict
        else NO_LINKS,
        pairs=pairs,
        pair_verdicts=verdicts,
    )


def _scored(rows: Links, distinct: Distinct, linked: Linked, top: float, in_full: bool) -> Links:
    """Score links between rows. Unless `in_full`, those that were no candidates get `top`."""
    texts = distinct.between_texts(rows)
    new = without(undirected(without_loops(texts)), linked.links) if in_full else NO_LINKS
    known = joined([linked.links, linked.score(new)])
    return make_links(rows["first"], rows["second"], values_of(texts, known, top))


def _pairs(
    distinct: Distinct, linked: Linked, search: DuplicateSearch, decided: Clusters
) -> tuple[Links, NDArray[np.str_]]:
    """Return the pairs of rows that are of interest, the highest first, and their verdicts."""
    links, top = linked.links[linked.links["value"] >= search.lowest], search.scale.high
    firsts, seconds = distinct.row(links["first"]), distinct.row(links["second"])
    filled = np.flatnonzero(distinct.numbers != EMPTY)
    repeats = without_loops(make_links(distinct.row(distinct.numbers[filled]), filled, top))
    accepted = _scored(undirected(decided.accepted()), distinct, linked, top, in_full=True)
    every = joined([make_links(firsts, seconds, links["value"]), repeats, accepted])
    pairs = highest_first(without_repeats(every))
    texts = distinct.between_texts(pairs)
    is_same = is_among(texts, linked.duplicates) | (texts["first"] == texts["second"])
    is_same |= decided.are_joined(pairs)
    return pairs, _verdicts(pairs, search, is_same, decided.are_apart(pairs))


def _doubtful(similar: Links, distinct: Distinct, clusters: Clusters, order: Ints) -> Links:
    """Link each kept row to the most similar one kept before it, unless that was rejected."""
    turn, links = np.argsort(order), both_ways(similar)
    kept = distinct.first_of(order[clusters.originals()[order] == order])
    first, second = kept[links["first"]], kept[links["second"]]
    links = make_links(first, second, links["value"])
    links = links[(first >= 0) & (second >= 0) & (turn[second] < turn[first])]
    return best(links[~clusters.are_apart(links)], 1)


def _across(job: Job | None, compared: Compared, search: DuplicateSearch) -> Duplicates:
    left, right = compared.left, compared.right
    links, found, about, _, ask = link_across(job, compared, search)
    accepted = links[is_among(links, compared.accepted)]
    duplicates = joined([accepted, without(found, compared.decided)])
    # A duplicate goes before a closer row that is only similar.
    removed = top_matches(duplicates, left, right, 1, accepted)
    rest = links[(links["value"] >= search.lowest) & ~np.isin(links["first"], duplicates["first"])]
    closest = top_matches(without(rest, compared.rejected), left, right, 1, NO_LINKS)
    pairs = highest_first(joined([removed, closest]))
    return Duplicates(
        compared=compared,
        model=job.model if job else None,
        ask=ask,
        about=about | compared.decisions.about,
        search=search,
        chains=False,
        order=np.arange(len(left.numbers)),
        proposed=between_rows(found, left, right),
        removed=removed[ranks(removed["first"]) == 0],
        doubtful=closest[closest["value"] >= search.doubtful_from],
        pairs=pairs,
        pair_verdicts=_verdicts(pairs, search, is_among(pairs, removed), False),
    )


def _verdicts(
    pairs: Links, search: DuplicateSearch, is_same: Mask, is_rejected: Mask | bool
) -> NDArray[np.str_]:
    is_similar = pairs["value"] >= search.doubtful_from
    return np.select([is_rejected, is_same, is_similar], [DIFFERENT, SAME, DOUBTFUL], DIFFERENT)
