"""Looking at folders, and spoiling them."""

import os
import shutil
from contextlib import contextmanager


def contents(folder):
    """Every file but the locks, with its bytes."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not path.name.endswith("lock")
    }


def leftovers(folder):
    return [name for name in contents(folder) if ".partial-" in name]


def reset(folder, original=None):
    shutil.rmtree(folder, ignore_errors=True)
    if original:
        shutil.copytree(original, folder)


@contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    try:
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def flip(path, position=None, bit=0):
    """Also moves the time of change on, which a coarse clock might not do within one test."""
    content, changed = bytearray(path.read_bytes()), path.stat().st_mtime_ns + 10**9
    content[len(content) // 2 if position is None else position] ^= 1 << bit
    path.write_bytes(content)
    os.utime(path, ns=(changed, changed))


def rot(path):
    """As a failing disk does it: without a trace in the size or the time."""
    changed = path.stat().st_mtime_ns
    flip(path)
    os.utime(path, ns=(changed, changed))


DAMAGE = {
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path: os.truncate(path, 0),
    "flipped": flip,
    "overwritten": lambda path: path.write_bytes(b"something else " * 100),
    "missing": lambda path: path.resolve().unlink(),
}
