"""Lets a user's decisions on pairs of rows overrule what a model found."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import product
from typing import NamedTuple

import numpy as np

from sts.arrays import Ints, Mask
from sts.errors import DataError
from sts.retrieval.distinct import Distinct
from sts.retrieval.keeping import keep_one_of_each
from sts.retrieval.links import LINK, Links, components

# Two clusters stay apart if one has a mark and the other its negative. Rows that were chosen to
# stay have 0, so that no two of them meet.
_CHOSEN = 0
_MOST_NAMED = 8


class Decision(NamedTuple):
    """Holds what a user said of two rows.

    Attributes:
        name: What a message calls it.
        is_accepted: Whether the rows are the same thing.
        first: The positions of one row and of the exact repeats that the decision covers.
        second: Those of the other row.
        kept: Those of the row that should stay, if the user chose one.
    """

    name: str
    is_accepted: bool
    first: list[int]
    second: list[int]
    kept: list[int]


def contradiction(reason: str, decisions: Iterable[Decision]) -> DataError:
    """Return the error that names decisions which cannot all be honoured."""
    names = list(dict.fromkeys(decision.name for decision in decisions))
    more = [f"and {len(names) - _MOST_NAMED:,} more"] if len(names) > _MOST_NAMED else []
    return DataError(
        f"These decisions contradict each other, as {reason}. Change or remove one of them:\n  "
        + "\n  ".join([*names[:_MOST_NAMED], *more])
    )


def decided_links(decisions: Sequence[Decision], left: Distinct, right: Distinct) -> Links:
    """Return the decisions as links between distinct texts, with 1 for accepted and else 0."""
    decided: dict[tuple[int, int], Decision] = {}
    for decision in decisions:
        sides = left.numbers[decision.first], right.numbers[decision.second]
        for first, second in product(*(np.unique(side).tolist() for side in sides)):
            other = decided.setdefault((first, second), decision)
            # Within one table, exact repeats with ids can be decided in both ways.
            if other.is_accepted != decision.is_accepted and left is not right:
                raise contradiction("one pair is both accepted and rejected", [other, decision])
    return np.array([(*pair, own.is_accepted) for pair, own in sorted(decided.items())], LINK)


def check_one_to_one(decisions: Sequence[Decision], left: Distinct, right: Distinct) -> None:
    """Refuse decisions that give a row of two tables more than one partner."""
    partners = defaultdict[tuple[int, int], dict[int, Decision]](dict)
    for decision in (own for own in decisions if own.is_accepted):
        texts = int(left.numbers[decision.first[0]]), int(right.numbers[decision.second[0]])
        for side, distinct in enumerate((left, right)):
            own = partners[side, texts[side]]
            own[texts[1 - side]] = decision
            if len(own) > distinct.counts[texts[side]]:
                raise contradiction("a one-to-one match gives a row one partner", own.values())


class Clusters:
    """Joins the rows of one table into clusters, as the decisions say and as far as they allow.

    Args:
        decisions: The decisions. Their accepted pairs are joined at once.
        order: The positions of all rows, the most preferred first.

    Raises:
        DataError: If the decisions contradict each other.
    """

    def __init__(self, decisions: Sequence[Decision], order: Ints) -> None:
        self._turn = np.argsort(order)
        self._accepted = [decision for decision in decisions if decision.is_accepted]
        self._cluster: Ints = np.arange(len(order))
        self._rows: dict[int, list[int]] = {}
        self._marks = defaultdict[int, set[int]](set)
        self._chosen: dict[int, Decision] = {}
        for decision in self._accepted:
            for row in (*decision.first, *decision.second):
                self._join(decision.first[0], row)
        for mark, decision in enumerate(decisions, start=1):
            if not decision.is_accepted:
                self._keep_apart(decision, mark)
            elif decision.kept:
                self._choose(decision)

    def accepted(self) -> Links:
        """Return a link between two rows for each accepted decision."""
        return np.array([(own.first[0], own.second[-1], 0) for own in self._accepted], LINK)

    def with_links(self, links: Links) -> "Clusters":
        """Return the clusters after joining these links in turn, where the decisions allow it."""
        grown = deepcopy(self)
        if not self._marks and not self._rows:
            grown._cluster = components(links, len(self._cluster))
            return grown
        for first, second, _ in links.tolist():
            if not grown._are_apart(first, second):
                grown._join(first, second)
        return grown

    def originals(self) -> Ints:
        """Return for each row the one that its cluster keeps: the chosen, or the most preferred."""
        turn = self._turn.copy()
        turn[list(self._chosen)] = -1
        return keep_one_of_each(self._cluster, np.argsort(turn, kind="stable"))

    def are_joined(self, links: Links) -> Mask:
        """Tell for each link whether its rows are in one cluster."""
        return self._cluster[links["first"]] == self._cluster[links["second"]]

    def are_apart(self, links: Links) -> Mask:
        """Tell for each link whether the decisions forbid its rows to be in one cluster."""
        are_apart = np.zeros(len(links), bool)
        marked = np.isin(self._cluster[links["first"]], list(self._marks))
        are_apart[marked] = [self._are_apart(a, b) for a, b, _ in links[marked].tolist()]
        return are_apart

    def _are_apart(self, first: int, second: int) -> bool:
        mine, theirs = self._cluster[[first, second]].tolist()
        fewer, more = sorted((self._marks.get(own, set()) for own in (mine, theirs)), key=len)
        return mine != theirs and any(-mark in more for mark in fewer)

    def _members(self, row: int) -> list[int]:
        return self._rows.get(int(self._cluster[row]), [row])

    def _join(self, first: int, second: int) -> None:
        fewer, more = sorted(map(self._members, (first, second)), key=len)
        old, new = self._cluster[[fewer[0], more[0]]].tolist()
        if old != new:
            self._cluster[fewer] = new
            self._rows.setdefault(new, more).extend(self._rows.pop(old, fewer))
            if old in self._marks:
                self._marks[new] |= self._marks.pop(old)

    def _keep_apart(self, decision: Decision, mark: int) -> None:
        firsts = {int(self._cluster[row]): row for row in decision.first}
        for row in decision.second:
            cluster = int(self._cluster[row])
            if (other := firsts.get(cluster, row)) != row:
                chain = [decision, *self._chain(other, row)]
                raise contradiction("accepted pairs join the rows of a rejected one", chain)
            self._marks[cluster].add(-mark)
        for cluster in firsts:
            self._marks[cluster].add(mark)

    def _choose(self, decision: Decision) -> None:
        row = min(decision.kept, key=self._turn.__getitem__)
        marks = self._marks[int(self._cluster[row])]
        if _CHOSEN in marks and row not in self._chosen:
            other = next(own for own in self._members(row) if own in self._chosen)
            chain = [self._chosen[other], decision, *self._chain(other, row)]
            raise contradiction("two rows of one cluster are chosen to stay", chain)
        marks.add(_CHOSEN)
        self._chosen[row] = decision

    def _chain(self, start: int, end: int) -> list[Decision]:
        """Return the fewest accepted decisions that lead from one row to another."""
        decisions_on = defaultdict[int, list[Decision]](list)
        for decision in self._accepted:
            for row in (*decision.first, *decision.second):
                decisions_on[row].append(decision)
        chains, waiting = {start: list[Decision]()}, deque([start])
        while end not in chains:
            row = waiting.popleft()
            for decision in decisions_on[row]:
                for other in {*decision.first, *decision.second} - chains.keys():
                    chains[other] = [*chains[row], decision]
                    waiting.append(other)
        return chains[end]
