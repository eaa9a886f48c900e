"""Groups the records of one list by average linkage, so that one wrong link joins no clusters."""

import numpy as np
from scipy.cluster.hierarchy import fcluster
from scipy.cluster.hierarchy import linkage as merge_in_turn

from sts.arrays import Ints
from sts.data.pairs import SEMEVAL_SCALE
from sts.records.linkage import Linkage
from sts.retrieval.links import Links, components, joined, make_links, values_of

# All pairs within a chain are scored, so a longer one is first cut at its weakest links.
_LONGEST_CHAIN, _SHARE_CUT = 500, 0.1
# One rejected pair outweighs all other pairs of two clusters.
_REJECTED = -SEMEVAL_SCALE.high * _LONGEST_CHAIN**2


def cluster_records(linkage: Linkage, threshold: float) -> Ints:
    """Label each record by its cluster. Clusters merge if their mean score reaches `threshold`."""
    count, top = len(linkage.chains(threshold)), SEMEVAL_SCALE.high
    labels = _short_chains(linkage.links[linkage.links["value"] >= threshold], count)
    order = np.argsort(labels, kind="stable")
    chains = [own for own in np.split(order, np.cumsum(np.bincount(labels))) if len(own) > 2]
    inside = [make_links(*own[np.array(np.triu_indices(len(own), 1))]) for own in chains]
    linkage.add(pairs := joined(inside))
    is_rejected = values_of(pairs, linkage.decided, np.nan) == 0
    scores = np.where(is_rejected, _REJECTED, values_of(pairs, linkage.links, 0))
    ends = np.cumsum([len(own) for own in inside], dtype=int)
    for chain, own in zip(chains, np.split(scores, ends), strict=False):
        clusters = fcluster(merge_in_turn(top - own, "average"), top - threshold, "distance")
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
