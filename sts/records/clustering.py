"""Groups the records of one list by average linkage, so that one wrong link joins no clusters."""

import numpy as np
from scipy.cluster.hierarchy import fcluster
from scipy.cluster.hierarchy import linkage as merge_in_turn
from scipy.special import logit

from sts.arrays import Ints
from sts.data.pairs import SEMEVAL_SCALE
from sts.records.linkage import Linkage
from sts.retrieval.links import Links, components, joined, make_links, values_of

# All pairs within a chain are scored, so a longer one is first cut at its weakest links.
_LONGEST_CHAIN, _SHARE_CUT = 500, 0.1
# A pair's say in a merger is limited, in nats. One that speaks against it counts double, so that a
# record with gaps does not join two that conflict.
_MOST_FOR, _MOST_AGAINST, _AGAINST = 3.0, 4.0, 2.0
# One rejected pair outweighs all other pairs of two clusters.
_REJECTED = -_MOST_FOR * _LONGEST_CHAIN**2


def cluster_records(linkage: Linkage, threshold: float) -> Ints:
    """Label each record by its cluster. Clusters merge if their pairs are for it on average."""
    count = len(linkage.chains(threshold))
    labels = _short_chains(linkage.links[linkage.links["value"] >= threshold], count)
    order = np.argsort(labels, kind="stable")
    chains = [own for own in np.split(order, np.cumsum(np.bincount(labels))) if len(own) > 2]
    inside = [make_links(*own[np.array(np.triu_indices(len(own), 1))]) for own in chains]
    linkage.add(pairs := joined(inside))
    votes = linkage.votes(pairs) - logit(threshold / SEMEVAL_SCALE.high)
    votes = np.where(votes < 0, _AGAINST * votes, votes).clip(-_MOST_AGAINST, _MOST_FOR)
    votes[values_of(pairs, linkage.decided, np.nan) == 0] = _REJECTED
    ends = np.cumsum([len(own) for own in inside], dtype=int)
    for chain, own in zip(chains, np.split(votes, ends), strict=False):
        clusters = fcluster(merge_in_turn(_MOST_FOR - own, "average"), _MOST_FOR, "distance")
        labels[chain] = count + chain[clusters - 1]
    return labels


def _short_chains(links: Links, count: int) -> Ints:
    links = links[np.argsort(links["value"], kind="stable")]
    while True:
        chains = components(links, count)
        in_long = np.flatnonzero(np.bincount(chains)[chains[links["first"]]] > _LONGEST_CHAIN)
        if not len(in_long):
            return chains
        links = np.delete(links, in_long[: 1 + int(_SHARE_CUT * len(in_long))])
