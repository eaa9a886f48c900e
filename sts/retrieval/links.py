"""Holds links between texts in arrays, as a large job has millions of them."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sts.arrays import Floats, Ints, Mask

# A link has the numbers of two texts, and their cosine or their score.
LINK = np.dtype([("first", "<i4"), ("second", "<i4"), ("value", "<f8")])
Links: TypeAlias = NDArray[np.void]
NO_LINKS: Links = np.empty(0, LINK)


def make_links(first: ArrayLike, second: ArrayLike, value: ArrayLike = 0.0) -> Links:
    """Return the links with these ends and values, which are broadcast together."""
    columns = np.broadcast_arrays(first, second, value)
    links = np.empty(columns[0].size, LINK)
    links["first"], links["second"], links["value"] = (column.ravel() for column in columns)
    return links


def joined(parts: Iterable[Links]) -> Links:
    """Return the parts end to end."""
    return np.concatenate([NO_LINKS, *parts])


def every_link(firsts: int, seconds: int) -> Links:
    """Return a link from each of so many texts to each of so many others."""
    return make_links(np.arange(firsts)[:, None], np.arange(seconds))


def undirected(links: Links) -> Links:
    """Return the links within one list of texts once each, with the lower number first."""
    return without_repeats(lower_first(links))


def lower_first(links: Links) -> Links:
    """Return the links in their order, each turned so that its lower number is first."""
    ends = links["first"], links["second"]
    return make_links(np.minimum(*ends), np.maximum(*ends), links["value"])


def without_loops(links: Links) -> Links:
    """Return the links whose two ends differ."""
    return links[links["first"] != links["second"]]


def both_ways(links: Links) -> Links:
    """Return the links, and each of them turned round."""
    return joined([links, make_links(links["second"], links["first"], links["value"])])


def without_repeats(links: Links) -> Links:
    """Return the first of the links between each two texts, in the order of the texts."""
    return links[np.unique(keys(links), return_index=True)[1]]


def without(links: Links, others: Links) -> Links:
    """Return the links that are not among `others`."""
    return links[~is_among(links, others)]


def is_among(links: Links, others: Links) -> Mask:
    """Tell for each link whether one of `others` has the same ends."""
    return has_key(links, np.sort(keys(others)))


def has_key(links: Links, known: Ints) -> Mask:
    """Tell for each link whether its key is among the sorted keys. `np.isin` is far slower."""
    own = keys(links)
    return np.searchsorted(known, own, "left") < np.searchsorted(known, own, "right")


def values_of(links: Links, known: Links, missing: float) -> Floats:
    """Return for each link the value of the `known` one with the same ends, or else `missing`."""
    order = np.argsort(keys(known))
    sorted_keys, values = keys(known)[order], np.full(len(links), missing)
    is_known = has_key(links, sorted_keys)
    values[is_known] = known["value"][order[np.searchsorted(sorted_keys, keys(links[is_known]))]]
    return values


def keys(links: Links) -> Ints:
    """Return one number for each link, which only a link with the same ends shares."""
    return links["first"].astype(np.int64) << 32 | links["second"]


def best(links: Links, most: int | None = None) -> Links:
    """Return the `most` highest links of each first text, in order. Earlier ones win ties."""
    ordered = links[np.lexsort((links["second"], -links["value"], links["first"]))]
    return ordered if most is None else ordered[ranks(ordered["first"]) < most]


def ranks(groups: Ints) -> Ints:
    """Return each item's position within its group, from 0. The groups are in rising order."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def highest_first(links: Links) -> Links:
    """Return the links from the highest value down, and then in the order of the texts."""
    return links[np.lexsort((links["second"], links["first"], -links["value"]))]


def components(links: Links, count: int) -> Ints:
    """Return a label for each text, which it shares with all that a chain of links leads to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    weights: Floats = np.ones(len(links), np.float32)
    graph = coo_array((weights, (links["first"], links["second"])), (count, count))
    return connected_components(graph, directed=False)[1]
