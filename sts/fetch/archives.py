"""Takes declared files out of a plain file or an archive, and verifies them.

Only the declaration says where a file is written. Names and links in an archive are never used as
paths, so no archive can write outside its folder.
"""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, TypeAlias

from sts.errors import WriteError
from sts.fetch.resource import PinnedFile, SourceError
from sts.storage.atomic import atomic_file

# The files to take from one source, by member. The member None is the source's whole content.
Wanted: TypeAlias = Mapping[str | None, PinnedFile]

_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError),
    # A damaged zip file can claim a password, an unknown method, or a place before its start.
    *(RuntimeError, ValueError, OSError),
)


def unpack(packed: IO[bytes], name: str, wanted: Wanted, folder: Path) -> None:
    """Write the wanted files into `folder`, each once it is verified. `name` tells the format."""
    missing = dict(wanted)
    is_kept_whole = name.endswith(".zip") and None in wanted
    try:
        for member, content in [(None, packed)] if is_kept_whole else _members(packed, name):
            if file := missing.pop(member, None):
                with atomic_file(folder / file.name) as staging:
                    with staging.open("wb") as output:
                        shutil.copyfileobj(content, output)
                    file.verify(staging)
    except WriteError:
        raise
    except _DAMAGE as error:
        raise SourceError(f"it is damaged or cut short ({error})") from error
    if missing:
        raise SourceError(f"it lacks {next(iter(missing))}")


def _members(packed: IO[bytes], name: str) -> Iterator[tuple[str | None, IO[bytes]]]:
    if name.endswith((".zip", ".whl")):
        with zipfile.ZipFile(packed) as archive:
            yield from ((member, archive.open(member)) for member in archive.namelist())
    elif name.endswith(".tar.xz"):
        with tarfile.open(fileobj=packed, mode="r:xz") as tar:
            for entry in tar:
                if entry.isfile() and (content := tar.extractfile(entry)):
                    yield entry.name, content
    elif name.endswith(".xz"):
        with lzma.open(packed) as decompressed:
            yield None, decompressed
    else:
        yield None, packed
