"""Takes declared files out of a plain file or an archive, and verifies them.

Only the declaration says where a file is written. Names and links in an archive are never used as
paths, so no archive can write outside its folder.
"""

import hashlib
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO

from sts.errors import is_disk_fault
from sts.fetch.resource import PinnedFile, SourceError

_BLOCK_BYTES = 1 << 20
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError),
    # A damaged zip file can claim a password, an unknown method, or a place before its start.
    *(RuntimeError, ValueError, OSError),
)


def unpack(packed: Path, wanted: Mapping[str | None, PinnedFile], folder: Path) -> None:
    """Write the `wanted` members into `folder`. The member None is the file's whole content."""
    missing = dict(wanted)
    try:
        for member, stream in _members(packed):
            if member in missing:
                _copy_verified(stream, missing.pop(member), folder)
    except _DAMAGE as error:
        if isinstance(error, OSError) and (error.filename or is_disk_fault(error)):
            raise  # About the file that is written.
        raise SourceError(f"it is damaged or cut short ({error})") from error
    if missing:
        raise SourceError(f"it lacks {next(iter(missing))}")


def _members(packed: Path) -> Iterator[tuple[str | None, IO[bytes]]]:
    try:
        raw = packed.open("rb")
    except OSError as error:
        raise SourceError(str(error.strerror)) from error
    with raw:
        if packed.suffix in (".zip", ".whl"):
            with zipfile.ZipFile(raw) as zipped:
                for name in zipped.namelist():
                    with zipped.open(name) as stream:
                        yield name, stream
        elif packed.name.endswith(".tar.xz"):
            with tarfile.open(fileobj=raw, mode="r:xz") as tar:
                for entry in tar:
                    if entry.isfile() and (content := tar.extractfile(entry)):
                        yield entry.name, content
        elif packed.suffix == ".xz":
            with lzma.open(raw) as decompressed:
                yield None, decompressed
        else:
            yield None, raw


def _copy_verified(stream: IO[bytes], file: PinnedFile, folder: Path) -> None:
    target = folder / file.name
    target.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    with target.open("wb") as output:
        while block := stream.read(_BLOCK_BYTES):
            digest.update(block)
            output.write(block)
    if digest.hexdigest() != file.sha256:
        raise SourceError(
            f"the SHA-256 of {file.name} is {digest.hexdigest()[:12]}..., not {file.sha256[:12]}..."
        )
