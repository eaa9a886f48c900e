"""This cache of small values on disk can be shared by many processes, and heals if damaged."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sts.errors import ResourceError
from sts.parallel.executor import chunked

Result = TypeVar("Result")

log = logging.getLogger(__name__)

_KEYS_PER_QUERY = 900
_SECONDS_TO_WAIT_FOR_LOCK = 120
_ATTEMPTS = 24
# Any other error is due to the file's content: a damaged schema reads as a mistake in the SQL.
_FAULTS_OF_THE_PLACE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOMEM,
    sqlite3.SQLITE_PERM,
)
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, crc INTEGER) "
    "WITHOUT ROWID"
)


@dataclass(frozen=True)
class BlobStore:
    """A store keeps bytes by key in one SQLite file. A damaged entry reads as a missing one."""

    path: Path

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """Return the value of each of the keys that has one."""
        if not os.access(self.path, os.F_OK):
            return {}  # Without creating it, which a read-only cache would refuse.
        batches = list(chunked(keys, _KEYS_PER_QUERY))

        def read(database: sqlite3.Connection) -> dict[bytes, bytes]:
            # The casts keep bytes whose type was damaged from being decoded as text.
            query = (
                "SELECT CAST(key AS BLOB), CAST(value AS BLOB), crc FROM entries WHERE key IN ({})"
            )
            return {
                key: value
                for batch in batches
                for key, value, crc in database.execute(
                    query.format(",".join("?" * len(batch))), batch
                )
                if None not in (key, value) and zlib.crc32(key + value) == crc
            }

        return self._transact(read)

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        """Store all of the entries, or none if the process is killed."""
        rows = [(key, value, zlib.crc32(key + value)) for key, value in entries.items()]
        self._transact(
            lambda database: database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
        )

    def _transact(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Do `work`, with retries, as a process that discards a damaged file disturbs others."""
        fault: Exception | None = None
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            for _ in range(_ATTEMPTS):
                try:
                    return self._attempt(work)
                except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                    fault = error
                    code = getattr(error, "sqlite_errorcode", 0)
                if code == sqlite3.SQLITE_BUSY:
                    break
                if self._is_damage(code):
                    self.path.unlink(missing_ok=True)
                    log.warning("The cache file %s is damaged and will be rebuilt.", self.path)
        except OSError as error:
            fault = error
        raise ResourceError(
            f"Cannot use the cache file {self.path}: {getattr(fault, 'strerror', fault)}. "
            "Set STS_CACHE to a writable folder with free space."
        ) from fault

    def _attempt(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        connection = sqlite3.connect(self.path, timeout=_SECONDS_TO_WAIT_FOR_LOCK)
        with closing(connection) as database, database:
            # Safe against a killed process. After a power cut the checksums take over.
            database.execute("PRAGMA synchronous = OFF")
            database.execute(_SCHEMA)
            return work(database)

    def _is_damage(self, code: int) -> bool:
        if code & 0xFF == sqlite3.SQLITE_READONLY:
            # One byte of the header can forbid writing too. The finer codes are about the place.
            return code == sqlite3.SQLITE_READONLY and os.access(self.path, os.W_OK)
        return code & 0xFF not in _FAULTS_OF_THE_PLACE
