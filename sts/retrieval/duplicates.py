"""Finds the pairs among one list's texts that are similar, and those that are duplicates."""

from dataclasses import dataclass, replace

import numpy as np

from sts.arrays import Ints, Mask
from sts.data.pairs import Scale
from sts.retrieval.columns import capped_by_columns
from sts.retrieval.distinct import Distinct
from sts.retrieval.job import Job, score_promising
from sts.retrieval.links import (
    Links,
    components,
    every_link,
    joined,
    keys,
    lower_first,
    make_links,
    ranks,
    undirected,
    without,
)
from sts.retrieval.neighbours import NeighbourSearch, is_exact
from sts.retrieval.screening import DocumentScreen
from sts.retrieval.space import Space, build_spaces

_MOST_TEXTS_IN_FULL = 100
_BRIDGES_BETWEEN_CLUSTERS = 3


@dataclass(frozen=True)
class DuplicateSearch:
    """Says which pairs count as duplicates, and how they are looked for.

    Attributes:
        scale: The range of the scores.
        threshold: The least score of a duplicate.
        doubtful_from: The least score of a similar pair, which is doubtful if it is no duplicate.
        needs_verdict: Whether a similar pair is a duplicate only if its verdict is `same`.
        lowest: The least score of a pair that should be found. It is at most the above.
        method: How to find the pairs that the model scores: one of `METHODS`.
        neighbours: How many candidates each text proposes.
    """

    scale: Scale
    threshold: float
    doubtful_from: float
    needs_verdict: bool
    lowest: float
    method: str
    neighbours: int

    def screening(self, job: Job) -> Job:
        """Return the job with a screen for long texts, unless every pair was asked for."""
        if self.method == "all":
            return job
        return replace(job, screen=DocumentScreen(job.model, self.lowest))

    def duplicates(self, job: Job, left: Distinct, right: Distinct, scored: Links) -> Links:
        """Return those of the scored links that join two duplicates."""
        similar = scored[scored["value"] >= self.threshold]
        return similar[job.same(left, right, similar)] if self.needs_verdict else similar


class DuplicateGraph:
    """Links each of some distinct texts to its neighbours, and finds the duplicates among them.

    Attributes:
        method: The way in which candidates were found.
        spaces: The texts' vectors, unless every pair was scored.
        crowded: For each text, whether it has so many duplicates that some are not linked to it.
    """

    def __init__(self, job: Job, distinct: Distinct, search: DuplicateSearch) -> None:
        self.job, self._distinct, self._search = search.screening(job), distinct, search
        self.texts, self.threshold, self._most = distinct.texts, search.threshold, search.neighbours
        count = len(self.texts)
        self.method = job.method(search.method, few=count <= _MOST_TEXTS_IN_FULL)
        self.spaces = build_spaces(job, self.texts, self.method) if count > 1 else []
        self.crowded: Mask = np.zeros(count, bool)
        self._scored: list[Links] = []
        self._duplicates: list[Links] = []
        if not self.spaces:
            every = every_link(count, count)
            self.compare(every[every["first"] < every["second"]])
            return
        lists = [self._lists(space, search.lowest) for space in self.spaces]
        self.job = self.job.for_pairs(sum(map(len, lists)))
        for own in lists:
            score_promising(without(undirected(own), self.links()), self._score, search.lowest)
        self._judge(self.links())
        chains = self.chains()
        for own in lists:
            is_inside = chains[own["first"]] == chains[own["second"]]
            is_full = np.bincount(own["first"], minlength=count) == self._most
            inside = np.bincount(own["first"][is_inside], minlength=count)
            self.crowded |= is_full & (2 * inside > self._most)
        self._bridge(chains)

    def compare(self, links: Links) -> Links:
        """Add new links, which have the lower number first, and return the duplicates of them."""
        return self._judge(self._score(self._distinct.allowed(links, self._distinct)))

    def links(self, lowest: float = -np.inf) -> Links:
        """Return the links that have scored at least `lowest`."""
        self._scored = [every := joined(self._scored)]
        return every[every["value"] >= lowest]

    def duplicates(self) -> Links:
        """Return the links between duplicates."""
        self._duplicates = [joined(self._duplicates)]
        return self._duplicates[0]

    def chains(self) -> Ints:
        """Return a label for each text, which it shares with all that duplicates chain it to."""
        return components(self.duplicates(), len(self.texts))

    def scores(self, links: Links) -> Links:
        """Return any links with their scores, however low, and leave the graph as it is."""
        return self._scored_by(replace(self.job, screen=None), links)

    def _scored_by(self, job: Job, links: Links) -> Links:
        scored, own = job.scored(self.texts, self.texts, links), self._distinct
        return capped_by_columns(scored, own, own, job.model.scale)

    def _score(self, links: Links) -> Links:
        self._scored.append(self._scored_by(self.job, links))
        return self._scored[-1]

    def _judge(self, scored: Links) -> Links:
        own = self._distinct
        self._duplicates.append(self._search.duplicates(self.job, own, own, scored))
        return self._duplicates[-1]

    def _lists(self, space: Space, lowest: float) -> Links:
        everyone, floor = np.arange(len(self.texts)), space.floor(self.job.model, lowest)
        vectors, groups = space.vectors, (everyone, everyone)
        conditions = self._distinct.conditions_with(self._distinct)
        search = NeighbourSearch(vectors, vectors, self._most, floor, groups, conditions)
        return self.job.neighbours(search, space.method)

    def _bridge(self, chains: Ints) -> None:
        """Have crowded texts look beyond their chain, for as long as it grows (Borůvka 1926).

        Near-copies fill each other's lists, which would split a big cluster into tight knots. They
        need look only at each other, since any other text has had room for them in its own list.
        """
        looking = crowded = np.flatnonzero(self.crowded)
        while len(looking) and len(links := self._bridges(looking, chains)):
            duplicates = self.compare(links)
            chains = self.chains()
            grown = chains[duplicates["first"]]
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
        between = keys(lower_first(make_links(chains[links["first"]], chains[links["second"]])))
        order = np.lexsort((-links["value"], between))
        return links[order[ranks(between[order]) < _BRIDGES_BETWEEN_CLUSTERS]]
