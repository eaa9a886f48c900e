"""Writes that are all or nothing, so that a kill never leaves half a file under its real name.

A place that is full or read-only raises a `WriteError` that names it.
"""

import errno
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sts.support.errors import is_disk_fault, write_error
from sts.support.staging import replace_folder, staging_path


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Yield a path to write to; it replaces `target` if the block ends without an error."""
    with _replacing(target, os.replace) as staging:
        yield staging


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder to fill; it replaces `target` if the block ends without an error."""
    with _replacing(target, replace_folder) as staging:
        staging.mkdir()
        yield staging


def write_text(target: Path, text: str) -> None:
    with atomic_file(target) as staging:
        staging.write_text(text, encoding="utf-8", newline="")


def write_json(target: Path, content: object) -> None:
    with atomic_file(target) as staging:
        staging.write_bytes(as_json(content))


def as_json(content: object) -> bytes:
    return json.dumps(content, indent=2, allow_nan=False).encode() + b"\n"


@contextmanager
def _replacing(target: Path, move: Callable[[Path, Path], None]) -> Iterator[Path]:
    in_block = False
    try:
        # A rename asks only the permission of the folder above.
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "")
        with staging_path(target) as staging:
            in_block = True
            yield staging
            in_block = False
            move(staging, target)
    except OSError as error:
        if in_block and not _is_about(staging, error):
            raise
        raise write_error(target, error) from error


def _is_about(staging: Path, error: OSError) -> bool:
    """The block may also read, or write to other places."""
    if error.filename is None:
        return is_disk_fault(error)
    return any(str(name).startswith(str(staging)) for name in (error.filename, error.filename2))
