"""Cache folders that are built once, by one process, and built again when they are damaged."""

import errno
import glob
import json
import logging
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from sts.support.digests import file_sha256, json_sha256
from sts.support.errors import ResourceError
from sts.support.files import atomic_folder, write_json
from sts.support.settings import cache_dir

log = logging.getLogger(__name__)

_MANIFEST = ".manifest.json"
_FORMAT = 1
# A larger file is hashed again only if its time of change has moved.
_ALWAYS_HASHED_BYTES = 1 << 18
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def derived(name: str, key: Mapping[str, object], build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills for this name and key. Treat it as read-only.

    `key` holds JSON values: all that the content depends on, its format version included.
    """
    folder = _location(name, key)
    if _is_intact(folder):
        return folder
    building = False
    try:
        with _locked(folder):
            if _is_intact(folder):
                return folder
            if folder.exists():
                log.warning("The cached copy of %s is damaged and will be replaced.", name)
            _sweep(folder)
            with atomic_folder(folder) as staging:
                building = True
                build(staging)
                building = False
                _write_manifest(staging)
    except OSError as error:
        if building and error.errno not in _DISK_FAULTS:
            raise  # About a file that `build` reads, and no fault of the cache.
        raise ResourceError(
            f"Cannot store {name} in the cache {cache_dir()}: {error.strerror or error}. "
            "Set STS_CACHE to a writable folder with free space."
        ) from error
    return folder


def is_built(name: str, key: Mapping[str, object]) -> bool:
    return _is_intact(_location(name, key))


def _location(name: str, key: Mapping[str, object]) -> Path:
    readable = re.sub(r"[^\w.-]+", "-", name)[:60]
    return cache_dir() / "resources" / f"{readable}-{json_sha256([name, dict(key)])[:16]}"


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_name(f".{folder.name}.lock"))
    try:
        lock.acquire(timeout=2)
    except Timeout:
        log.info("Waiting for another process, which is preparing %s.", folder.name)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _sweep(folder: Path) -> None:
    """Remove what killed processes left. Only the holder of the lock knows it to be abandoned."""
    for leftover in folder.parent.glob(f".partial-*-{glob.escape(folder.name)}"):
        shutil.rmtree(leftover, ignore_errors=True)


def _write_manifest(folder: Path) -> None:
    files = {
        path.relative_to(folder).as_posix(): [
            path.stat().st_size,
            path.stat().st_mtime_ns,
            file_sha256(path),
        ]
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    write_json(folder / _MANIFEST, {"format": _FORMAT, "files": files})


def _is_intact(folder: Path) -> bool:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != _FORMAT:
            return False
        files, touched = manifest["files"], False
        for name, (size, changed, sha256) in list(files.items()):
            status = (folder / name).stat()
            moved = status.st_mtime_ns != changed
            if status.st_size != size:
                return False
            if (moved or size <= _ALWAYS_HASHED_BYTES) and file_sha256(folder / name) != sha256:
                return False
            files[name] = [size, status.st_mtime_ns, sha256]
            touched |= moved
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
    if touched:
        # A cache that was copied is hashed once. One that is also read-only still works.
        with suppress(OSError):
            write_json(folder / _MANIFEST, manifest)
    return True
