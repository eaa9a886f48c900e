"""Cache folders are built once, by one process, and built again when they are damaged."""

import errno
import json
import logging
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from sts.errors import ResourceError, WriteError
from sts.settings import cache_dir
from sts.storage.atomic import atomic_folder, clear_abandoned, write_json
from sts.storage.digests import file_sha256, json_sha256
from sts.storage.locks import locked

log = logging.getLogger(__name__)

# A larger file is hashed again only if its time of change has moved.
ALWAYS_HASHED_BYTES = 1 << 18
_MANIFEST = ".manifest.json"
_FORMAT = 1
_KEY_DIGITS = 16


def cached_folder(name: str, key: Mapping[str, object], build: Callable[[Path], None]) -> Path:
    """Return a folder in the cache, which is built if need be. Treat it as read-only.

    Args:
        name: Says what it holds, in messages and in the folder's name.
        key: All that the content depends on, as JSON values, with its format version.
        build: Fills an empty folder.
    """
    folder = _location(name, key)
    if is_intact(folder):
        return folder
    try:
        with locked(folder):
            if is_intact(folder):
                return folder
            if folder.exists():
                log.warning("The cached copy of %s is damaged and will be replaced.", name)
            with atomic_folder(folder) as staging:
                build(staging)
                write_manifest(staging)
    except WriteError as error:
        raise ResourceError(
            f"Cannot store {name} in the cache {cache_dir()}: {error.strerror}. "
            "Set STS_CACHE to a writable folder with free space."
        ) from error
    return folder


def is_built(name: str, key: Mapping[str, object]) -> bool:
    """Tell whether `cached_folder` would have nothing to build."""
    return is_intact(_location(name, key))


def verify_all() -> dict[str, bool]:
    """Hash every file, and tell whether each folder is intact. Damaged ones are rebuilt on use."""
    clear_abandoned(_root())
    verdicts = {}
    for folder in sorted(_root().glob("*-" + "[0-9a-f]" * _KEY_DIGITS)):
        verdicts[folder.name] = is_intact(folder, hash_all=True)
        if not verdicts[folder.name]:
            # Only the manifest is removed, as another process may be using the folder.
            (folder / _MANIFEST).unlink(missing_ok=True)
    return verdicts


def write_manifest(folder: Path) -> None:
    """Record the size, time of change and checksum of each file in a finished folder."""
    files = {}
    for path in filter(Path.is_file, sorted(folder.rglob("*"))):
        if path.suffix == ".npy":
            _check_whole(path)
        name, status = path.relative_to(folder).as_posix(), path.stat()
        files[name] = [status.st_size, status.st_mtime_ns, file_sha256(path)]
    write_json(folder / _MANIFEST, {"format": _FORMAT, "files": files})


def is_intact(folder: Path, hash_all: bool = False) -> bool:
    """Tell whether the files of a folder are those that its manifest records."""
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
            hashed = hash_all or moved or size <= ALWAYS_HASHED_BYTES
            if hashed and file_sha256(folder / name) != sha256:
                return False
            files[name] = [size, status.st_mtime_ns, sha256]
            touched |= moved
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
    if touched:
        # Record the new times, so that a copied cache is hashed only once. It may be read-only.
        with suppress(OSError):
            write_json(folder / _MANIFEST, manifest)
    return True


def _check_whole(array_file: Path) -> None:
    """Check an array, as `numpy.save` is silent if the disk refuses only its last kilobytes."""
    import numpy as np

    try:
        np.load(array_file, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise OSError(errno.ENOSPC, "cut short") from error


def _root() -> Path:
    return cache_dir() / "resources"


def _location(name: str, key: Mapping[str, object]) -> Path:
    readable = re.sub(r"[^\w.-]+", "-", name)[:60]
    return _root() / f"{readable}-{json_sha256([name, dict(key)])[:_KEY_DIGITS]}"
