"""Opens the database of studies, with locks between the commands that share it.

Any Optuna database will do; the default is SQLite beside the MLflow store. A lock is freed when its
holder dies in any way, so a dead trial shows at once, where Optuna's heartbeat would take minutes.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import optuna
from filelock import FileLock, Timeout
from optuna.exceptions import StorageInternalError
from optuna.storages import RDBStorage
from sqlalchemy import URL, Connection, NullPool, create_engine, text
from sqlalchemy.exc import SQLAlchemyError

from sts.errors import ConfigError, StsError
from sts.settings import cache_dir
from sts.storage import urls
from sts.storage.atomic import atomic_file
from sts.storage.digests import json_sha256

_SECONDS_TO_WAIT_FOR_SQLITE = 120
_FAILURES = (SQLAlchemyError, StorageInternalError)
# A machine that loses its power closes no connection. So asked, the server notices in a minute.
_KEEPALIVES = {"tcp_keepalives_idle": 30, "tcp_keepalives_interval": 10, "tcp_keepalives_count": 3}
# A session waits for as long as another's trial takes, and is idle for as long as its own does.
_TIME_LIMITS = ("statement_timeout", "lock_timeout", "idle_session_timeout", "transaction_timeout")

# Optuna announces every study and trial.
optuna.logging.set_verbosity(optuna.logging.WARNING)


class Locks(Protocol):
    def hold(self, *name: object) -> AbstractContextManager[object]:
        """Wait for the lock, and keep it until the block ends."""

    def is_free(self, *name: object) -> bool:
        """Tell whether nobody holds the lock. The caller must not be its holder."""


@dataclass(frozen=True)
class FileLocks:
    """Locks files, for the processes that see one folder."""

    folder: Path
    database: str

    def hold(self, *name: object) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / json_sha256([self.database, *name])[:16])

    def is_free(self, *name: object) -> bool:
        try:
            with self.hold(*name).acquire(blocking=False):
                return True
        except Timeout:
            return False


class PostgresLocks:
    """Takes advisory locks, for the processes of any number of machines."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection.execution_options(isolation_level="AUTOCOMMIT")
        # Older servers lack some of the settings.
        query = text("SELECT set_config(name, :value, false) FROM pg_settings WHERE name = :name")
        for name, value in (_KEEPALIVES | dict.fromkeys(_TIME_LIMITS, 0)).items():
            self._connection.execute(query, {"name": name, "value": str(value)})

    @contextmanager
    def hold(self, *name: object) -> Iterator[None]:
        self._call("pg_advisory_lock", name)
        try:
            yield
        finally:
            if not self._connection.invalidated:
                self._call("pg_advisory_unlock", name)

    def is_free(self, *name: object) -> bool:
        return self._call("pg_try_advisory_lock", name) and self._call("pg_advisory_unlock", name)

    def _call(self, function: str, name: tuple[object, ...]) -> bool:
        key = int(json_sha256(name)[:15], 16)  # Fits a bigint.
        return self._connection.scalar(text(f"SELECT {function}(:key)"), {"key": key})


@contextmanager
def open_storage(address: str | None) -> Iterator[tuple[RDBStorage, Locks]]:
    """Yield the database, which is created if need be, and its locks."""
    address = str(address or _default_address())
    url, shown = urls.database_url(address, "sweep.storage"), urls.without_passwords(address)
    try:
        with ExitStack() as stack:
            try:
                locks = stack.enter_context(_locks(url))
                # Optuna trips over tables that another process is creating.
                with locks.hold(""):
                    storage = _connect(url)
            except (*_FAILURES, ImportError, RuntimeError, OSError) as error:
                reason = urls.failure_reason(error)
                raise ConfigError(f"Cannot open the study storage {shown}: {reason}") from None
            stack.callback(storage.engine.dispose)
            yield storage, locks
    except _FAILURES as error:
        raise StsError(
            f"The study storage {shown} failed: {urls.failure_reason(error)}\n"
            "The finished trials are kept, and the same command goes on from them."
        ) from None


@contextmanager
def _locks(url: URL) -> Iterator[Locks]:
    if url.get_backend_name() == "postgresql":
        with create_engine(url, poolclass=NullPool).connect() as connection:
            yield PostgresLocks(connection)
    elif database := urls.sqlite_path(url):
        yield FileLocks(database.parent / ".locks", database.name)
    else:
        yield FileLocks(cache_dir() / "locks", str(url))


def _connect(url: URL) -> RDBStorage:
    address = url.render_as_string(hide_password=False)
    if (database := urls.sqlite_path(url)) is None:
        # A connection may be dropped while it idles through a long trial.
        return RDBStorage(address, engine_kwargs={"pool_pre_ping": True})
    if not database.exists():
        # Moved in whole: Optuna cannot open a database whose creation was cut short.
        with atomic_file(database) as staging:
            RDBStorage(urls.sqlite_url(staging)).engine.dispose()
    waiting = {"connect_args": {"timeout": _SECONDS_TO_WAIT_FOR_SQLITE}}
    return RDBStorage(address, engine_kwargs=waiting)


def _default_address() -> str:
    tracking, beside = os.environ.get("MLFLOW_TRACKING_URI", ""), None
    if tracking.startswith("sqlite:"):
        beside = urls.sqlite_path(urls.database_url(tracking, "MLFLOW_TRACKING_URI"))
    return urls.sqlite_url((beside.parent if beside else Path("mlruns").resolve()) / "optuna.db")
