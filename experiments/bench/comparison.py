"""Measures what every benchmark reports: our time, a peer's, and whether the results agree."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import get_context
from typing import Generic, NamedTuple, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Holds the times of one piece of work, done by sts and by a peer."""

    work: str
    peer: str
    seconds: float
    peer_seconds: float
    agreement: str
    """This says what was compared, and how close the two results were."""
    agrees: bool

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def run_benchmark(name: str) -> list[Comparison]:
    return import_module(f"experiments.bench.{name}").compare()


def in_new_process(work: Callable[..., Result], *arguments: object) -> Result:
    """Do the work in a new process, where no other work has filled a cache in memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


class Timed(NamedTuple, Generic[Result]):
    seconds: float
    result: Result


def timed(work: Callable[[], Result]) -> Timed[Result]:
    start = time.perf_counter()
    result = work()
    return Timed(time.perf_counter() - start, result)


def in_turns(
    ours: Callable[[], Timed[Result]], peer: Callable[[], Timed[Result]], rounds: int = 3
) -> tuple[Timed[Result], Timed[Result]]:
    """Return each side's median time and last result. Taking turns evens out disturbances."""
    turns = [(ours(), peer()) for _ in range(rounds)]
    own, other = (
        Timed(statistics.median(each.seconds for each in side), side[-1].result)
        for side in zip(*turns, strict=True)
    )
    return own, other
