"""Where studies are kept: any Optuna database, by default SQLite beside the MLflow store."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import optuna
from optuna.exceptions import StorageInternalError
from optuna.storages import RDBStorage
from sqlalchemy import URL, NullPool, create_engine
from sqlalchemy.exc import SQLAlchemyError

from sts.errors import ConfigError, StsError
from sts.settings import cache_dir
from sts.storage.atomic import atomic_file
from sts.storage.urls import (
    database_url,
    failure_reason,
    sqlite_path,
    sqlite_url,
    without_passwords,
)
from sts.sweeps.locks import FileLocks, Locks, PostgresLocks

_SECONDS_TO_WAIT_FOR_SQLITE = 120
_FAILURES = (SQLAlchemyError, StorageInternalError)

# Optuna announces every study and trial.
optuna.logging.set_verbosity(optuna.logging.WARNING)


@contextmanager
def open_storage(address: str | None) -> Iterator[tuple[RDBStorage, Locks]]:
    """The database, created if need be, and the locks of those who share it."""
    address = str(address or _default_address())
    url, shown = database_url(address, "sweep.storage"), without_passwords(address)
    try:
        with ExitStack() as stack:
            try:
                locks = stack.enter_context(_locks(url))
                # Optuna trips over tables that another process is creating.
                with locks.hold(""):
                    storage = _connect(url)
            except (*_FAILURES, ImportError, RuntimeError, OSError) as error:
                reason = failure_reason(error)
                raise ConfigError(f"Cannot open the study storage {shown}: {reason}") from None
            stack.callback(storage.engine.dispose)
            yield storage, locks
    except _FAILURES as error:
        raise StsError(
            f"The study storage {shown} failed: {failure_reason(error)}\n"
            "The finished trials are kept, and the same command goes on from them."
        ) from None


@contextmanager
def _locks(url: URL) -> Iterator[Locks]:
    if url.get_backend_name() == "postgresql":
        with create_engine(url, poolclass=NullPool).connect() as connection:
            yield PostgresLocks(connection)
    elif database := sqlite_path(url):
        yield FileLocks(database.parent / ".locks", database.name)
    else:
        yield FileLocks(cache_dir() / "locks", str(url))


def _connect(url: URL) -> RDBStorage:
    address = url.render_as_string(hide_password=False)
    if (database := sqlite_path(url)) is None:
        # A connection may be dropped while it idles through a long trial.
        return RDBStorage(address, engine_kwargs={"pool_pre_ping": True})
    if not database.exists():
        # Moved in whole: Optuna cannot open a database whose creation was cut short.
        with atomic_file(database) as staging:
            RDBStorage(sqlite_url(staging)).engine.dispose()
    waiting = {"connect_args": {"timeout": _SECONDS_TO_WAIT_FOR_SQLITE}}
    return RDBStorage(address, engine_kwargs=waiting)


def _default_address() -> str:
    tracking, beside = os.environ.get("MLFLOW_TRACKING_URI", ""), None
    if tracking.startswith("sqlite:"):
        beside = sqlite_path(database_url(tracking, "MLFLOW_TRACKING_URI"))
    return sqlite_url((beside.parent if beside else Path("mlruns").resolve()) / "optuna.db")
