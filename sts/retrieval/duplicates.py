"""Finds the pairs among one list's texts that reach a threshold."""

from collections.abc import Sequence

import numpy as np

from sts.arrays import Ints, Mask
from sts.model.model import Model
from sts.retrieval.job import Job, score_promising
from sts.retrieval.links import (
    Links,
    components,
    every_link,
    joined,
    keys,
    make_links,
    ranks,
    undirected,
    without,
)
from sts.retrieval.neighbours import NeighbourSearch, is_exact
from sts.retrieval.space import Space, build_spaces

_MOST_TEXTS_IN_FULL = 100
# On SemEval's scale this is 4: the same but for unimportant details.
_SHARE_OF_SCALE = 0.8
_BRIDGES_BETWEEN_CLUSTERS = 3


def default_threshold(model: Model) -> float:
    """Return a yes/no model's own threshold, or else four fifths of the way up the scale."""
    if model.threshold is not None:
        return model.threshold
    low, high = model.scale
    return round(low + _SHARE_OF_SCALE * (high - low), 10)


class DuplicateGraph:
    """Links each of some distinct texts to its neighbours, and has the model score the links.

    Args:
        job: The job.
        texts: The texts.
        threshold: The least score of a duplicate.
        lowest: The least score of a link that should be found. It is at most `threshold`.
        method: How to find the pairs that the model scores: one of `METHODS`.
        neighbours: How many candidates each text proposes.

    Attributes:
        method: The way in which candidates were found.
        spaces: The texts' vectors, unless every pair was scored.
        crowded: For each text, whether it has so many duplicates that some are not linked to it.
    """

    def __init__(
        self,
        job: Job,
        texts: Sequence[str],
        threshold: float,
        lowest: float,
        method: str,
        neighbours: int,
    ) -> None:
        self.job, self.texts, self.threshold, self._most = job, texts, threshold, neighbours
        self.method = job.method(method, few=len(texts) <= _MOST_TEXTS_IN_FULL)
        self.spaces = build_spaces(job, texts, self.method) if len(texts) > 1 else []
        self.crowded: Mask = np.zeros(len(texts), bool)
        self._scored: list[Links] = []
        if not self.spaces:
            every = every_link(len(texts), len(texts))
            self.score(every[every["first"] < every["second"]])
            return
        lists = [self._lists(space, lowest) for space in self.spaces]
        self.job = job.for_pairs(sum(map(len, lists)))
        for own in lists:
            score_promising(without(undirected(own), self.links()), self.score, lowest)
        chains = self.chains()
        for own in lists:
            is_inside = chains[own["first"]] == chains[own["second"]]
            is_full = np.bincount(own["first"], minlength=len(texts)) == neighbours
            inside = np.bincount(own["first"][is_inside], minlength=len(texts))
            self.crowded |= is_full & (2 * inside > neighbours)
        self._bridge(chains)

    def score(self, links: Links) -> Links:
        """Score new links, which have the lower number first, and add them to the graph."""
        self._scored.append(self.job.scored(self.texts, self.texts, links))
        return self._scored[-1]

    def links(self, lowest: float = -np.inf) -> Links:
        """Return the links that have scored at least `lowest`."""
        self._scored = [every := joined(self._scored)]
        return every[every["value"] >= lowest]

    def chains(self) -> Ints:
        """Return a label for each text, which it shares with all that duplicates chain it to."""
        return components(self.links(self.threshold), len(self.texts))

    def _lists(self, space: Space, lowest: float) -> Links:
        everyone, floor = np.arange(len(self.texts)), space.floor(self.job.model, lowest)
        vectors, groups = space.vectors, (everyone, everyone)
        search = NeighbourSearch(vectors, vectors, self._most, floor, groups)
        return self.job.neighbours(search, space.method)

    def _bridge(self, chains: Ints) -> None:
        """Have crowded texts look beyond their chain, for as long as it grows (Borůvka 1926).

        Near-copies fill each other's lists, which would split a big cluster into tight knots. They
        need look only at each other, since any other text has had room for them in its own list.
        """
        looking = crowded = np.flatnonzero(self.crowded)
        while len(looking) and len(links := self._bridges(looking, chains)):
            scored = self.score(links)
            chains = self.chains()
            grown = chains[scored["first"][scored["value"] >= self.threshold]]
            looking = crowded[np.isin(chains[crowded], grown)]

    def _bridges(self, rows: Ints, chains: Ints) -> Links:
        """Return the closest few new links from the chains of `rows` to each chain nearby."""
        others: Ints = np.flatnonzero(self.crowded)
        if not is_exact(len(rows), len(others)):  # One text stands for each chain.
            rows, others = (
                own[np.unique(chains[own], return_index=True)[1]] for own in (rows, others)
            )
        found = []
        for space in self.spaces:
            floor = space.floor(self.job.model, self.threshold)
            vectors, groups = space.vectors[others], (chains[rows], chains[others])
            near = self.job.neighbours(
                NeighbourSearch(space.vectors[rows], vectors, self._most, floor, groups)
            )
            found.append(make_links(rows[near["first"]], others[near["second"]], near["value"]))
        links = without(undirected(joined(found)), self.links())
        ends = chains[links["first"]], chains[links["second"]]
        between = keys(make_links(np.minimum(*ends), np.maximum(*ends)))
        order = np.lexsort((-links["value"], between))
        return links[order[ranks(between[order]) < _BRIDGES_BETWEEN_CLUSTERS]]
