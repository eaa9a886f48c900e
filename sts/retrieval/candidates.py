"""Which pairs of texts are worth the model's time, and in what order."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from heapq import nlargest
from itertools import combinations_with_replacement, product
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from sts.retrieval.space import Space
from sts.support.arrays import Ints
from sts.support.parallel import chunked

Link: TypeAlias = tuple[int, int]
"""The numbers of two texts, the lower first."""

# Few enough texts that the encoder keeps two tiles' worth in memory.
_TILE = 256
_BRIDGES_BETWEEN_CLUSTERS = 3


@dataclass(frozen=True)
class Neighbours:
    space: Space
    most: int
    floor: float

    def links(self, count: int) -> tuple[set[Link], dict[int, Ints]]:
        """Each text with its closest; and the lists that were full, and so may have cut some."""
        links, full = set[Link](), {}
        everyone = np.arange(count)
        for row, close, _ in self.space.nearest(everyone, self.most, self.floor, everyone):
            links.update(_link(row, other) for other in close.tolist())
            if len(close) == self.most:
                full[row] = close
        return links, full

    def bridges(self, rows: Ints, clusters: Ints, tried: Set[Link]) -> set[Link]:
        """From the clusters of `rows` to each cluster nearby, the closest few new links."""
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
    for rows, columns in combinations_with_replacement(chunked(range(count), _TILE), 2):
        yield from ((row, column) for row, column in product(rows, columns) if row < column)


def neighbours_together(links: Set[Link], count: int) -> list[Link]:
    """In an order in which a text's links come close together, so that it is encoded once."""
    ordered = sorted(links)
    place = np.argsort(reverse_cuthill_mckee(_graph(ordered, count))).tolist()
    return sorted(ordered, key=lambda link: _link(place[link[0]], place[link[1]]))


def components(links: list[Link], count: int) -> Ints:
    """A label for each text, which it shares with all that a chain of links leads to."""
    return connected_components(_graph(links, count), directed=False)[1]


def _graph(links: list[Link], count: int) -> Any:
    ends = np.array(links, dtype=np.int32).reshape(-1, 2).T
    return coo_array((np.ones(len(links), dtype=np.int8), tuple(ends)), (count, count)).tocsr()


def _link(one: int, other: int) -> Link:
    return (one, other) if one < other else (other, one)
