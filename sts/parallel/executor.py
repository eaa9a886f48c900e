"""Runs chunks of work here, on threads or in processes. `cluster` adds other machines."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# These files hold a container's limit on memory, under cgroups 2 and 1.
_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def free_memory() -> int:
    """Return how many more bytes this process and its workers may take."""
    import psutil

    free = [psutil.virtual_memory().available]
    for path in _LIMITS:
        with suppress(OSError, ValueError):  # No such file, or "max".
            free.append(int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return min(free)


def threads() -> int:
    """Return how many threads this process may keep busy: its cores, or a worker's share."""
    from joblib import cpu_count  # It knows affinity and container quotas.

    # Pools tell their workers their share by the first, which may list nested levels as "4,2".
    limits = [os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK")]
    numbers = [limit.partition(",")[0].strip() for limit in limits]
    return min([cpu_count(), *(int(n) for n in numbers if n.isdecimal() and int(n))])


def worker_count(wanted: int) -> int:
    """Return the number that `wanted` stands for: -1 is all of `threads()`, -2 all but one."""
    return wanted if wanted >= 0 else max(1, threads() + 1 + wanted)


class Executor(Protocol):
    """Runs one function on many items."""

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield `work(item)` for each item, in order, as results come in.

        What all items need, such as a model or a table, belongs in `work`, which a worker keeps.
        """


class InProcess:
    """Runs the work here, one item after another."""

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map(work, items)


@dataclass(frozen=True)
class Threads:
    """Runs work that releases the GIL on threads.

    `joblib.parallel_config` may choose another backend, unless the work `shares_memory`.
    """

    workers: int | None = -1
    shares_memory: bool = False

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        from joblib import Parallel, delayed
        from threadpoolctl import threadpool_limits

        count = None if self.workers is None else worker_count(self.workers)
        with threadpool_limits(1, user_api="blas"):
            require = "sharedmem" if self.shares_memory else None
            pool = Parallel(n_jobs=count, prefer="threads", require=require, return_as="generator")
            yield from pool(delayed(work)(item) for item in items)


@dataclass(frozen=True)
class Processes:
    """Runs the work in processes that stay up between calls, and so keep their resources loaded."""

    workers: int = -1

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        from multiprocessing import current_process

        from sts.parallel.processes import map_in_processes

        if current_process().daemon:  # A worker of another pool can start no process.
            return map(work, items)
        count = worker_count(self.workers)
        return map_in_processes(work, items, count, max(1, threads() // count))


def chunked(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Yield the items in lists of `size`, of which the last may be shorter."""
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk
