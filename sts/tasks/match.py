"""Joins two tables by how alike their texts are."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sts.data.pairs import SEMEVAL_SCALE, Scale
from sts.data.tables.layout import DEFAULT_LAYOUT
from sts.errors import ConfigError
from sts.loading import as_model
from sts.model import RETRIEVAL_MODEL
from sts.model.model import Model
from sts.records import THRESHOLD
from sts.retrieval import CHARACTERS, NEIGHBOURS
from sts.retrieval.decisions import check_one_to_one
from sts.retrieval.job import Job
from sts.retrieval.links import (
    NO_LINKS,
    Links,
    highest_first,
    is_among,
    joined,
    make_links,
    without,
)
from sts.retrieval.matching import ByField, assignment, score_candidates, top_matches
from sts.tasks.compared import Compared, Found, compared_rows
from sts.tasks.rows import Column, Selection, labelled_pairs
from sts.tasks.rows.frames import Given, as_tables
from sts.validation import check_flag, check_integer, check_number


def match(
    left: Any,
    right: Any,
    *,
    columns: Any = None,
    right_columns: Any = None,
    model: str | Path | Model = RETRIEVAL_MODEL,
    records: bool = False,
    top: int = 1,
    threshold: float | None = None,
    one_to_one: bool = False,
    characters: float = CHARACTERS,
    id: Any = None,
    right_id: Any = None,
    equal: Any = None,
    near: Any = None,
    decisions: Any = None,
    pairs_from: float | None = None,
    candidates: str = "auto",
    neighbours: int = NEIGHBOURS,
    workers: int = -1,
) -> Any:
    """Give each left row its best right rows.

    Args:
        left: A list, array or series of texts, a data frame, or a list of records.
        right: The rows to choose from, likewise.
        columns: The column of text, or several that make up a record. One is found as in a file.
        right_columns: Those of `right`, if they are not the same.
        model: A `Model`, or anything that `load` takes.
        records: Whether to score by the fields alone, as `dedupe` does for records. A row then
            gets only a match that is more likely than not the same thing.
        top: The most matches of a left row.
        threshold: The least score of a match. Without one, every row gets its best, unless the
            rows are `records`.
        one_to_one: Whether a right row may serve only one left row.
        characters: How much of a score comes from the texts' rare character trigrams, from 0 to 1.
            They notice codes and bear with typos. Several columns are compared field by field.
            The model gives the rest.
        id: A column that names the rows, in the result and in decisions, in place of the index.
        right_id: That of `right`, if it is not the same.
        equal: A column, or several, in which a match must be equal unless one row is blank.
        near: A column with its tolerance, such as `price:5%` or `year:1`; a list of such; or a
            dictionary from columns to tolerances. Dates are compared in days.
        decisions: Your decisions on pairs, as for `dedupe`. An accepted pair is always a match,
            and a rejected one gives way to the next best.
        pairs_from: If it is given, the matches with this as the threshold are returned too.
        candidates: How to find the pairs that the model scores: `auto`, `embedding`, `tfidf`,
            `both` or `all`.
        neighbours: How many candidates a left row has beyond its `top` less one.
        workers: The number of processes; -1 is as many as pay off.

    Returns:
        The left rows in order, with their index: once for each match, or once with missing values.
        `match_index` or `match_id` is the right row's label, and `similarity` the score. The right
        row's cells follow, with `right_` before a name that is taken. With `pairs_from`, a second
        frame has the labels `first` and `second` and the `similarity` of each match, the highest
        first.

    Raises:
        StsError: If the rows or a setting will not do, or the model cannot be had.

    Examples:
        >>> found = sts.match(["Sony PS-LX350H"], ["Sony PSLX250", "SONY PSLX350H"], model="basic")
        >>> found["right_text"].tolist()
        ['SONY PSLX350H']
    """
    loaded = None if check_flag("records", records) else as_model(model)
    limit = loaded.max_characters if loaded else DEFAULT_LAYOUT.max_characters
    tables = Given(left, columns, id), Given(right, right_columns, right_id)
    own, others = as_tables(limit, records, *tables, "right")
    compared = compared_rows(own, others, equal, near, decisions, skips_placeholders=False)
    with compared.job("match", loaded, workers) as job:
        found = find_matches(
            job,
            compared,
            top=top,
            threshold=threshold,
            one_to_one=one_to_one,
            characters=characters,
            pairs_from=pairs_from,
            candidates=candidates,
            neighbours=neighbours,
        )
    result = own.to_frame(found.joined_rows(), **found.about)
    if pairs_from is None:
        return result
    return result, own.new_frame(labelled_pairs(found.pairs, own, found.others))


def scale_and_threshold(model: Model | None, threshold: float | None) -> tuple[Scale, float | None]:
    """Return the scores' range and the least score of a match. Only records have a default."""
    if model:
        return model.scale, threshold
    return SEMEVAL_SCALE, THRESHOLD if threshold is None else threshold


