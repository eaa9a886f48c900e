"""What declares a resource: its files, their checksums and where they are kept."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sts.storage.digests import json_sha256


class SourceError(Exception):
    """One place could not supply a file. Another still may."""


@dataclass(frozen=True)
class Source:
    location: str
    """A URL, or a path in the mirror. A file that ends in `.xz` is decompressed."""
    member: str | None = None
    """The file's name inside `location`, if that is a zip file, a wheel or a tar.xz file."""


@dataclass(frozen=True)
class PinnedFile:
    name: str
    sha256: str
    """Of the unpacked content, which is the same however a source packs it."""
    mirror: Source
    upstream: Source


@dataclass(frozen=True)
class Resource:
    name: str
    description: str
    licence: str
    files: tuple[PinnedFile, ...]
    assemble: Callable[[Path], None] | None = None
    """Fills a folder from upstream files that it verifies itself, where these need converting."""

    @property
    def checksum(self) -> str:
        return json_sha256({file.name: file.sha256 for file in self.files})


def github(repository: str, commit: str) -> str:
    """The start of the URL of every file in one commit."""
    return f"https://raw.githubusercontent.com/{repository}/{commit}"
