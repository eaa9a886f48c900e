"""Runs work on a Dask cluster, whose workers share no disk with us and may come and go."""

import logging
import os
import pkgutil
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, get_worker
from threadpoolctl import threadpool_limits

from sts.errors import ConfigError, StsError
from sts.parallel.remote import THREAD_VARIABLES, Outcome, in_order, perform
from sts.version import __version__

log = logging.getLogger(__name__)

_ITEMS_PER_THREAD = 3
_SECONDS_TO_CONNECT = 10.0
_SECONDS_WITHOUT_WORKERS = 30.0
_POLL_SECONDS = 0.5
# It is asked for with the standard library alone, so that a machine without sts can answer too.
_VERSION = "sts.version:__version__"


@contextmanager
def connect(address: str) -> Iterator["Connection"]:
    """Yield a connection to a cluster that can take work. Closing it frees all that it sent."""
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False, name="sts")
    except (OSError, RuntimeError, TypeError) as error:  # The last two for TLS that is not set up.
        raise ConfigError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        yield Connection(client, address)


class Connection:
    """Sends work to the workers that are up, and checks each when it is first seen."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._threads: dict[str, int] = {}
        self._newcomers: list[str] = []
        with self._explained_errors():
            try:
                client.run_on_scheduler(pkgutil.resolve_name, _VERSION)
            except ImportError as error:
                _check_version(f"The scheduler {address}", error)
            self._refresh()

    def map(self, work: Callable[[Any], Any], items: Iterable[object]) -> Iterator[Any]:
        """Yield `work(item)` for each item, in order."""
        # It goes as a task, as scattered data would be lost with the workers that hold it.
        with self._explained_errors(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            sent = self._client.submit(bytes, cloudpickle.dumps(work), pure=False)
        return in_order(items, partial(self._submit, sent), self._wait, self._capacity)

    def _capacity(self) -> int:
        return _ITEMS_PER_THREAD * sum(self._threads.values())

    def _submit(self, work: Any, item: bytes) -> Any:
        with self._explained_errors():
            self._refresh()
            # Dask prefers workers that hold a task's inputs, so each is first led to fetch them.
            newcomer = self._newcomers.pop() if self._newcomers else None
            where = {"workers": [newcomer], "allow_other_workers": True} if newcomer else {}
            return self._client.submit(sts_chunk, __version__, work, item, pure=False, **where)

    def _wait(self, future: Any) -> Outcome:
        with self._explained_errors():
            while True:
                with suppress(TimeoutError):
                    # Only the wait is polled, since a fetch that times out breaks the next one.
                    future.exception(_POLL_SECONDS)
                    return future.result(_SECONDS_WITHOUT_WORKERS)
                self._refresh()  # Dask itself would wait for workers for ever.

    def _refresh(self) -> None:
        threads = self._client.nthreads() or self._wait_for_workers()
        if new := [worker for worker in threads if worker not in self._threads]:
            found = self._client.run(pkgutil.resolve_name, _VERSION, workers=new, on_error="return")
            for worker, version in found.items():
                if not isinstance(version, OSError):  # That one has just gone.
                    _check_version(f"The worker {worker}", version)
        self._threads = threads
        self._newcomers += new

    def _wait_for_workers(self) -> dict[str, int]:
        log.info("Waiting for a worker to join %s.", self._address)
        deadline = time.monotonic() + _SECONDS_WITHOUT_WORKERS
        while not (threads := self._client.nthreads()):
            if time.monotonic() > deadline:
                raise StsError(
                    f"The Dask cluster at {self._address} has had no workers for "
                    f"{_SECONDS_WITHOUT_WORKERS:g} seconds. Start some: dask worker {self._address}"
                )
            time.sleep(_POLL_SECONDS)
        return threads

    @contextmanager
    def _explained_errors(self) -> Iterator[None]:
        try:
            yield
        except StsError:
            raise
        except KilledWorker as error:
            raise StsError(
                f"Several workers of {self._address} died on the same chunk, most likely for lack "
                "of memory. Raise their --memory-limit."
            ) from error
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise StsError(f"Lost the Dask scheduler at {self._address}.") from error
            raise


def sts_chunk(version: str, work: bytes, item: bytes) -> Outcome:
    """Do one item on a worker. Dask's dashboard shows this function's name."""
    worker = f"The worker {get_worker().address}"
    # A worker may get a task before its version has been checked.
    _check_version(worker, __version__, version)
    _one_thread_a_task()
    try:
        return perform(work, item)
    except (StsError, OSError) as error:
        kind = StsError if isinstance(error, OSError) else type(error)
        raise kind(f"{worker} reports: {error}") from error


def _check_version(machine: str, found: object, wanted: str = __version__) -> None:
    if found != wanted:
        has = f"has sts {found}" if isinstance(found, str) else f"cannot import sts ({found})"
        raise ConfigError(f"{machine} {has}. Install sts {wanted} there, as on this machine.")


@cache
def _one_thread_a_task() -> None:
    """Keep libraries to one thread, since Dask runs a task on each core already."""
    # Numba refuses a change once its threads have started.
    fixed = {"NUMBA_NUM_THREADS"} if "numba" in sys.modules else set()
    os.environ.update(dict.fromkeys(set(THREAD_VARIABLES) - fixed, "1"))
    threadpool_limits(1)
