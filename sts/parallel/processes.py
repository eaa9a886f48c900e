"""Runs work in processes that share this machine's cores and never outlive their parent."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path
from typing import Any

import cloudpickle

# joblib's `Parallel` cannot hold back its input while results wait. The separate `loky` package
# would replace joblib's start method in the whole of the user's program.
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from sts.errors import StsError
from sts.parallel.remote import THREAD_VARIABLES, Outcome, in_order, perform

_IDLE_SECONDS = 300
_POLL_SECONDS = 0.25
_INHERITED = ("STS_CACHE", "STS_MIRROR", "STS_PLUGINS")


def map_in_processes(
    work: Callable[[Any], Any], items: Iterable[object], count: int, threads_each: int
) -> Iterator[Any]:
    """Yield `work(item)` for each item, in order, from `count` processes."""
    pickled = cloudpickle.dumps(work)
    environment = (Path.cwd(), *map(os.environ.get, _INHERITED))
    pool = _pool(count, threads_each, os.getpid(), environment)
    capacity = 2 * count + 1  # The pool's own queue holds this many.
    latest: deque[Future[Outcome]] = deque(maxlen=capacity)

    def submit(item: bytes) -> Future[Outcome]:
        # Any worker may get the item, so the work goes with it. Each worker unpickles it once.
        latest.append(pool.submit(perform, pickled, item))
        return latest[-1]

    try:
        yield from in_order(items, submit, Future.result, lambda: capacity)
    except BrokenProcessPool as error:
        _pool.cache_clear()
        raise StsError(
            "A worker process died, most likely for lack of memory. Try fewer workers."
        ) from error
    finally:
        if not all(future.done() for future in latest):  # There was an error, or Ctrl-C.
            _pool.cache_clear()
            # loky's thread crashes if it is to kill the workers before it has queued every item.
            while not all(future.running() or future.done() for future in latest):
                time.sleep(0.01)
            pool.shutdown(kill_workers=True)


@lru_cache(maxsize=1)
def _pool(count: int, threads_each: int, parent: int, _environment: object) -> Any:
    """Return a pool that stays up between calls.

    Workers keep the working directory and variables that they started with, so a change of those
    starts a new pool. So does a fork, as the child cannot use the pool that it inherited.
    """
    return ProcessPoolExecutor(
        count,
        timeout=_IDLE_SECONDS,
        initializer=_follow_parent,
        initargs=(parent,),
        env=dict.fromkeys(THREAD_VARIABLES, str(threads_each)),
    )


def _follow_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        os._exit(1)

    # Ctrl-C reaches every process of the terminal, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
