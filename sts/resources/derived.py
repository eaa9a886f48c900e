"""Cache folders that are built once, by one process, and built again when they are damaged."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sts.resources.manifest import discard, is_intact, write_manifest
from sts.support.digests import json_sha256
from sts.support.errors import ResourceError, WriteError, write_error
from sts.support.files import atomic_folder
from sts.support.settings import cache_dir
from sts.support.staging import clear_abandoned

log = logging.getLogger(__name__)

_KEY_DIGITS = 16


def derived(name: str, key: Mapping[str, object], build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills for this name and key. Treat it as read-only.

    `key` holds JSON values: all that the content depends on, its format version included.
    """
    folder = _location(name, key)
    if is_intact(folder):
        return folder
    try:
        with _locked(folder):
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
    return is_intact(_location(name, key))


def verify_all() -> dict[str, bool]:
    """Whether each folder is intact, by every byte. The others are rebuilt when next needed."""
    clear_abandoned(_root())
    verdicts = {}
    for folder in sorted(_root().glob("*-" + "[0-9a-f]" * _KEY_DIGITS)):
        verdicts[folder.name] = is_intact(folder, hash_all=True)
        if not verdicts[folder.name]:
            discard(folder)
    return verdicts


def _root() -> Path:
    return cache_dir() / "resources"


def _location(name: str, key: Mapping[str, object]) -> Path:
    readable = re.sub(r"[^\w.-]+", "-", name)[:60]
    return _root() / f"{readable}-{json_sha256([name, dict(key)])[:_KEY_DIGITS]}"


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system frees such a lock when its holder dies, however it dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder.with_name(f".{folder.name}.lock"))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=2)
    except Timeout:
        log.info("Waiting for another process, which is preparing %s.", folder.name)
        lock.acquire()
    except OSError as error:
        raise write_error(folder, error) from error
    try:
        yield
    finally:
        lock.release()