def find_matches(
    job: Job | None,
    compared: Compared,
    *,
    top: int,
    threshold: float | None,
    one_to_one: bool,
    characters: float,
    pairs_from: float | None,
    candidates: str,
    neighbours: int,
) -> "Matches":
    """Give each left row its best right rows. `match` describes the settings.

    Without a job, the rows are compared as records.
    """
    model = job.model if job else None
    scale, threshold = scale_and_threshold(model, threshold)
    for name, value in (("The threshold", threshold), ("pairs_from", pairs_from)):
        check_number(name, scale.low if value is None else value, *scale)
    check_number("The weight of the characters", characters, 0, 1)
    most = check_integer("neighbours", neighbours) + check_integer("top", top) - 1
    if check_flag("one_to_one", one_to_one) and top > 1:
        raise ConfigError("A one-to-one match gives a row one partner, so top cannot be more.")
    left, right = compared.left, compared.right
    if one_to_one:
        check_one_to_one(compared.decisions.fitted, left, right)
    lowest = threshold if threshold is None or pairs_from is None else min(threshold, pairs_from)
    linkage = by_field = None
    if job:
        if characters and left.has_columns_of(right):
            linkage = compared.linkage(candidates, most)
            # Columns of other names may not mean the same, so the whole texts keep a say.
            are_alike = compared.rows.columns == compared.others.columns
            by_field = ByField(linkage.agreement, 1.0 if are_alike else 0.5)
        links, method = score_candidates(
            job,
            left,
            right,
            lowest=lowest,
            characters=characters,
            method=candidates,
            neighbours=most,
            accepted=compared.accepted,
            by_field=by_field,
        )
    else:
        linkage = compared.linkage(candidates, most)
        links, method = linkage.links_with(compared.accepted), linkage.method
    about = (linkage.about if linkage else {}) | {"candidates": method, "scored": len(links)}
    accepted = links[is_among(links, compared.accepted)]
    undecided = without(links, compared.decided)

    def matches(least: float | None) -> Links:
        good = undecided if least is None else undecided[undecided["value"] >= least]
        good = joined([accepted, good])
        if not one_to_one or not len(good):
            return top_matches(good, left, right, top, accepted)
        return assignment(good, left, right, scale, accepted)

    found = matches(threshold)
    alone = np.setdiff1d(np.arange(len(left.numbers)), found["first"])
    every = joined([found, make_links(alone, -1, np.nan)])
    return Matches(
        compared=compared,
        model=model,
        ask=partial(linkage.questions, links) if linkage else NO_LINKS.copy,
        about=about | compared.decisions.about,
        top=top,
        threshold=threshold,
        one_to_one=one_to_one,
        candidates=links,
        links=every[np.argsort(every["first"], kind="stable")],
        # An assignment is costly, and the same threshold gives the same one.
        pairs=highest_first(found if pairs_from in (None, threshold) else matches(pairs_from)),
    )


@dataclass(frozen=True)
class Matches(Found):
    """Holds what `find_matches` found. Its links join the positions of rows.

    Attributes:
        top: The most matches of a left row, unless more were accepted.
        threshold: The least score of a match, if there is one.
        one_to_one: Whether a right row serves only one left row.
        candidates: All scored links, which join distinct texts and not rows.
        links: For each left row in order, a link to each of its matches, or else one to -1.
        pairs: The matches that `pairs_from` gives as the threshold, the highest first.
    """

    top: int
    threshold: float | None
    one_to_one: bool
    candidates: Links
    links: Links
    pairs: Links

    def joined_rows(self) -> Selection:
        """Return the left rows beside their matches. A name that is taken gets `right_`."""
        first, second = self.links["first"], self.links["second"]
        added = [
            Column(f"match_{self.others.label}", self.others.labels_at(second)),
            Column("similarity", self.links["value"]),
        ]
        notes = self.rows.notes_at(first)
        taken = {*self.rows.names, *(column.name for column in (*added, *notes))}
        added += (
            column._replace(name=f"right_{column.name}") if column.name in taken else column
            for column in self.others.cells_at(second, self.rows)
        )
        return Selection(first, added + notes)
