"""Checksums of a model's files. A large file is hashed again only once it has changed."""

import re
from pathlib import Path

from sts.resources.manifest import ALWAYS_HASHED_BYTES
from sts.resources.remembered import remembered_checksums
from sts.support.digests import ALGORITHMS


def remembered_sha256(path: Path) -> str:
    return _checksum(path)


def is_as_published(path: Path) -> bool:
    """A file in the Hub's cache links to one that is named for its checksum. A copy must pass."""
    name = path.readlink().name if path.is_symlink() else ""
    if re.fullmatch(r"[0-9a-f]{64}", name):
        return _checksum(path) == name
    if re.fullmatch(r"[0-9a-f]{40}", name):
        return _checksum(path, "git") == name
    return True


def _checksum(path: Path, algorithm: str = "sha256") -> str:
    if path.stat().st_size <= ALWAYS_HASHED_BYTES:
        return ALGORITHMS[algorithm](path)
    return remembered_checksums([path.resolve()], algorithm)[0]
