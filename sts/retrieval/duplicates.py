"""The pairs of texts that a model scores from a threshold up, and the clusters that they form."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import tee
from math import comb
from typing import NamedTuple

import numpy as np

from sts.model.model import Model
from sts.retrieval import NEIGHBOURS
from sts.retrieval.candidates import Link, Neighbours, components, every_link, neighbours_together
from sts.retrieval.distinct import Distinct, collapse_repeats
from sts.retrieval.space import build_space, choose_method
from sts.retrieval.threshold import check_threshold, default_threshold

_MOST_TEXTS_IN_FULL = 100


class Duplicate(NamedTuple):
    first: int
    second: int
    score: float


@dataclass(frozen=True, kw_only=True)
class Duplicates:
    """Texts are named by their positions among those given."""

    threshold: float
    method: str
    pairs: list[Duplicate]
    """The highest score first. An exact repeat is paired with its first occurrence alone."""
    clusters: list[list[int]]
    """The texts that chains of pairs join, the largest cluster first."""
    empty: list[int]
    scored: int
    """How many pairs the model saw."""
    crowded: int
    """How many texts had so many duplicates that `pairs` may lack some."""


def find_duplicates(
    model: Model,
    texts: Iterable[str],
    *,
    threshold: float | None = None,
    method: str = "auto",
    neighbours: int = NEIGHBOURS,
    workers: int = -1,
) -> Duplicates:
    threshold = default_threshold(model) if threshold is None else threshold
    check_threshold(model, threshold)
    distinct = collapse_repeats(texts)
    count = len(distinct.texts)
    method = choose_method(model, method, few=count <= _MOST_TEXTS_IN_FULL)
    judge, crowded = _Judge(model, distinct.texts, threshold, workers), 0
    if method == "all" or count < 2:
        judge.score(every_link(count), comb(count, 2))
    else:
        space = build_space(model, distinct.texts, method)
        crowded = _score_candidates(
            judge, Neighbours(space, neighbours, space.floor(model, threshold))
        )
    return Duplicates(
        threshold=threshold,
        method=method,
        pairs=_pairs(judge, distinct),
        clusters=_clusters(judge, distinct),
        empty=distinct.empty,
        scored=judge.scored,
        crowded=crowded,
    )


@dataclass
class _Judge:
    """Scores links, and keeps those that reach the threshold."""

    model: Model
    texts: Sequence[str]
    threshold: float
    workers: int
    kept: dict[Link, float] = field(default_factory=dict)
    scored: int = 0

    def score(self, links: Iterable[Link], total: int) -> None:
        links, ahead = tee(links)
        pairs = ((self.texts[first], self.texts[second]) for first, second in ahead)
        for score, link in zip(self.model.stream(pairs, total, self.workers), links, strict=True):
            if score >= self.threshold:
                self.kept[link] = score
            self.scored += 1


def _score_candidates(judge: _Judge, neighbours: Neighbours) -> int:
    """Returns the number of crowded texts.

    Near-copies fill each other's lists, which would split a big cluster into its tightest knots.
    So crowded texts look again, beyond their cluster, for as long as it grows (Borůvka 1926).
    """
    count = len(judge.texts)
    tried, full = neighbours.links(count)
    judge.score(neighbours_together(tried), len(tried))
    clusters = components(list(judge.kept), count)
    crowded = [
        row for row, close in full.items() if np.mean(clusters[close] == clusters[row]) > 0.5
    ]
    looking = everyone = np.array(crowded, dtype=int)
    while links := neighbours.bridges(looking, clusters, tried):
        tried |= links
        judge.score(neighbours_together(links), len(links))
        clusters = components(list(judge.kept), count)
        grown = clusters[[link[0] for link in links if link in judge.kept]]
        looking = everyone[np.isin(clusters[everyone], grown)]
    return len(crowded)


def _pairs(judge: _Judge, distinct: Distinct) -> list[Duplicate]:
    at, top = distinct.positions, judge.model.scale.high
    pairs = [Duplicate(first, repeat, top) for first, *repeats in at for repeat in repeats]
    pairs += [Duplicate(at[a][0], at[b][0], score) for (a, b), score in judge.kept.items()]
    return sorted(pairs, key=lambda pair: (-pair.score, pair.first, pair.second))


def _clusters(judge: _Judge, distinct: Distinct) -> list[list[int]]:
    members = defaultdict[int, list[int]](list)
    labels = components(list(judge.kept), len(distinct.texts))
    for label, positions in zip(labels.tolist(), distinct.positions, strict=True):
        members[label] += positions
    clusters = [sorted(positions) for positions in members.values() if len(positions) > 1]
    return sorted(clusters, key=lambda cluster: (-len(cluster), cluster[0]))
