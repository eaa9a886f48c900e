"""Solves the transportation problem: a one-to-one assignment in which the items have repeats."""

import sys
from collections import defaultdict
from heapq import heappop, heappush

import numpy as np

from sts.arrays import Ints

_NO_EDGE = -1


def best_amounts(firsts: Ints, seconds: Ints, gains: Ints, supply: Ints, capacity: Ints) -> Ints:
    """Return how often to use each edge of a bipartite graph, for the highest total gain.

    Repeats are amounts here. SciPy's solver needs a row for each, and takes quadratic time.

    Args:
        firsts: The left node of each edge.
        seconds: The right node of each edge.
        gains: What one use of each edge gains, as a positive integer.
        supply: How often each left node may be used.
        capacity: How often each right node may be used.
    """
    # Each left node gets an edge without gain to one more right node, which stands for no match.
    nodes = np.arange(len(supply))
    firsts = np.append(firsts, nodes)
    order = np.argsort(firsts, kind="stable")
    solver = _Solver(
        firsts[order],
        np.append(seconds, np.full_like(nodes, len(capacity)))[order],
        np.append(gains, np.zeros_like(nodes))[order],
        np.append(capacity, supply.sum()),
    )
    # The nodes with most to gain go first, so that few are displaced later.
    highest = np.zeros_like(nodes)
    np.maximum.at(highest, firsts[: len(gains)], gains)
    for node in np.argsort(-highest, kind="stable").tolist():
        solver.place(node, int(supply[node]))
    amounts = np.empty(len(order), int)
    amounts[order] = solver.amounts
    return amounts[: len(gains)]


class _Solver:
    """Finds successive shortest paths, with Dijkstra's algorithm over the right nodes.

    A path starts with an edge of the new left node. At each full right node, a left node that uses
    it moves to another of its edges. The prices of the right nodes keep the lengths from being
    negative. The edges are sorted by their left nodes.
    """

    def __init__(self, firsts: Ints, seconds: Ints, gains: Ints, capacity: Ints) -> None:
        self.amounts = [0] * len(firsts)
        # A memory view gives Python's integers quickly, in far less memory than a list.
        self._firsts, self._seconds, self._gains = firsts.data, seconds.data, gains.data
        self._starts = np.append(0, np.cumsum(np.bincount(firsts))).data
        self._room, self._prices = capacity.tolist(), [0] * len(capacity)
        # For each right node, the edges that have come into use since it was last on a path.
        self._new = defaultdict[int, list[int]](list)
        # From one right node to another, a heap of the loss, the edge to leave and the one to take.
        self._moves = defaultdict[int, dict[int, list[tuple[int, int, int]]]](dict)

    def place(self, node: int, supply: int) -> None:
        """Assign all of a left node's supply, and move others where that gains more."""
        while supply:
            path = self._shortest_path(node)
            end = self._seconds[path[0][1]]
            amount = min(supply, self._room[end], *(self.amounts[old] for old, _ in path[:-1]))
            for old, new in path:
                if old != _NO_EDGE:
                    self.amounts[old] -= amount
                if not self.amounts[new]:
                    self._new[self._seconds[new]].append(new)
                self.amounts[new] += amount
            self._room[end] -= amount
            supply -= amount

    def _shortest_path(self, node: int) -> list[tuple[int, int]]:
        """Return the edge to leave and the edge to take at each step, from the last step back."""
        amounts, prices, room = self.amounts, self._prices, self._room
        waiting: list[tuple[int, bool, int]] = []
        lengths: dict[int, int] = {}
        steps: dict[int, tuple[int, int, int]] = {}
        settled = []
        moves = {self._seconds[e]: [(-self._gains[e], _NO_EDGE, e)] for e in self._edges(node)}
        start, limit = 0, sys.maxsize
        while True:
            for second, heap in moves.items():
                while heap and heap[0][1] != _NO_EDGE and not amounts[heap[0][1]]:
                    heappop(heap)  # Its left node has moved away since.
                length = start + heap[0][0] + prices[second] if heap else limit
                if length < limit and length < lengths.get(second, limit):
                    lengths[second], steps[second] = length, heap[0]
                    limit = length if room[second] else limit
                    # Among equally distant nodes, one with room comes first, and ends the search.
                    heappush(waiting, (length, not room[second], second))
            length, is_full, second = heappop(waiting)
            while length > lengths[second]:
                length, is_full, second = heappop(waiting)
            if not is_full:
                break
            settled.append(second)
            start, moves = length - prices[second], self._moves_from(second)
        for each in settled:
            prices[each] += length - lengths[each]
        path = [steps[second][1:]]
        while path[-1][0] != _NO_EDGE:
            path.append(steps[self._seconds[path[-1][0]]][1:])
        return path

    def _moves_from(self, second: int) -> dict[int, list[tuple[int, int, int]]]:
        """Return the moves that lead from a right node to each other one."""
        moves = self._moves[second]
        for old in self._new.pop(second, ()):
            for new in self._edges(self._firsts[old]):
                move = self._gains[old] - self._gains[new], old, new
                heappush(moves.setdefault(self._seconds[new], []), move)
        return moves

    def _edges(self, node: int) -> range:
        return range(self._starts[node], self._starts[node + 1])
