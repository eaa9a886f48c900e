"""Decides which of some duplicates are kept, and which kept text each of the others repeats."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sts.arrays import Ints, Mask
from sts.progress import Advance, progress
from sts.retrieval.conditions import Conditions
from sts.retrieval.duplicates import DuplicateGraph
from sts.retrieval.links import (
    Links,
    both_ways,
    has_key,
    joined,
    keys,
    make_links,
    undirected,
    without,
)
from sts.retrieval.neighbours import NeighbourSearch

# A crowded text is scored with the closest few of the texts that its chain has kept last.
_CLOSEST, _LAST_KEPT = 5, 1_000
_LARGEST_WINDOW = 16_384


def keep_one_of_each(clusters: Ints, order: Ints) -> Ints:
    """Return for each text the one that comes first in `order` among those of its cluster."""
    labels, firsts = np.unique(clusters[order], return_index=True)
    return order[firsts][np.searchsorted(labels, clusters)]


def keep_greedily(graph: DuplicateGraph, order: Ints) -> Ints:
    """Keep each text in `order`, unless it is a duplicate of one that was kept before.

    Returns:
        For each text, the kept text with which it scores highest, or itself if it is kept.
    """
    state = _keep_in_turn(graph, order, graph.crowded)
    # If A is similar to B, and B was removed in favour of C, then A is also compared with C.
    links, turn = both_ways(graph.links(graph.threshold)), np.argsort(order)
    links["second"] = state.originals[links["second"]]
    links = links[turn[links["second"]] < turn[links["first"]]]
    if len(graph.compare(without(undirected(links), graph.links()))):
        # The crowded texts that were kept have met the other kept ones by now.
        state = _keep_in_turn(graph, order, graph.crowded & ~state.is_kept)
    return state.originals


def keep_misfits(conditions: Conditions | None, originals: Ints, order: Ints) -> Ints:
    """Return `originals` with each text kept that breaks a condition with an earlier duplicate.

    Two texts can both fit a third, as two years fit a blank, and not fit each other.
    """
    if conditions is None:
        return originals
    originals, members = originals.copy(), dict[int, list[int]]()
    for text in order[originals[order] != order].tolist():
        cluster = members.setdefault(originals[text], [originals[text]])
        if conditions[cluster].allow(conditions[text]).all():
            cluster.append(text)
        else:
            originals[text] = text
    return originals


def _keep_in_turn(graph: DuplicateGraph, order: Ints, crowded: Mask) -> "_Greedy":
    state, chains = _Greedy(graph, crowded), graph.chains()
    linked = order[np.bincount(chains)[chains[order]] > 1]
    members = defaultdict[int, list[int]](list)
    for text, chain in zip(linked.tolist(), chains[linked].tolist(), strict=True):
        members[chain].append(text)
    with progress("Choosing what to keep", len(linked)) as advance:
        # The chains take their steps together, so that the model gets large batches.
        steps = [state.settle(texts, advance) for texts in members.values()]
        while asking := [(own, links) for own in steps if (links := next(own, None)) is not None]:
            steps = [own for own, _ in asking]
            state.score(undirected(joined(links for _, links in asking)))
    return state


class _Greedy:
    """Holds what has been decided so far, and the links between duplicates."""

    def __init__(self, graph: DuplicateGraph, crowded: Mask) -> None:
        count, self._graph, self._crowded = len(graph.texts), graph, crowded
        self.originals, self.is_kept = np.arange(count), np.zeros(count, bool)
        self._tried, self._tried_since = np.sort(keys(graph.links())), set[int]()
        links = both_ways(graph.duplicates())
        self._links = links[np.argsort(links["first"], kind="stable")]
        self._starts = np.searchsorted(self._links["first"], np.arange(count + 1))
        self._links_since = defaultdict[int, list[tuple[float, int]]](list)

    def settle(self, texts: list[int], advance: Advance) -> Iterator[Links]:
        """Decide on one chain's texts in turn, and yield the links that must be scored first.

        A crowded text may never have met the kept text that it repeats. Such texts meet the kept
        ones a window at a time. It grows while none is kept, as each kept text outdates it.
        """
        kept: list[int] = []
        crowded, start, size = self._crowded, 0, 1
        while window := texts[start : start + size]:
            met = len(kept)
            asking = [text for text in window if crowded[text] and not self._original(text)]
            if kept and asking:
                yield self._closest(np.array(asking), np.array(kept[-_LAST_KEPT:]))
            size = min(2 * len(window), _LARGEST_WINDOW)
            for text in window:
                if found := self._original(text):
                    _, self.originals[text] = found
                elif crowded[text] and len(kept) > met:
                    size = max(len(window) // 2, 2)
                    break
                else:
                    self.is_kept[text] = True
                    kept.append(text)
                start += 1
                advance(1)

    def score(self, links: Links) -> None:
        """Score those of the links that are new."""
        is_recent = np.fromiter(map(self._tried_since.__contains__, keys(links).tolist()), bool)
        new = links[~has_key(links, self._tried) & ~is_recent]
        self._tried_since.update(keys(new).tolist())
        for text, other, score in both_ways(self._graph.compare(new)).tolist():
            self._links_since[text].append((score, other))

    def _original(self, text: int) -> tuple[float, int] | None:
        """Return a text's highest score with a kept duplicate, and that one, if it has any."""
        first = self._links[self._starts[text] : self._starts[text + 1]].tolist()
        links = [(score, other) for _, other, score in first] + self._links_since.get(text, [])
        found = (link for link in links if self.is_kept[link[1]])
        return max(found, key=lambda link: (link[0], -link[1]), default=None)

    def _closest(self, texts: Ints, kept: Ints) -> Links:
        graph, parts = self._graph, list[Links]()
        for space in graph.spaces:
            floor = space.floor(graph.job.model, graph.threshold)
            vectors = space.vectors
            parts += NeighbourSearch(vectors[texts], vectors[kept], _CLOSEST, floor).blocks()
        near = joined(parts)
        return make_links(texts[near["first"]], kept[near["second"]])
