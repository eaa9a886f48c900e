"""Sends work to other processes and gathers its results, on this machine or on a cluster."""

import logging
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import cloudpickle

from sts.errors import ConfigError
from sts.progress import silence_progress

log = logging.getLogger(__name__)

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",  # Also read by `threads()`, and so by ONNX Runtime and torch.
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",  # Hugging Face's tokenizers.
)


class Outcome(NamedTuple):
    """Carries an item's result back, with the warnings that were logged meanwhile."""

    result: Any
    warnings: list[str]


class Workers(Protocol):
    """Stands for processes that call `perform` with one pickled function."""

    @property
    def capacity(self) -> int:
        """Return how many items to keep under way, so that no worker is idle."""

    def submit(self, item: bytes) -> Any:
        """Start on a pickled item, and return a future."""

    def outcome(self, future: Any) -> Outcome:
        """Wait for a future."""


def in_order(workers: Workers, items: Iterable[object]) -> Iterator[Any]:
    """Yield the items' results, reading only a few items ahead of the one that is asked for."""
    pending: deque[Any] = deque()
    warned: set[str] = set()

    def oldest() -> Any:
        result, warnings = workers.outcome(pending.popleft())
        for warning in warnings:
            if warning not in warned:
                warned.add(warning)
                log.warning("%s", warning)
        return result

    for item in items:
        pending.append(workers.submit(cloudpickle.dumps(item)))
        if len(pending) >= workers.capacity:
            yield oldest()
    while pending:
        yield oldest()


def perform(work: bytes, item: bytes) -> Outcome:
    """Do one item on a worker. The user cannot see its log, so warnings go back too."""
    silence_progress()
    logger, warnings = logging.getLogger("sts"), _Warnings()
    logger.addHandler(warnings)
    try:
        return Outcome(_unpickled(work)(pickle.loads(item)), warnings.messages)
    finally:
        logger.removeHandler(warnings)


@lru_cache(maxsize=2)
def _unpickled(work: bytes) -> Callable[[Any], Any]:
    try:
        return pickle.loads(work)
    except ModuleNotFoundError as error:
        raise ConfigError(
            f"The work needs the module {error.name}, which a worker cannot import. "
            "Install it there, or put it on the worker's PYTHONPATH."
        ) from error


class _Warnings(logging.Handler):
    """Collects the warnings of one thread, since a cluster's worker may serve several users."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(record.getMessage())
