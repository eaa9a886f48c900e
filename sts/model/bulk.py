"""Scores any number of pairs in bounded memory. Workers take whole chunks, from text to score."""

from collections.abc import Callable, Iterable, Iterator

from sts.data.pairs import Pair
from sts.features.extraction import CHUNK_SIZE, local_executor
from sts.features.feature_set import FeatureSet
from sts.features.shipping import UsingGroups
from sts.support.arrays import Floats
from sts.support.cluster import current_cluster
from sts.support.memory import free_memory
from sts.support.parallel import Executor, Processes, chunked, threads
from sts.support.progress import progress

# A worker's libraries, and for each network its weights, its buffers and its recent texts.
_BYTES_PER_NETWORK = 1_500_000_000


def score_in_chunks(
    features: FeatureSet,
    score: Callable[[list[Pair]], Floats],
    pairs: Iterable[Pair],
    count: int,
    workers: int,
) -> Iterator[float]:
    """The chunks are the same wherever they run, and so the scores are."""
    executor = current_cluster() or _local_executor(features, count, workers)
    work = UsingGroups(features.groups, score)
    with progress("Scoring pairs", count) as done:
        for scores in executor.map(work, chunked(pairs, CHUNK_SIZE)):
            done(len(scores))
            yield from scores.tolist()


def _local_executor(features: FeatureSet, count: int, workers: int) -> Executor:
    executor = local_executor(workers, count)
    if not isinstance(executor, Processes):
        return executor
    for group in features.groups.values():
        group.prepare()  # Here, where a download shows its progress.
    neural = [group for group in features.groups.values() if group.uses_threads]
    networks = {name for group in neural for name in group.resources()}
    if workers != -1 or not networks:
        return executor
    # With fewer workers than cores, each gets more threads.
    affordable = free_memory() // (len(networks) * _BYTES_PER_NETWORK)
    return local_executor(max(1, min(threads(), affordable)), count)
