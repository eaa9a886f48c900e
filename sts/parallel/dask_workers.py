"""Runs work on a Dask cluster, whose workers share no disk with us and may come and go."""

import logging
import os
import pkgutil
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache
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


def check_cluster(address: str) -> None:
    """Raise an error unless the scheduler answers and has workers with this release of sts."""
    with _connected(address) as client:
        _Members(client, address).refresh()


def map_on_cluster(
    work: Callable[[Any], Any], items: Iterable[object], address: str
) -> Iterator[Any]:
    """Yield `work(item)` for each item, in order, from the cluster's workers."""
    with _connected(address) as client:
        yield from in_order(_Workers(_Members(client, address), cloudpickle.dumps(work)), items)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Yield a client. Closing it cancels its tasks, and frees all that it sent."""
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False, name="sts")
    except (OSError, RuntimeError, TypeError) as error:  # The last two for TLS that is not set up.
        raise ConfigError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        yield client


class _Members:
    """Tracks the workers that are up, and checks each when it is first seen."""

    def __init__(self, client: Any, address: str) -> None:
        self.client = client
        self.address = address
        self.threads: dict[str, int] = {}
        self.newcomers: list[str] = []
        with self.connection_errors():
            try:
                client.run_on_scheduler(pkgutil.resolve_name, _VERSION)
            except ImportError as error:
                _check_version(f"The scheduler {address}", error)

    def refresh(self) -> None:
        with self.connection_errors():
            threads = self.client.nthreads() or self._wait_for_workers()
            if new := [worker for worker in threads if worker not in self.threads]:
                ask = {"workers": new, "on_error": "return"}
                for worker, found in self.client.run(pkgutil.resolve_name, _VERSION, **ask).items():
                    if not isinstance(found, OSError):  # That one has just gone.
                        _check_version(f"The worker {worker}", found)
        self.threads = threads
        self.newcomers += new

    @contextmanager
    def connection_errors(self) -> Iterator[None]:
        try:
            yield
        except StsError:
            raise
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self.client.status != "running":
                raise StsError(f"Lost the Dask scheduler at {self.address}.") from error
            raise

    def _wait_for_workers(self) -> dict[str, int]:
        log.info("Waiting for a worker to join %s.", self.address)
        deadline = time.monotonic() + _SECONDS_WITHOUT_WORKERS
        while not (threads := self.client.nthreads()):
            if time.monotonic() > deadline:
                raise StsError(
                    f"The Dask cluster at {self.address} has had no workers for "
                    f"{_SECONDS_WITHOUT_WORKERS:g} seconds. Start some: dask worker {self.address}"
                )
            time.sleep(_POLL_SECONDS)
        return threads


class _Workers:
    def __init__(self, members: _Members, work: bytes) -> None:
        self._members = members
        # It goes as a task, as scattered data would be lost with the workers that hold it.
        with members.connection_errors(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._work = members.client.submit(bytes, work, pure=False)

    @property
    def capacity(self) -> int:
        return _ITEMS_PER_THREAD * sum(self._members.threads.values())

    def submit(self, item: bytes) -> Any:
        members = self._members
        members.refresh()
        # Dask prefers workers that hold a task's inputs, so each is first led to fetch the work.
        newcomer = members.newcomers.pop() if members.newcomers else None
        where = {"workers": [newcomer], "allow_other_workers": True} if newcomer else {}
        with members.connection_errors():
            return members.client.submit(
                sts_chunk, __version__, self._work, item, pure=False, **where
            )

    def outcome(self, future: Any) -> Outcome:
        while True:
            try:
                with self._members.connection_errors():
                    try:
                        return future.result(_POLL_SECONDS)
                    except TimeoutError:
                        pass
            except KilledWorker as error:
                raise StsError(
                    f"Several workers of {self._members.address} died on the same chunk, most "
                    "likely for lack of memory. Raise their --memory-limit."
                ) from error
            self._members.refresh()  # Dask itself would wait for workers for ever.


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
