"""Gets a resource from the cache, or else the mirror, or else its pinned URLs."""

import logging
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sts.errors import DownloadError, ResourceError
from sts.fetch.archives import unpack
from sts.fetch.declarations import RESOURCES
from sts.fetch.resource import PinnedFile, Resource, Source, SourceError
from sts.settings import mirror_dir
from sts.storage.cache_folders import cached_folder, is_built

log = logging.getLogger(__name__)


class Listing(NamedTuple):
    name: str
    description: str
    licence: str
    cached: bool


def fetch(name: str) -> Path:
    """The verified, unpacked folder of a lexical resource, or its file if it has only one."""
    resource = _named(name)
    folder = obtain(resource)
    return folder / resource.files[0].name if len(resource.files) == 1 else folder


def checksum(name: str) -> str:
    """The pinned identity of a lexical resource. Nothing is fetched."""
    return _named(name).checksum


def list_resources() -> list[Listing]:
    return [
        Listing(resource.name, resource.description, resource.licence, is_cached(resource))
        for resource in RESOURCES.values()
    ]


def obtain(resource: Resource) -> Path:
    """The cache folder that holds the verified files of any declared resource."""
    return cached_folder(resource.name, {"files": resource.checksum}, partial(_fill, resource))


def is_cached(resource: Resource) -> bool:
    return is_built(resource.name, {"files": resource.checksum})


def _named(name: str) -> Resource:
    if name not in RESOURCES:
        raise ResourceError(f"There is no resource {name!r}. Choose from: {', '.join(RESOURCES)}.")
    return RESOURCES[name]


def _fill(resource: Resource, folder: Path) -> None:
    try:
        _copy_from_mirror(resource, folder)
    except SourceError as mirror_fault:
        if mirror_dir():
            log.warning("The mirror cannot supply %s: %s.", resource.name, mirror_fault)
        try:
            _download(resource, folder)
        except SourceError as download_fault:
            paths = ", ".join(dict.fromkeys(file.mirror.location for file in resource.files))
            raise DownloadError(
                f"Cannot get {resource.name} ({resource.description}).\n"
                f"  Mirror: {mirror_fault}\n"
                f"  Download: {download_fault}\n"
                f"Try again with a connection; or set STS_MIRROR to a folder that holds {paths}; "
                f"or run `sts fetch {resource.name}` on another machine and copy its cache folder "
                "to STS_CACHE."
            ) from download_fault


def _copy_from_mirror(resource: Resource, folder: Path) -> None:
    mirror = mirror_dir()
    if mirror is None:
        raise SourceError("STS_MIRROR is not set")
    for location, wanted in _by_location((file.mirror, file) for file in resource.files).items():
        try:
            unpack(mirror / location, wanted, folder)
        except SourceError as error:
            raise SourceError(f"{mirror / location}: {error}") from error


def _download(resource: Resource, folder: Path) -> None:
    from sts.fetch.download import download

    log.info("Downloading %s. Its terms: %s.", resource.name, resource.licence)
    if resource.assemble:
        resource.assemble(folder)
        return
    for url, wanted in _by_location((file.upstream, file) for file in resource.files).items():
        download(url, wanted, folder)


def _by_location(
    files: Iterable[tuple[Source, PinnedFile]],
) -> dict[str, dict[str | None, PinnedFile]]:
    """Files that share an archive are taken from it in one pass."""
    grouped: dict[str, dict[str | None, PinnedFile]] = {}
    for source, file in files:
        grouped.setdefault(source.location, {})[source.member] = file
    return grouped
