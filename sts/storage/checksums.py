"""The checksum of a file outside the cache is computed again only once the file has changed."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sts.errors import ResourceError
from sts.settings import cache_dir
from sts.storage.blobs import BlobStore
from sts.storage.digests import ALGORITHMS, text_key


def cached_checksums(files: Sequence[Path], algorithm: str = "sha256") -> list[str]:
    """Return each file's checksum, which is cached by its path, size and time of change."""
    keys = [
        text_key(algorithm, str(file), f"{status.st_size} {status.st_mtime_ns}")
        for file, status in zip(files, map(Path.stat, files), strict=True)
    ]
    cached = _store().get(keys)
    fresh = {
        key: ALGORITHMS[algorithm](file).encode()
        for key, file in zip(keys, files, strict=True)
        if key not in cached
    }
    if fresh:
        with suppress(ResourceError):  # A read-only cache only costs time.
            _store().put(fresh)
        cached |= fresh
    return [cached[key].decode() for key in keys]


def forget_checksums() -> None:
    """Have every file read again when its checksum is next asked for."""
    _store().path.unlink(missing_ok=True)


def _store() -> BlobStore:
    return BlobStore(cache_dir() / "checksums-1.sqlite")
