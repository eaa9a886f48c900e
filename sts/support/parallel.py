"""Where chunks of work run. Anything with a `map` like these can take their place."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def threads() -> int:
    """How many threads this process may keep busy: its usable cores, or a worker's share."""
    from joblib import cpu_count  # It knows affinity and container quotas.

    # Pools tell their workers their share by the first, which may list nested levels as "4,2".
    limits = [os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK")]
    numbers = [limit.partition(",")[0].strip() for limit in limits]
    return min([cpu_count(), *(int(n) for n in numbers if n.isdecimal() and int(n))])


class Executor(Protocol):
    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield `work(item)` for each item, in order, as results come in."""


class InProcess:
    """Runs the work here, one item after another."""

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map(work, items)


@dataclass(frozen=True)
class Processes:
    """Runs the work in processes that stay up between calls, and so keep their resources loaded."""

    workers: int = -1

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        from joblib import Parallel, delayed

        pool = Parallel(n_jobs=self.workers, return_as="generator", batch_size=1)
        return pool(delayed(work)(item) for item in items)


def chunked(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk
