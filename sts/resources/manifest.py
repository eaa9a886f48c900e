"""The list of a cache folder's files, by which damage to them is noticed."""

import errno
import json
from contextlib import suppress
from pathlib import Path

from sts.support.digests import file_sha256
from sts.support.files import write_json

# A larger file is hashed again only if its time of change has moved.
ALWAYS_HASHED_BYTES = 1 << 18
_MANIFEST = ".manifest.json"
_FORMAT = 1


def write_manifest(folder: Path) -> None:
    files = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            if path.suffix == ".npy":
                _check_whole(path)
            status = path.stat()
            name = path.relative_to(folder).as_posix()
            files[name] = [status.st_size, status.st_mtime_ns, file_sha256(path)]
    write_json(folder / _MANIFEST, {"format": _FORMAT, "files": files})


def is_intact(folder: Path, hash_all: bool = False) -> bool:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != _FORMAT:
            return False
        files, touched = manifest["files"], False
        for name, (size, changed, sha256) in list(files.items()):
            status = (folder / name).stat()
            moved = status.st_mtime_ns != changed
            if status.st_size != size:
                return False
            hashed = hash_all or moved or size <= ALWAYS_HASHED_BYTES
            if hashed and file_sha256(folder / name) != sha256:
                return False
            files[name] = [size, status.st_mtime_ns, sha256]
            touched |= moved
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
    if touched:
        # A cache that was copied is hashed once. One that is also read-only still works.
        with suppress(OSError):
            write_json(folder / _MANIFEST, manifest)
    return True


def discard(folder: Path) -> None:
    """Have the folder built again when it is next needed. Those who use it now can go on."""
    (folder / _MANIFEST).unlink(missing_ok=True)


def _check_whole(array_file: Path) -> None:
    """`numpy.save` reports no error if the disk refuses only its last few kilobytes."""
    import numpy as np

    try:
        np.load(array_file, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise OSError(errno.ENOSPC, "cut short") from error
