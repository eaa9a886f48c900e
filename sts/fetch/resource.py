"""A resource is declared by its files, their checksums and the places that keep them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sts.storage.digests import file_sha256, json_sha256


class SourceError(Exception):
    """One place could not supply a file. Another still may."""


@dataclass(frozen=True)
class Source:
    """Says where a file is kept.

    Args:
        location: A URL, or a path in the mirror. A file that ends in `.xz` is decompressed.
        member: The file's name inside `location`, if that is a zip file, a wheel or a tar.xz file.
    """

    location: str
    member: str | None = None


@dataclass(frozen=True)
class PinnedFile:
    """Names a file and the SHA-256 of its content, which is the same however a source packs it."""

    name: str
    sha256: str
    mirror: Source
    upstream: Source

    def verify(self, path: Path) -> None:
        """Raise a `SourceError` unless `path` has this file's content."""
        if (found := file_sha256(path)) != self.sha256:
            raise SourceError(
                f"the SHA-256 of {self.name} is {found[:12]}..., not {self.sha256[:12]}..."
            )


@dataclass(frozen=True)
class Resource:
    """Declares files that are fetched together.

    Args:
        name: Its name in `sts fetch`, in messages and in the cache.
        description: What it holds.
        licence: Its terms, which are shown when it is downloaded.
        files: What the cache holds of it.
        megabytes: Its size in the cache, if that is worth a notice.
        parts: What to download instead, if its one file exists upstream only in another form.
        assemble: Converts the downloaded parts, and writes the file to the given path.
    """

    name: str
    description: str
    licence: str
    files: tuple[PinnedFile, ...]
    megabytes: int | None = None
    parts: tuple[PinnedFile, ...] = ()
    assemble: Callable[[Sequence[Path], Path], None] | None = None

    @property
    def checksum(self) -> str:
        return json_sha256({file.name: file.sha256 for file in self.files})


def github(repository: str, commit: str) -> str:
    """Return the start of the URL of every file in one commit."""
    return f"https://raw.githubusercontent.com/{repository}/{commit}"
