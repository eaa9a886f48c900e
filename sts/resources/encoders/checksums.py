"""Checksums of a model's files. A large file is hashed again only once it has changed."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

from sts.resources.manifest import ALWAYS_HASHED_BYTES
from sts.resources.remembered import remembered_checksums
from sts.support.digests import file_sha256


def remembered_sha256(path: Path) -> str:
    return _remembered(file_sha256, path)


def is_as_published(path: Path) -> bool:
    """A file in the Hub's cache links to one that is named for its checksum. A copy must pass."""
    name = path.readlink().name if path.is_symlink() else ""
    if re.fullmatch(r"[0-9a-f]{64}", name):
        return _remembered(file_sha256, path) == name
    if re.fullmatch(r"[0-9a-f]{40}", name):
        return _remembered(_git_sha1, path) == name
    return True


def _git_sha1(path: Path) -> str:
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def _remembered(digest: Callable[[Path], str], path: Path) -> str:
    if path.stat().st_size <= ALWAYS_HASHED_BYTES:
        return digest(path)
    return remembered_checksums(digest, [path.resolve()])[0]
