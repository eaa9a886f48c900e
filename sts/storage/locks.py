"""Lets one process at a time change a folder, whatever cache or path each of them uses."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sts.errors import write_error

log = logging.getLogger(__name__)

_SECONDS_IN_SILENCE = 2


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder's lock, which the system frees if its holder dies.

    The lock is a hidden file beside the folder, as the folder itself is replaced by each change.
    It is removed afterwards.
    """
    folder = folder.resolve()
    path = folder.with_name(f".{folder.name}.lock")
    while True:
        with ExitStack() as stack:
            try:
                is_current = _acquire(path, stack)
            except OSError as error:
                raise write_error(folder, error) from error
            if is_current:
                try:
                    yield
                finally:
                    with suppress(OSError):
                        path.unlink()
                return


def _acquire(path: Path, stack: ExitStack) -> bool:
    """Lock a file until `stack` closes, and return whether that file still has this path."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    # The last holder removes the file, so a process that waited may lock one that is gone.
    opened = os.fstat(stack.enter_context(path.open("ab")).fileno())
    lock = FileLock(path)
    try:
        lock.acquire(timeout=_SECONDS_IN_SILENCE)
    except Timeout:
        log.info("Waiting for another process, which is writing %s.", path.stem[1:])
        lock.acquire()
    stack.callback(lock.release)
    try:
        return os.path.samestat(opened, path.stat())
    except FileNotFoundError:
        return False
