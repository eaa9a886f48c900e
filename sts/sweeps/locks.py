"""Locks between the commands that share a study. Each is freed when its holder dies, however."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout
from sqlalchemy import Connection, text

from sts.storage.digests import json_sha256

# A machine that loses its power closes no connection. So asked, the server notices in a minute.
_KEEPALIVES = {"tcp_keepalives_idle": 30, "tcp_keepalives_interval": 10, "tcp_keepalives_count": 3}
# A session waits for as long as another's trial takes, and is idle for as long as its own does.
_TIME_LIMITS = ("statement_timeout", "lock_timeout", "idle_session_timeout", "transaction_timeout")


class Locks(Protocol):
    def hold(self, *name: object) -> AbstractContextManager[object]:
        """Wait for the lock, and keep it until the block ends."""

    def is_free(self, *name: object) -> bool:
        """Of a lock that the caller does not hold."""


@dataclass(frozen=True)
class FileLocks:
    """For the processes that see one folder."""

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
    """Advisory locks, for the processes of any number of machines."""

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
