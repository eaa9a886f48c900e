"""Cuts pairs into chunks and hands them to an executor, for scoring and extraction alike."""

import logging
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic

from sts.errors import ResourceError
from sts.features.group import FeatureGroup, group_resources, stemmer_resources
from sts.features.identity import code_digest
from sts.features.served.group import calls_endpoint
from sts.parallel.cluster import Cluster, current_cluster
from sts.parallel.executor import (
    Executor,
    InProcess,
    Item,
    Processes,
    Result,
    chunked,
    free_memory,
    worker_count,
)
from sts.progress import progress
from sts.text.frozen.frequencies import rarity_resources
from sts.text.sentence import ANALYSIS_VERSION
from sts.validation import check_integer

log = logging.getLogger(__name__)

CHUNK_SIZE = 500

# Below these, starting workers and loading resources in each costs more than it saves. The second
# is for groups without a parse, which are quick or have threads of their own. The third is for
# groups that take microseconds.
_FEWEST_PAIRS = 2_000
_FEWEST_QUICK_PAIRS = 10_000
_FEWEST_COMPILED_PAIRS = 200_000
# A worker takes up to this much for the parser, and again for each network with its recent texts.
_BYTES_PER_MODEL = 1_500_000_000
# Any other takes up to 400 MB. With a third, a job of a million pairs would pass 1.5 GB.
_MOST_QUICK_WORKERS = 2

# A cluster's worker may have several threads, and groups need not be safe for them.
_one_at_a_time = threading.Lock()
# In a worker, the digests that users' groups have had in it. They change as groups fill tables.
_digests_seen: set[str | None] = {None}


def map_chunks(
    work: Callable[[list[Item]], Result],
    items: Iterable[Item],
    count: int,
    *,
    groups: Mapping[str, FeatureGroup],
    executor: Executor,
    description: str,
) -> Iterator[Result]:
    """Yield the result of `work` on each chunk, in order and in bounded memory.

    The chunks are the same wherever they run, and so the results are.

    Args:
        work: What to do with a chunk. It is sent to each worker once.
        items: The pairs, or whatever stands for them. They are read as they are needed.
        count: How many there are.
        groups: The feature groups that `work` uses, which are prepared wherever it runs.
        executor: Where it runs.
        description: The label of the progress bar.
    """
    if any(map(calls_endpoint, groups.values())):
        # Here the key stays on this machine, and the requests are bounded and counted.
        executor = InProcess()
    if not isinstance(executor, Cluster):  # Its workers fetch for themselves.
        for group in groups.values():
            group.prepare()  # Here and now, where a download can show its progress.
    declined = False
    with progress(description, count) as advance:
        for result in executor.map(_GroupWork(groups, work), chunked(items, CHUNK_SIZE)):
            if isinstance(result, _Declined):
                if not declined:
                    _take_over(groups, result.group)
                declined, result = True, work(result.chunk)
            advance(min(count, CHUNK_SIZE))
            count -= CHUNK_SIZE
            yield result


def _take_over(groups: Mapping[str, FeatureGroup], name: str) -> None:
    log.warning(
        "The workers hold other code for feature group %s than this process, as happens after an "
        "edit or a reload. It is computed here instead, which is slower.",
        name,
    )
    for group in groups.values():
        group.prepare()


def choose_executor(groups: Collection[FeatureGroup], n_pairs: int, workers: int) -> Executor:
    """Return the current cluster, or else worker processes if they pay off.

    `workers` is the user's number, or -1 for as many as pay off and fit in memory.
    """
    if cluster := current_cluster():
        return cluster
    if workers != -1:
        check_integer("workers, unless -1,", workers)
    is_slow = any(group.needs_parse for group in groups)
    is_compiled = all(getattr(group, "is_compiled", False) for group in groups)
    quick = _FEWEST_COMPILED_PAIRS if is_compiled else _FEWEST_QUICK_PAIRS
    if n_pairs < (_FEWEST_PAIRS if is_slow or workers != -1 else quick):
        return InProcess()
    count = worker_count(workers)
    networks = {name for group in groups if group.uses_threads for name in group.resources()}
    networks -= rarity_resources().keys()  # Soft alignment also names the word frequencies.
    if workers == -1:
        # With fewer workers than cores, each gets more threads.
        models = len(networks) + is_slow
        most = free_memory() // (models * _BYTES_PER_MODEL) if models else _MOST_QUICK_WORKERS
        count = min(count, most, n_pairs // CHUNK_SIZE)
    return Processes(count) if count > 1 else InProcess()


@dataclass(frozen=True)
class _Declined:
    """Hands a chunk back from a worker that has imported other code for a user's group."""

    group: str
    chunk: Any


@dataclass(frozen=True)
class _GroupWork(Generic[Item, Result]):
    """Wraps work so that a worker accepts it only if its groups match the sender's."""

    groups: Mapping[str, FeatureGroup]
    work: Callable[[Item], Result]

    def __call__(self, item: Item) -> Result:
        return self.work(item)

    def __reduce__(self) -> tuple[Any, ...]:
        expected = {name: _versions(group) for name, group in self.groups.items()}
        digests = {name: code_digest(group) for name, group in self.groups.items()}
        return _set_up_worker, (self.groups, self.work, expected, digests)


def _set_up_worker(
    groups: Mapping[str, FeatureGroup],
    work: Callable[[Item], Result],
    expected: Mapping[str, Mapping[str, object]],
    digests: Mapping[str, str | None],
) -> Callable[[Item], Result | _Declined]:
    with _one_at_a_time:
        for name, group in groups.items():
            found = _versions(group)
            for key, version in expected[name].items():
                if version != found.get(key):
                    raise ResourceError(
                        f"Feature group {name} would give other values on a worker, where "
                        f"{key} differs. Give every machine the same."
                    )
            _digests_seen.add(code_digest(group))
            group.prepare()
            _digests_seen.add(code_digest(group))
            if digests[name] not in _digests_seen:
                return partial(_Declined, name)

    def locked_work(item: Item) -> Result:
        with _one_at_a_time:
            return work(item)

    return locked_work


def _versions(group: FeatureGroup) -> dict[str, object]:
    resources = group_resources(group) | stemmer_resources()
    return {"its version": (ANALYSIS_VERSION, group.version), **resources}
