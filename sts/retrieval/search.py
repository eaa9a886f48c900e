"""Finds the texts that a model scores highest with a query."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sts.errors import DataError
from sts.model.model import Model
from sts.parallel.executor import chunked
from sts.retrieval.distinct import collapse_repeats
from sts.retrieval.space import build_space, choose_method
from sts.text.normalise import normalise
from sts.validation import check_number

_TEXTS_AT_ONCE = 1_000


class Match(NamedTuple):
    """Holds the positions of one text and its exact repeats, and its score with the query."""

    positions: list[int]
    score: float


class Matches(NamedTuple):
    """Holds the matches, highest first, the empty texts' positions, and how many were scored."""

    method: str
    best: list[Match]
    empty: list[int]
    scored: int


def search(
    model: Model,
    texts: Iterable[str],
    query: str,
    *,
    top: int | None = None,
    threshold: float | None = None,
    method: str = "auto",
    workers: int = -1,
) -> Matches:
    """Score texts with the query in batches, the closest first, until a batch adds no match.

    Args:
        model: The model that scores.
        texts: The texts to search.
        query: The text to match.
        top: The most distinct texts to give.
        threshold: The least score of a match.
        method: How to find the closest texts: one of `METHODS`.
        workers: The number of processes; -1 is as many as pay off.
    """
    if not normalise(query):
        raise DataError("The query is empty.")
    threshold = model.scale.low if threshold is None else threshold
    check_number("The threshold", threshold, *model.scale)
    distinct = collapse_repeats(texts)
    method = choose_method(model, method, few=len(distinct.texts) <= _TEXTS_AT_ONCE)
    order = np.arange(len(distinct.texts))
    if method != "all":
        space = build_space(model, [query, *distinct.texts], method)
        order = np.argsort(-space.cosines(np.array([0]))[0, 1:], kind="stable")

    best: list[Match] = []
    scored = 0
    with model.checking_language([query, *distinct.texts]):
        for rows in chunked(order.tolist(), len(order) if method == "all" else _TEXTS_AT_ONCE):
            scores = model.stream(
                ((query, distinct.texts[row]) for row in rows), len(rows), workers
            )
            found = [
                Match(distinct.positions[row], score)
                for row, score in zip(rows, scores, strict=True)
                if score >= threshold
            ]
            before, best = best, sorted(best + found, key=_ranking)[:top]
            scored += len(rows)
            if best == before:
                break
    return Matches(method=method, best=best, empty=distinct.empty, scored=scored)


def _ranking(match: Match) -> tuple[float, int]:
    return -match.score, match.positions[0]
