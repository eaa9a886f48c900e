"""Finds the duplicates among distinct texts: by a model's job, or without one as records."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sts.arrays import Ints
from sts.retrieval.columns import capped_by_columns
from sts.retrieval.duplicates import DuplicateGraph, DuplicateSearch
from sts.retrieval.job import Job
from sts.retrieval.keeping import keep_greedily, keep_misfits, keep_one_of_each
from sts.retrieval.links import (
    NO_LINKS,
    Links,
    make_links,
)
from sts.retrieval.matching import score_candidates
from sts.tasks.compared import Compared


class Linked(NamedTuple):
    """Holds what a search found between distinct texts, before a user's decisions overrule it.

    Attributes:
        links: The scored links. Within one list, each has the lower number first.
        duplicates: Those of them that join two duplicates.
        about: How candidates were found, how many were scored, and other counts.
        score: Gives other links their scores.
        ask: Returns the links whose decisions would teach most, if anything is learned from them.
    """

    links: Links
    duplicates: Links
    about: dict[str, Any]
    score: Callable[[Links], Links]
    ask: Callable[[], Links] = NO_LINKS.copy


def link_within(
    job: Job | None, compared: Compared, search: DuplicateSearch, order: Ints, chains: bool
) -> tuple[Linked, Ints]:
    """Return what is found in one list, and for each text the one that is kept in its place.

    Args:
        job: The job of the model that compares texts, or None to compare records.
        compared: The list.
        search: The settings.
        order: The distinct texts, the one most preferred for keeping first.
        chains: Whether to keep just one of all the texts that a chain of duplicates joins.
    """
    if job:
        graph = DuplicateGraph(job, compared.left, search)
        kept = keep_one_of_each(graph.chains(), order) if chains else keep_greedily(graph, order)
        about = _about(graph.method, graph.links(), int(graph.crowded.sum()))
        linked = Linked(graph.links(search.lowest), graph.duplicates(), about, graph.scores)
    else:
        linked, kept = _records_within(compared, search, order, chains)
    return linked, keep_misfits(compared.left.conditions, kept, order)


def link_across(job: Job | None, compared: Compared, search: DuplicateSearch) -> Linked:
    """Return what is found between two lists. The links include all that the user accepted."""
    left, right = compared.left, compared.right
    if job is None:
        linkage = compared.linkage(search.method, search.neighbours)
        links = linkage.links_with(compared.accepted)
        duplicates = links[links["value"] >= search.threshold]
        ask = partial(linkage.questions, links)
        return Linked(links, duplicates, linkage.about, linkage.scores, ask)
    links, method = score_candidates(
        search.screening(job),
        left,
        right,
        lowest=search.lowest,
        characters=0.0,
        method=search.method,
        neighbours=search.neighbours,
        accepted=compared.accepted,
    )
    links = capped_by_columns(links, left, right, job.model.scale)
    score = partial(job.scored, left.texts, right.texts)
    return Linked(links, search.duplicates(job, left, right, links), _about(method, links), score)


def _records_within(
    compared: Compared, search: DuplicateSearch, order: Ints, chains: bool
) -> tuple[Linked, Ints]:
    from sts.records.clustering import cluster_records

    linkage, threshold = compared.linkage(search.method, search.neighbours), search.threshold
    clusters = linkage.chains(threshold) if chains else cluster_records(linkage, threshold)
    kept = keep_one_of_each(clusters, order)
    # Two clusters are doubtful by the rows that they keep, which may not have met.
    similar = linkage.links[linkage.links["value"] >= search.doubtful_from]
    linkage.add(make_links(kept[similar["first"]], kept[similar["second"]]))
    links = linkage.links
    duplicates = links[kept[links["first"]] == kept[links["second"]]]
    ask = partial(linkage.questions, links)
    return Linked(links, duplicates, linkage.about, linkage.scores, ask), kept


def _about(method: str, links: Links, crowded: int = 0) -> dict[str, Any]:
    scored = int(np.isfinite(links["value"]).sum())
    return {"candidates": method, "scored": scored, "crowded": crowded}
