"""The texts that a model scores highest with a query."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sts.errors import DataError
from sts.model.model import Model
from sts.parallel.executor import chunked
from sts.retrieval.distinct import collapse_repeats
from sts.retrieval.space import build_space, choose_method
from sts.retrieval.threshold import check_threshold
from sts.text.normalise import normalise

_TEXTS_AT_ONCE = 1_000


class Match(NamedTuple):
    positions: list[int]
    """Of one text and its exact repeats, among the texts given."""
    score: float


@dataclass(frozen=True, kw_only=True)
class Matches:
    method: str
    best: list[Match]
    """The highest score first."""
    empty: list[int]
    scored: int
    """How many texts the model saw."""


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
    """Texts are scored in batches, those of the highest cosine first, until one adds no match."""
    if not normalise(query):
        raise DataError("The query is empty.")
    threshold = model.scale.low if threshold is None else threshold
    check_threshold(model, threshold)
    distinct = collapse_repeats(texts)
    method = choose_method(model, method, few=len(distinct.texts) <= _TEXTS_AT_ONCE)
    order = np.arange(len(distinct.texts))
    if method != "all":
        space = build_space(model, [query, *distinct.texts], method)
        order = np.argsort(-space.cosines(np.array([0]))[0, 1:], kind="stable")

    best: list[Match] = []
    scored = 0
    for rows in chunked(order.tolist(), len(order) if method == "all" else _TEXTS_AT_ONCE):
        scores = model.stream(((query, distinct.texts[row]) for row in rows), len(rows), workers)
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
