"""Gets a resource from the cache, or else the mirror, or else its pinned URLs."""

import logging
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sts.errors import DownloadError, ResourceError, WriteError
from sts.fetch.archives import Wanted, unpack
from sts.fetch.declarations import RESOURCES
from sts.fetch.resource import PinnedFile, Resource, Source, SourceError
from sts.progress import track
from sts.settings import cache_dir, mirror_dir
from sts.storage.cache_folders import cached_folder, is_built
from sts.storage.digests import file_sha256

log = logging.getLogger(__name__)


class ResourceListing(NamedTuple):
    """Describes a resource or data set in `sts list`."""

    name: str
    description: str
    licence: str
    cached: bool


def fetch(name: str) -> Path:
    """Return the verified folder of a lexical resource, or its file if it has only one."""
    resource = _named(name)
    folder = obtain(resource)
    return folder / resource.files[0].name if len(resource.files) == 1 else folder


def checksum(name: str) -> str:
    """Return the pinned identity of a lexical resource, without fetching it."""
    return _named(name).checksum


def list_resources() -> list[ResourceListing]:
    return [
        ResourceListing(resource.name, resource.description, resource.licence, is_cached(resource))
        for resource in RESOURCES.values()
    ]


def obtain(resource: Resource) -> Path:
    """Return the cache folder that holds the verified files of any declared resource."""
    return cached_folder(resource.name, {"files": resource.checksum}, partial(_fill, resource))


def is_cached(resource: Resource) -> bool:
    return is_built(resource.name, {"files": resource.checksum})


def _named(name: str) -> Resource:
    if name not in RESOURCES:
        raise ResourceError(f"There is no resource {name!r}. Choose from: {', '.join(RESOURCES)}.")
    return RESOURCES[name]


def _fill(resource: Resource, folder: Path) -> None:
    # Verified downloads wait here until all have come, so that a failure or a kill loses none.
    downloads = cache_dir() / "downloads" / resource.checksum[:16]
    if mirror_fault := _copy_from_mirror(resource, folder):
        try:
            _download(resource, downloads, folder)
        except SourceError as error:
            paths = ", ".join(dict.fromkeys(file.mirror.location for file in resource.files))
            has_files = any(path.is_file() for path in downloads.rglob("*"))
            kept = " What has arrived is kept for the next try." if has_files else ""
            raise DownloadError(
                f"Cannot get {resource.name} ({resource.description}).{kept}\n"
                f"  Mirror: {mirror_fault}\n"
                f"  Download: {error}\n"
                f"Try again with a connection, or later; or set STS_MIRROR to a folder that holds "
                f"{paths}; or run `sts fetch {resource.name}` on another machine and copy its "
                "cache folder to STS_CACHE."
            ) from error
    shutil.rmtree(downloads, ignore_errors=True)


def _copy_from_mirror(resource: Resource, folder: Path) -> str | None:
    """Fill the folder from the mirror, or return why that cannot be done."""
    mirror = mirror_dir()
    if mirror is None:
        return "STS_MIRROR is not set"
    if resource.megabytes:
        log.info("Unpacking %s from the mirror. This happens once.", _with_size(resource))
    for location, wanted in _by_location((file.mirror, file) for file in resource.files).items():
        try:
            with (mirror / location).open("rb") as packed:
                unpack(packed, location, wanted, folder)
        except WriteError:
            raise
        except (SourceError, OSError) as error:
            fault = f"{mirror / location}: {getattr(error, 'strerror', error)}"
            log.warning("The mirror cannot supply %s: %s.", resource.name, fault)
            return fault
    return None


def _download(resource: Resource, downloads: Path, folder: Path) -> None:
    from sts.fetch.download import download

    log.info(
        "Downloading %s. This happens once. Its terms: %s.", _with_size(resource), resource.licence
    )
    files = {downloads / file.name: file for file in resource.parts or resource.files}
    missing = [f for path, f in files.items() if not path.exists() or file_sha256(path) != f.sha256]
    if kept := len(files) - len(missing):
        log.info("An earlier try left %d of its %d files.", kept, len(files))
    by_url = _by_location((file.upstream, file) for file in missing)
    # Progress counts the parts, or else the bytes of each file.
    urls = track(by_url, f"Downloading {resource.name}", len(by_url)) if resource.parts else by_url
    for url in urls:
        download(url, by_url[url], downloads)

    if resource.assemble:
        (whole,) = resource.files
        resource.assemble(list(files), folder / whole.name)
        whole.verify(folder / whole.name)
    else:
        for path, file in files.items():
            (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(folder / file.name)


def _by_location(files: Iterable[tuple[Source, PinnedFile]]) -> dict[str, Wanted]:
    """Group the files that share an archive, so that it is read once."""
    grouped: dict[str, dict[str | None, PinnedFile]] = {}
    for source, file in files:
        grouped.setdefault(source.location, {})[source.member] = file
    return dict(grouped)


def _with_size(resource: Resource) -> str:
    return f"{resource.name} ({resource.megabytes} MB)" if resource.megabytes else resource.name
