"""Hidden folders in which writes are prepared, and which a later write clears after a kill.

.partial-<random>/lock    held while the writer lives; the system frees it however that dies
.partial-<random>/new/    what is being written
.partial-<random>/old/    a folder that has stepped aside for its successor
"""

import os
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".partial-"
_DIGITS = 12
_SECONDS_TO_TAKE_LOCK = 3600
# A file system may have no locks. Writing then works, and nothing is ever taken for abandoned.
_NO_LOCK = (OSError, NotImplementedError)
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextmanager
def staging_path(target: Path) -> Iterator[Path]:
    """An unused path with the target's name, and on its file system, as a rename needs."""
    from filelock import FileLock

    clear_abandoned(target.parent)
    area = target.parent / f"{_PREFIX}{uuid.uuid4().hex[:_DIGITS]}"
    area.mkdir(parents=True)
    lock = FileLock(area / "lock")
    try:
        with suppress(*_NO_LOCK):
            lock.acquire()
        (area / "new").mkdir()
        yield area / "new" / target.name
    finally:
        lock.release()
        _clear(area)


def replace_folder(staging: Path, target: Path) -> None:
    """Move a folder from its `staging_path` into place. A rename alone refuses a full target."""
    try:
        staging.rename(target)
    except OSError:
        if not os.path.lexists(target):
            raise
        if not _exchange(staging, target):
            old = staging.parent.with_name("old")
            old.mkdir()
            target.rename(old / target.name)
            staging.rename(target)


def clear_abandoned(folder: Path) -> None:
    """Remove what dead writers left in `folder`."""
    from filelock import FileLock

    for area in folder.glob(_PREFIX + "[0-9a-f]" * _DIGITS):
        with suppress(*_NO_LOCK):
            # Without `new`, it holds no data, and its writer may be about to take the lock.
            begun = (area / "new").exists()
            overdue = time.time() - area.stat().st_mtime > _SECONDS_TO_TAKE_LOCK
            if (begun or overdue) and not area.is_symlink():
                with FileLock(area / "lock", timeout=0):
                    pass
                _clear(area)


def _clear(area: Path) -> None:
    with suppress(OSError):  # What cannot be put back is kept.
        for old in area.glob("old/*"):
            place = area.with_name(old.name)
            if (area / "new" / old.name).exists() and not place.exists():
                old.rename(place)  # Its successor never arrived.
        # In this order, so that data is never left without `new`.
        for part in (area / "old", area / "new", area):
            shutil.rmtree(part, ignore_errors=True)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two paths in one step, if the system and the file system can."""
    if sys.platform != "linux":
        return False
    import ctypes

    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    arguments = (_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE)
    return rename is not None and rename(*arguments) == 0
