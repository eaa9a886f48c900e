"""Chooses the pairs of texts that are worth the model's time, and the order to score them in."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from heapq import heappop, heappush, nlargest
from itertools import combinations_with_replacement, product
from typing import TypeAlias

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sts.arrays import Ints
from sts.parallel.executor import chunked
from sts.retrieval.space import Space

# A link holds the numbers of two texts, the lower first.
Link: TypeAlias = tuple[int, int]

# The encoder keeps the texts of two tiles in memory.
_TILE = 256
_BRIDGES_BETWEEN_CLUSTERS = 3


@dataclass(frozen=True)
class Neighbours:
    """Proposes for each text the `most` closest ones whose cosine reaches `floor`."""

    space: Space
    most: int
    floor: float

    def links(self, count: int) -> tuple[set[Link], dict[int, Ints]]:
        """Return each text's links, and the lists of neighbours that were full and may be cut."""
        links, full = set[Link](), {}
        everyone = np.arange(count)
        for row, close, _ in self.space.nearest(everyone, self.most, self.floor, everyone):
            links.update(_link(row, other) for other in close.tolist())
            if len(close) == self.most:
                full[row] = close
        return links, full

    def bridges(self, rows: Ints, clusters: Ints, tried: Set[Link]) -> set[Link]:
        """Return the closest few new links from the clusters of `rows` to each cluster nearby."""
        between: dict[Link, dict[Link, float]] = defaultdict(dict)
        for row, close, cosines in self.space.nearest(rows, self.most, self.floor, clusters):
            for other, cosine in zip(close.tolist(), cosines.tolist(), strict=True):
                if (link := _link(row, other)) not in tried:
                    between[_link(clusters[row], clusters[other])][link] = cosine
        return {
            link
            for cosines_of in between.values()
            for link in nlargest(_BRIDGES_BETWEEN_CLUSTERS, cosines_of, key=cosines_of.__getitem__)
        }


def every_link(count: int) -> Iterator[Link]:
    """Yield all links among `count` texts, tile by tile."""
    for rows, columns in combinations_with_replacement(chunked(range(count), _TILE), 2):
        yield from ((row, column) for row, column in product(rows, columns) if row < column)


def neighbours_together(links: Set[Link]) -> Iterator[Link]:
    """Yield the links with those of one text close together, so that it is seldom encoded twice.

    A set of texts grows by the neighbours of whichever member has the fewest links left, and each
    link comes as soon as both its texts are in the set.
    """
    left = defaultdict[int, set[int]](set)
    for first, second in links:
        left[first].add(second)
        left[second].add(first)
    members = set[int]()
    for seed in sorted(left):
        waiting = [(0, seed)]
        while waiting:
            _, text = heappop(waiting)
            for joining in sorted({text, *left[text]} - members):
                members.add(joining)
                for member in sorted(left[joining] & members):
                    left[joining].remove(member)
                    left[member].remove(joining)
                    heappush(waiting, (len(left[member]), member))
                    yield _link(joining, member)
                heappush(waiting, (len(left[joining]), joining))


def components(links: list[Link], count: int) -> Ints:
    """Return a label for each text, which it shares with all that a chain of links leads to."""
    ends = np.array(links, dtype=np.int32).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), (count, count))
    return connected_components(graph, directed=False)[1]


def _link(one: int, other: int) -> Link:
    return (one, other) if one < other else (other, one)
