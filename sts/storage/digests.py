"""This module computes checksums of files, settings and texts."""

import hashlib
import json
from pathlib import Path


def file_sha256(path: Path) -> str:
    """Return the checksum of a file, which need not fit in memory."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def git_sha1(path: Path) -> str:
    """Return the name that git gives a file's content."""
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


ALGORITHMS = {"sha256": file_sha256, "git": git_sha1}


def json_sha256(content: object) -> str:
    """Return a checksum of JSON-like content that does not depend on the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()


def text_key(*texts: str) -> bytes:
    """Return a short key for some texts, which no other split of the same characters shares."""
    return hashlib.blake2b(json.dumps(texts).encode(), digest_size=16).digest()
