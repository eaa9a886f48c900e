"""A cache of small values on disk that many processes can share and that heals when damaged."""

import logging
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sts.support.errors import ResourceError
from sts.support.parallel import chunked

Result = TypeVar("Result")

log = logging.getLogger(__name__)

_KEYS_PER_QUERY = 900
_SECONDS_TO_WAIT_FOR_LOCK = 120
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, crc INTEGER) "
    "WITHOUT ROWID"
)


@dataclass(frozen=True)
class BlobStore:
    """Bytes by key in one SQLite file. A damaged entry reads as a missing one."""

    path: Path

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        batches = list(chunked(keys, _KEYS_PER_QUERY))

        def read(database: sqlite3.Connection) -> dict[bytes, bytes]:
            # The cast keeps a value whose type byte was damaged from being decoded as text.
            query = "SELECT key, CAST(value AS BLOB), crc FROM entries WHERE key IN ({})"
            return {
                key: value
                for batch in batches
                for key, value, crc in database.execute(
                    query.format(",".join("?" * len(batch))), batch
                )
                if value is not None and zlib.crc32(key + value) == crc
            }

        return self._transact(read)

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        rows = [(key, value, zlib.crc32(key + value)) for key, value in entries.items()]
        self._transact(
            lambda database: database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
        )

    def _transact(self, work: Callable[[sqlite3.Connection], Result], heal: bool = True) -> Result:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            connection = sqlite3.connect(self.path, timeout=_SECONDS_TO_WAIT_FOR_LOCK)
            with closing(connection) as database, database:
                # Safe against a killed process. After a power cut the checksums take over.
                database.execute("PRAGMA synchronous = OFF")
                database.execute(_SCHEMA)
                return work(database)
        except (sqlite3.DatabaseError, OSError) as error:
            if heal and getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE_CODES:
                log.warning("The cache file %s is damaged and will be rebuilt.", self.path)
                self.path.unlink(missing_ok=True)
                return self._transact(work, heal=False)
            raise ResourceError(
                f"Cannot use the cache file {self.path}: {error}. "
                "Set STS_CACHE to a writable folder with free space."
            ) from error
