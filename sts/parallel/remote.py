"""Sends work to other processes and gathers its results, on this machine or on a cluster."""

import logging
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from logging.handlers import BufferingHandler
from typing import Any, TypeAlias

import cloudpickle

from sts.errors import ConfigError
from sts.progress import silence_progress

log = logging.getLogger(__name__)

# An item's result comes back with the warnings that were logged meanwhile.
Outcome: TypeAlias = tuple[Any, list[str]]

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


def in_order(
    items: Iterable[object],
    submit: Callable[[bytes], Any],
    wait: Callable[[Any], Outcome],
    capacity: Callable[[], int],
) -> Iterator[Any]:
    """Yield the items' results, reading only a few items ahead of the one that is asked for.

    Args:
        items: What to work on.
        submit: Starts `perform` on a pickled item, and returns a future.
        wait: Returns a future's outcome.
        capacity: Says how many items to keep under way, so that no worker is idle.
    """
    pending: deque[Any] = deque()
    warned: set[str] = set()

    def oldest() -> Any:
        result, warnings = wait(pending.popleft())
        for warning in warnings:
            if warning not in warned:
                warned.add(warning)
                log.warning("%s", warning)
        return result

    for item in items:
        pending.append(submit(cloudpickle.dumps(item)))
        if len(pending) >= capacity():
            yield oldest()
    while pending:
        yield oldest()


def perform(work: bytes, item: bytes) -> Outcome:
    """Do one item on a worker. The user cannot see its log, so warnings go back too."""
    silence_progress()
    thread = threading.get_ident()  # A cluster's worker may serve other users on other threads.
    logger, warnings = logging.getLogger("sts"), BufferingHandler(sys.maxsize)
    warnings.addFilter(lambda record: record.levelno >= logging.WARNING and record.thread == thread)
    logger.addHandler(warnings)
    try:
        result = _unpickled(work)(pickle.loads(item))
    finally:
        logger.removeHandler(warnings)
    return result, [record.getMessage() for record in warnings.buffer]


@lru_cache(maxsize=2)
def _unpickled(work: bytes) -> Callable[[Any], Any]:
    try:
        return pickle.loads(work)
    except ModuleNotFoundError as error:
        raise ConfigError(
            f"The work needs the module {error.name}, which a worker cannot import. "
            "Install it there, or put it on the worker's PYTHONPATH."
        ) from error
