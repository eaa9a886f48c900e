"""Lays out the duplicates within one table as cards: a row that stays, and those like it."""

from collections import defaultdict
from itertools import chain

import numpy as np

from sts.retrieval.distinct import EMPTY
from sts.retrieval.links import (
    Links,
    highest_first,
    is_among,
    joined,
    lower_first,
    make_links,
    without_loops,
)
from sts.tasks.duplicates import Duplicates
from sts.tasks.review.items import (
    NEAR_THE_THRESHOLD,
    Item,
    Items,
    closest_first,
    fill_page,
    items_of,
)

_MOST_OTHER_PAIRS = 20_000


def cluster_items(found: Duplicates, top: float) -> Items:
    """Return the questions, then the cards from the least sure on, and then the other pairs.

    The cards are the model's clusters before any decision, since the page can take one back.

    Args:
        found: The duplicates.
        top: The score of an exact repeat.
    """
    distinct, order, proposed = found.distinct[0], found.order, found.proposed
    preferred, turn = distinct.first_of(order), np.argsort(order)

    def from_heads(links: Links) -> Links:
        """Return links between the preferred rows of two texts, from the more preferred one."""
        one, other = (preferred[distinct.numbers[links[end]]] for end in ("first", "second"))
        ends = np.where(turn[one] < turn[other], (one, other), (other, one))
        return without_loops(make_links(ends[0], ends[1], links["value"]))

    filled = order[distinct.numbers[order] != EMPTY]
    to_preferred = without_loops(make_links(filled, preferred[distinct.numbers[filled]], top))
    heads, places = np.unique(to_preferred["second"], return_index=True)
    repeats = make_links(heads, to_preferred["first"][places], top)
    members = from_heads(proposed[~np.isin(proposed["first"], to_preferred["first"])])
    questions, doubtful, scored = map(from_heads, (found.questions, found.doubtful, found.pairs))
    if found.chains:
        # The ends of a chain may never have been compared.
        members["value"][~is_among(members, scored)] = np.nan
    listed = lower_first(joined([questions, doubtful, members]))
    others = closest_first(scored[~is_among(lower_first(scored), listed)], found.search.threshold)

    # Each part in its order of interest.
    doubtful = highest_first(doubtful)
    members = members[np.argsort(np.nan_to_num(members["value"], nan=-np.inf), kind="stable")]
    repeats = repeats[np.argsort(-distinct.counts[distinct.numbers[heads]], kind="stable")]

    cluster = np.arange(len(order))
    cluster[proposed["first"]] = proposed["second"]
    decided = chain.from_iterable(own.first + own.second for own in found.decisions.fitted)
    wanted = joined([questions, others[:NEAR_THE_THRESHOLD], doubtful, members, repeats, others])
    is_shown = fill_page(
        np.bincount(cluster),
        cluster[list(decided)].tolist(),
        zip(cluster[wanted["first"]].tolist(), cluster[wanted["second"]].tolist(), strict=True),
    )[cluster]

    def shown(links: Links) -> Links:
        return links[is_shown[links["first"]] & is_shown[links["second"]]]

    cards = defaultdict[int, list[Item]](list)
    for item in chain(
        items_of("doubtful", shown(doubtful)),
        items_of("proposed", shown(members)),
        items_of("repeats", shown(repeats)),
    ):
        cards[item.head].append(item)
    asked = {(head, row) for head, row, _ in questions.tolist()}
    unasked = (own for own in cards.values() if not asked >= {(e.head, e.row) for e in own})
    return Items(
        pairs=[
            *items_of("question", shown(questions)),
            *chain.from_iterable(unasked),
            *items_of("other", shown(others)[:_MOST_OTHER_PAIRS]),
        ],
        rows=[np.flatnonzero(is_shown)],
        links=shown(joined([to_preferred, highest_first(proposed)])),
        left_out=sum(len(own) - len(shown(own)) for own in (doubtful, proposed)),
    )
