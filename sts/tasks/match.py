"""Joins two tables by how alike their texts are."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sts.data.pairs import UNIT_SCALE
from sts.errors import ConfigError
from sts.loading import as_model
from sts.model import DEFAULT_MODEL
from sts.model.model import Model
from sts.retrieval import CHARACTERS, NEIGHBOURS
from sts.retrieval.distinct import collapse_repeats
from sts.retrieval.job import Job
from sts.retrieval.links import Links, best, highest_first, joined, make_links
from sts.retrieval.matching import assignment, score_candidates, top_matches
from sts.tasks.jobs import start_job
from sts.tasks.rows import Column, Rows, Selection, labelled_pairs
from sts.tasks.rows.frames import as_rows
from sts.validation import check_flag, check_integer, check_number


def match(
    left: Any,
    right: Any,
    *,
    columns: Any = None,
    right_columns: Any = None,
    model: str | Path | Model = DEFAULT_MODEL,
    top: int = 1,
    threshold: float | None = None,
    one_to_one: bool = False,
    characters: float = CHARACTERS,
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
        top: The most matches of a left row.
        threshold: The least score of a match. Without one, every row gets its best.
        one_to_one: Whether a right row may serve only one left row.
        characters: How much of a score comes from the texts' rare character trigrams, from 0 to 1.
            They notice codes and bear with typos. The model gives the rest.
        pairs_from: If it is given, the matches with this as the threshold are returned too.
        candidates: How to find the pairs that the model scores: `auto`, `embedding`, `tfidf`,
            `both` or `all`.
        neighbours: How many candidates a left row has beyond its `top` less one.
        workers: The number of processes; -1 is as many as pay off.

    Returns:
        The left rows in order, with their index: once for each match, or once with missing values.
        `match_index` is the right row's label, and `similarity` the score. The right row's cells
        follow, with `right_` before a name that is taken. With `pairs_from`, a second frame has
        the labels `first` and `second` and the `similarity` of each match, the highest first.

    Raises:
        StsError: If the rows or a setting will not do, or the model cannot be had.

    Examples:
        >>> found = sts.match(["Sony PS-LX350H"], ["Sony PSLX250", "SONY PSLX350H"], model="basic")
        >>> found["right_text"].tolist()
        ['SONY PSLX350H']
    """
    loaded = as_model(model)
    own = as_rows(left, columns, loaded.max_characters)
    others = as_rows(right, right_columns, loaded.max_characters, "right", own.columns)
    with start_job("match", loaded, workers, own, others) as job:
        found = find_matches(
            job,
            own,
            others,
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
    return result, own.new_frame(labelled_pairs(found.pairs, own, others))


def find_matches(
    job: Job,
    left: Rows,
    right: Rows,
    *,
    top: int,
    threshold: float | None,
    one_to_one: bool,
    characters: float,
    pairs_from: float | None,
    candidates: str,
    neighbours: int,
) -> "Matches":
    """Give each left row its best right rows. `match` describes the settings."""
    scale = job.model.scale
    for name, value in (("The threshold", threshold), ("pairs_from", pairs_from)):
        check_number(name, scale.low if value is None else value, *scale)
    check_number("The weight of the characters", characters, 0, 1)
    most = check_integer("neighbours", neighbours) + check_integer("top", top) - 1
    if check_flag("one_to_one", one_to_one) and top > 1:
        raise ConfigError("A one-to-one match gives a row one partner, so top cannot be more.")
    firsts, seconds = collapse_repeats(left.texts), collapse_repeats(right.texts)
    lowest = threshold if threshold is None or pairs_from is None else min(threshold, pairs_from)
    links, method = score_candidates(
        job,
        firsts,
        seconds,
        lowest=lowest,
        characters=characters,
        method=candidates,
        neighbours=most,
    )

    def matches(least: float | None) -> Links:
        good = links if least is None else links[links["value"] >= least]
        if not one_to_one or not len(good):
            return top_matches(good, firsts, seconds, top)
        return assignment(good, firsts, seconds, scale.convert(good["value"], to=UNIT_SCALE))

    found = matches(threshold)
    alone = np.setdiff1d(np.arange(len(left.texts)), found["first"])
    # An assignment is costly, and the same threshold gives the same one.
    pairs = found if pairs_from in (None, threshold) else matches(pairs_from)
    return Matches(
        left=left,
        right=right,
        links=best(joined([found, make_links(alone, -1, np.nan)])),
        pairs=highest_first(pairs),
        about={"candidates": method, "scored": len(links)},
    )


@dataclass(frozen=True)
class Matches:
    """Holds what `find_matches` found. Its links join the positions of rows.

    Attributes:
        left: The rows that wanted a match.
        right: The rows that were chosen from.
        links: For each left row in order, a link to each of its matches, or else one to -1.
        pairs: The matches that `pairs_from` gives as the threshold, the highest first.
        about: How candidates were found, and how many were scored.
    """

    left: Rows
    right: Rows
    links: Links
    pairs: Links
    about: dict[str, Any]

    def joined_rows(self) -> Selection:
        """Return the left rows beside their matches. A name that is taken gets `right_`."""
        first, second = self.links["first"], self.links["second"]
        added = [
            Column(f"match_{self.right.label}", self.right.labels_at(second)),
            Column("similarity", self.links["value"]),
        ]
        notes = self.left.notes_at(first)
        taken = {*self.left.names, *(column.name for column in (*added, *notes))}
        added += (
            column._replace(name=f"right_{column.name}") if column.name in taken else column
            for column in self.right.cells_at(second, self.left)
        )
        return Selection(first, added + notes)
