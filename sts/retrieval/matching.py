"""Finds for the texts of one list the closest in another, by their meaning and their characters."""

from functools import partial

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import UNIT_SCALE
from sts.retrieval.distinct import Distinct, spread
from sts.retrieval.job import Job, score_promising
from sts.retrieval.links import Links, best, distinct, every_link, joined, make_links, ranks
from sts.retrieval.neighbours import NeighbourSearch, cosines
from sts.retrieval.trigrams import Trigrams

_MOST_PAIRS_IN_FULL = 5_000
_REPEATS_OFFERED = 3
_UNITS = 1_000_000


def score_candidates(
    job: Job,
    left: Distinct,
    right: Distinct,
    *,
    lowest: float | None,
    characters: float,
    method: str,
    neighbours: int,
) -> tuple[Links, str]:
    """Score each left text with its candidates among the right ones.

    Args:
        job: The job.
        left: The texts to find matches for.
        right: The texts to choose from.
        lowest: The least score that is of interest, if there is one.
        characters: The weight of the trigrams' cosine in a score. The model has the rest.
        method: How to find candidates: one of `METHODS`.
        neighbours: How many candidates a left text has.

    Returns:
        The links between the distinct texts, and the way in which they were found.
    """
    count, scale = len(left.texts), job.model.scale
    method = job.method(method, few=count * len(right.texts) <= _MOST_PAIRS_IN_FULL, usual="both")
    if not count or not right.texts:
        return joined([]), method
    texts, spaces = [*left.texts, *right.texts], {}
    if method in ("embedding", "both"):
        vectors = job.vectors(texts)
        spaces["embedding"] = vectors[:count], vectors[count:]
    if method in ("tfidf", "both") or characters:
        trigrams = Trigrams(texts, codes=True).vectors
        spaces["tfidf"] = trigrams[:count], trigrams[count:]

    def score(links: Links) -> Links:
        scored = job.scored(left.texts, right.texts, links) if characters < 1 else links.copy()
        if characters:
            shares = cosines(*spaces["tfidf"], links).round(5).clip(0, 1)
            own = UNIT_SCALE.convert(shares.astype(float), to=scale)
            scored["value"] = (1 - characters) * scored["value"] + characters * own
        return scored

    if method == "all":
        return score(every_link(count, len(right.texts))), method
    used = {name: space for name, space in spaces.items() if method in (name, "both")}
    search = partial(NeighbourSearch, most=neighbours)
    links = distinct(joined(job.neighbours(search(*used[name]), name) for name in used))
    links["value"] = np.mean([cosines(*space, links) for space in used.values()], axis=0)
    links = best(links, neighbours)
    job = job.for_pairs(len(links))
    return score(links) if lowest is None else score_promising(links, score, lowest), method


def top_matches(links: Links, left: Distinct, right: Distinct, top: int) -> Links:
    """Return the links from each left row to its `top` right rows, given those between texts."""
    links = best(links, top)
    rows, owners = right.rows(links["second"], top)
    links = best(make_links(links["first"][owners], rows, links["value"][owners]), top)
    return best(_from_rows(links, left))


def assignment(links: Links, left: Distinct, right: Distinct, shares: Floats) -> Links:
    """Return links between rows, of which no two share a row, given those between texts.

    They have the highest sum of squared `shares` of the scale, so that a close match is not given
    up for two poor ones.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # In place of its score, each link carries its number through the next steps.
    offers = _from_rows(make_links(links["first"], links["second"], np.arange(len(links))), left)
    offers = offers[np.lexsort((-shares[offers["value"].astype(int)], offers["second"]))]
    # A text's repeats are dealt out in turn. Offering each to every row would be quadratic.
    counts = right.counts[offers["second"]]
    at, step = spread(counts.clip(max=_REPEATS_OFFERED))
    rows = right.row(offers["second"][at], (ranks(offers["second"])[at] + step) % counts[at])
    firsts, numbers = offers["first"][at], offers["value"][at].astype(int)

    # Each left row also has a column of its own, which stands for no match.
    height, width = len(left.numbers), len(right.numbers)
    costs = np.concatenate([_UNITS * (1 - shares[numbers] ** 2), np.full(height, _UNITS + 1)])
    ends = np.append(firsts, np.arange(height)), np.append(rows, width + np.arange(height))
    graph = csr_array((1 + costs.round(), np.array(ends, np.int32)), (height, width + height))
    is_chosen = min_weight_full_bipartite_matching(graph)[1][firsts] == rows
    return best(make_links(firsts, rows, links["value"][numbers])[is_chosen])


def _from_rows(links: Links, left: Distinct) -> Links:
    """Return the links with one for each row of its first text."""
    rows, owners = left.rows(links["first"])
    return make_links(rows, links["second"][owners], links["value"][owners])
