"""Joins two lists or data frames by how alike their texts are."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
import pandas as pd

from sts.data.pairs import UNIT_SCALE
from sts.errors import ConfigError
from sts.model import DEFAULT_MODEL
from sts.model.model import Model
from sts.retrieval import CHARACTERS, NEIGHBOURS
from sts.retrieval.distinct import collapse_repeats
from sts.retrieval.job import start_job
from sts.retrieval.links import Links, best, joined, make_links
from sts.retrieval.matching import assignment, score_candidates, top_matches
from sts.validation import check_flag, check_integer, check_number
from sts.workflows.frames.cells import cells_at
from sts.workflows.frames.records import as_records, labels_at, pairs_frame, with_columns
from sts.workflows.models import as_model


@overload
def match(left: Any, right: Any, *, pairs_from: None = None, **settings: Any) -> pd.DataFrame: ...
@overload
def match(
    left: Any, right: Any, *, pairs_from: float, **settings: Any
) -> tuple[pd.DataFrame, pd.DataFrame]: ...


def match(  # type: ignore[misc]  # The overloads sum up the other settings.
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
) -> pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]:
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
    for name, value in (("The threshold", threshold), ("pairs_from", pairs_from)):
        check_number(name, loaded.scale.low if value is None else value, *loaded.scale)
    check_number("The weight of the characters", characters, 0, 1)
    most = check_integer("neighbours", neighbours) + check_integer("top", top) - 1
    if check_flag("one_to_one", one_to_one) and top > 1:
        raise ConfigError("A one-to-one match gives a row one partner, so top cannot be more.")
    own = as_records(left, columns, loaded.max_characters)
    others = as_records(right, right_columns, loaded.max_characters, "right", own.columns)
    firsts, seconds = collapse_repeats(own.texts), collapse_repeats(others.texts)
    lowest = threshold if None in (threshold, pairs_from) else min(threshold or 0, pairs_from or 0)
    with start_job(loaded, workers, "match", firsts.texts, seconds.texts) as job:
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
        return assignment(good, firsts, seconds, loaded.scale.convert(good["value"], to=UNIT_SCALE))

    found = matches(threshold)
    alone = np.setdiff1d(np.arange(len(own.texts)), found["first"])
    rows = best(joined([found, make_links(alone, -1, np.nan)]))
    added = [
        ("match_index", labels_at(others.frame, rows["second"])),
        ("similarity", rows["value"]),
    ]
    names = right_names(
        map(str, others.frame.columns), [*map(str, own.frame.columns), *dict(added)]
    )
    cells = (cells_at(column, rows["second"]).array for _, column in others.frame.items())
    added += zip(names, cells, strict=True)
    result = with_columns(
        own.frame.iloc[rows["first"]], added, candidates=method, scored=len(links)
    )
    if pairs_from is None:
        return result
    # An assignment is costly, and the same threshold gives the same one.
    pairs = found if pairs_from == threshold else matches(pairs_from)
    return result, pairs_frame(pairs, own.frame, others.frame)


def right_names(names: Iterable[str], taken: Sequence[str]) -> list[str]:
    """Return the names of the right table's columns, with `right_` before those that are taken."""
    return [f"right_{name}" if name in taken else name for name in names]
