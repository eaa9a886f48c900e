"""Finds the pairs of texts that reach a threshold, and the clusters that they form."""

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
from sts.validation import check_number

_MOST_TEXTS_IN_FULL = 100
# On SemEval's scale this is 4: the same but for unimportant details.
_SHARE_OF_SCALE = 0.8


class Duplicate(NamedTuple):
    """Holds the positions of two texts, and their score."""

    first: int
    second: int
    score: float


@dataclass(frozen=True, kw_only=True)
class Duplicates:
    """Names duplicates by their positions among the texts given.

    Attributes:
        threshold: The least score of a duplicate.
        method: How the candidates were found.
        pairs: The pairs, highest first. An exact repeat is paired with its first occurrence alone.
        clusters: The texts that chains of pairs join, the largest cluster first.
        empty: The empty texts, which match nothing.
        scored: How many pairs the model saw.
        crowded: How many texts had so many duplicates that `pairs` may lack some.
    """

    threshold: float
    method: str
    pairs: list[Duplicate]
    clusters: list[list[int]]
    empty: list[int]
    scored: int
    crowded: int


def find_duplicates(
    model: Model,
    texts: Iterable[str],
    *,
    threshold: float | None = None,
    method: str = "auto",
    neighbours: int = NEIGHBOURS,
    workers: int = -1,
) -> Duplicates:
    """Find the texts that say the same.

    Args:
        model: The model that scores.
        texts: The texts.
        threshold: The least score of a duplicate. The default is `default_threshold(model)`.
        method: How to find the pairs that the model scores: one of `METHODS`.
        neighbours: How many candidates each text proposes.
        workers: The number of processes; -1 is as many as pay off.
    """
    threshold = default_threshold(model) if threshold is None else threshold
    check_number("The threshold", threshold, *model.scale)
    distinct = collapse_repeats(texts)
    count = len(distinct.texts)
    method = choose_method(model, method, few=count <= _MOST_TEXTS_IN_FULL)
    scorer, crowded = _LinkScorer(model, distinct.texts, threshold, workers), 0
    with model.checking_language(distinct.texts):
        if method == "all" or count < 2:
            scorer.score(every_link(count), comb(count, 2))
        else:
            space = build_space(model, distinct.texts, method)
            crowded = _score_candidates(
                scorer, Neighbours(space, neighbours, space.floor(model, threshold))
            )
    return Duplicates(
        threshold=threshold,
        method=method,
        pairs=_pairs(scorer, distinct),
        clusters=_clusters(scorer, distinct),
        empty=distinct.empty,
        scored=scorer.scored,
        crowded=crowded,
    )


def default_threshold(model: Model) -> float:
    """Return a yes/no model's own threshold, or else four fifths of the way up the scale."""
    if model.threshold is not None:
        return model.threshold
    low, high = model.scale
    return round(low + _SHARE_OF_SCALE * (high - low), 10)


@dataclass
class _LinkScorer:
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


def _score_candidates(scorer: _LinkScorer, neighbours: Neighbours) -> int:
    """Score each text with its neighbours, and return the number of crowded texts.

    Near-copies fill each other's lists, which would split a big cluster into its tightest knots.
    So crowded texts look again, beyond their cluster, for as long as it grows (Borůvka 1926).
    """
    count = len(scorer.texts)
    tried, full = neighbours.links(count)
    scorer.score(neighbours_together(tried), len(tried))
    clusters = components(list(scorer.kept), count)
    crowded = [
        row for row, close in full.items() if np.mean(clusters[close] == clusters[row]) > 0.5
    ]
    looking = everyone = np.array(crowded, dtype=int)
    while links := neighbours.bridges(looking, clusters, tried):
        tried |= links
        scorer.score(neighbours_together(links), len(links))
        clusters = components(list(scorer.kept), count)
        grown = clusters[[link[0] for link in links if link in scorer.kept]]
        looking = everyone[np.isin(clusters[everyone], grown)]
    return len(crowded)


def _pairs(scorer: _LinkScorer, distinct: Distinct) -> list[Duplicate]:
    at, top = distinct.positions, scorer.model.scale.high
    pairs = [Duplicate(first, repeat, top) for first, *repeats in at for repeat in repeats]
    pairs += [Duplicate(at[a][0], at[b][0], score) for (a, b), score in scorer.kept.items()]
    return sorted(pairs, key=lambda pair: (-pair.score, pair.first, pair.second))


def _clusters(scorer: _LinkScorer, distinct: Distinct) -> list[list[int]]:
    members = defaultdict[int, list[int]](list)
    labels = components(list(scorer.kept), len(distinct.texts))
    for label, positions in zip(labels.tolist(), distinct.positions, strict=True):
        members[label] += positions
    clusters = [sorted(positions) for positions in members.values() if len(positions) > 1]
    return sorted(clusters, key=lambda cluster: (-len(cluster), cluster[0]))
