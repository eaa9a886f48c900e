"""Describes what the review page lists, and chooses as much of it as one page can hold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from sts.arrays import Ints, Mask
from sts.retrieval.links import Links

MOST_ROWS = 50_000
# So many pairs around the threshold get their room first, as `sts threshold` needs both sides.
NEAR_THE_THRESHOLD = 1_000

Kind = Literal["question", "doubtful", "proposed", "repeats", "close", "rival", "other"]


class Item(NamedTuple):
    """Holds a pair of rows that the user can accept or reject.

    Attributes:
        kind: Why it is listed. A `question` teaches the model most, a `doubtful` pair is the least
            sure, and a `proposed` one is a duplicate or a match. `repeats` stands for all exact
            repeats of the head. A `rival` is a further candidate for a match, and a `close` one
            nearly won. Any `other` pair is listed only by its score.
        head: The position of the row at the head of its card: the one kept, or the left one.
        row: The position of the row that is compared with it.
        score: Their score, or NaN if they have none.
    """

    kind: Kind
    head: int
    row: int
    score: float


@dataclass(frozen=True)
class Items:
    """Holds the pairs of a page in their order, and all that the page needs for their outcome.

    Attributes:
        pairs: The pairs.
        rows: For each table, the positions of the rows on the page.
        links: The links between rows that the command tries in turn, after the accepted pairs.
        left_out: How many rows that go, match or are doubtful had no room on the page.
        cut: The left rows that have more candidates than `links` holds.
    """

    pairs: list[Item]
    rows: list[Ints]
    links: Links
    left_out: int
    cut: Ints = field(default_factory=lambda: np.empty(0, int))


def items_of(kind: Kind, links: Links) -> list[Item]:
    """Return links from heads to rows as pairs of one kind."""
    return [Item(kind, *link) for link in links.tolist()]


def closest_first(links: Links, threshold: float) -> Links:
    """Return the links in the order of their distance from the threshold."""
    return links[np.argsort(abs(links["value"] - threshold), kind="stable")]


def fill_page(sizes: Ints, needed: Iterable[int], wanted: Iterable[Sequence[int]]) -> Mask:
    """Tell for each group of rows whether it gets on the page. A group is never split.

    Args:
        sizes: The number of rows in each group.
        needed: The groups that the page must have, however large they are.
        wanted: Lists of groups that are of use only together, the most wanted first.
    """
    size, chosen = sizes.tolist(), set(needed)
    room = MOST_ROWS - sum(size[group] for group in chosen)
    for groups in wanted:
        if (rows := sum(size[group] for group in {*groups} - chosen)) <= room:
            chosen.update(groups)
            room -= rows
        if room <= 0:
            break
    return np.isin(np.arange(len(sizes)), list(chosen))
