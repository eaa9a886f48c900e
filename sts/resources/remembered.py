"""Checksums of files outside the cache, which are computed again only once a file has changed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from sts.support.digests import text_key
from sts.support.errors import ResourceError
from sts.support.settings import cache_dir
from sts.support.store import BlobStore


def remembered_checksums(digest: Callable[[Path], str], files: Sequence[Path]) -> list[str]:
    """The `digest` of each file, which is known by its absolute path, size and time of change."""
    keys = [
        text_key(digest.__name__, str(file), f"{status.st_size} {status.st_mtime_ns}")
        for file, status in zip(files, map(Path.stat, files), strict=True)
    ]
    known = _store().get(keys)
    fresh = {
        key: digest(file).encode()
        for key, file in zip(keys, files, strict=True)
        if key not in known
    }
    if fresh:
        with suppress(ResourceError):  # A read-only cache only costs time.
            _store().put(fresh)
        known |= fresh
    return [known[key].decode() for key in keys]


def forget_checksums() -> None:
    _store().path.unlink(missing_ok=True)


def _store() -> BlobStore:
    return BlobStore(cache_dir() / "checksums-1.sqlite")
