"""Scores any number of pairs in bounded memory. Workers take whole chunks, from text to score."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from sts.data.pairs import Pair
from sts.features.group import FeatureGroup
from sts.features.placement import CHUNK_SIZE, local_executor
from sts.features.shipping import UsingGroups
from sts.support.arrays import Floats
from sts.support.cluster import current_cluster
from sts.support.parallel import chunked
from sts.support.progress import progress


def score_in_chunks(
    groups: Mapping[str, FeatureGroup],
    score: Callable[[list[Pair]], Floats],
    pairs: Iterable[Pair],
    count: int,
    workers: int,
) -> Iterator[float]:
    """The chunks are the same wherever they run, and so the scores are."""
    cluster = current_cluster()
    executor = cluster or local_executor(groups.values(), count, workers)
    if not cluster:  # Its workers fetch for themselves.
        for group in groups.values():
            group.prepare()  # Here and now, where a download can show its progress.
    with progress("Scoring pairs", count) as done:
        for scores in executor.map(UsingGroups(groups, score), chunked(pairs, CHUNK_SIZE)):
            done(len(scores))
            yield from scores.tolist()
