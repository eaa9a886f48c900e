"""Finds the texts that a model scores highest with each of some queries."""

from collections.abc import Sequence

import numpy as np

from sts.retrieval.job import Job
from sts.retrieval.links import (
    Links,
    best,
    every_link,
    joined,
    keys,
    make_links,
    ranks,
    without,
    without_repeats,
)
from sts.retrieval.neighbours import NeighbourSearch
from sts.retrieval.space import Space

LEAST_DEPTH = 50
_DEPTH_FOR_EACH_HIT = 5
_LOOK_AHEAD = 16


def search_texts(
    job: Job,
    texts: Sequence[str],
    spaces: Sequence[Space],
    queries: Sequence[str],
    *,
    top: int | None,
    threshold: float,
    depth: int = 0,
) -> tuple[Links, int]:
    """Score each query with its closest texts, and with twice as many while the far half has a hit.

    Args:
        job: The job.
        texts: The distinct texts to search.
        spaces: Their vectors. Without any, every pair is scored.
        queries: The distinct queries.
        top: The most hits of a query.
        threshold: The least score of a hit.
        depth: The least number of texts to score with a query.

    Returns:
        The links from each query to its hits, the best first, and how many pairs were scored.
    """

    def hits(links: Links) -> Links:
        return best(links[links["value"] >= threshold], top)

    if not spaces or not queries:
        scored = job.scored(queries, texts, every_link(len(queries), len(texts)))
        return hits(scored), len(scored)
    vectors = [space.encode(queries) for space in spaces]
    scored, asking = joined([]), np.arange(len(queries))
    depth = max(depth, LEAST_DEPTH, _DEPTH_FOR_EACH_HIT * (top or 0))
    reach, found = 0, list[Links]()
    while len(asking):
        if depth > reach:
            # For a lone query, reading the vectors is most of the work, so it looks far ahead.
            reach, found = depth * (_LOOK_AHEAD if len(asking) == 1 else 1), []
            for space, own in zip(spaces, vectors, strict=True):
                name = space.method if len(asking) == len(queries) else None
                near = job.neighbours(NeighbourSearch(own[asking], space.vectors, reach), name)
                found.append(make_links(asking[near["first"]], near["second"]))
        lists = [own[ranks(own["first"]) < depth] for own in found]
        new = without(without_repeats(joined(lists)), scored)
        scored = joined([scored, job.scored(queries, texts, new)])
        far = joined(own[ranks(own["first"]) >= depth // 2] for own in lists)
        far = far[np.isin(keys(far), keys(hits(scored)))]
        asking = np.unique(far["first"]) if depth < len(texts) else asking[:0]
        depth *= 2
    return hits(scored), len(scored)
