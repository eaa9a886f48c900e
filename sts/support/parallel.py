"""Where chunks of work run. Anything with a `map` like these can take their place."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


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
