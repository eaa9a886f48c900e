"""Each stored folder is headed by a versioned JSON file, which may hold its own checksum."""

import json
from pathlib import Path
from typing import Any

from sts.errors import FormatError
from sts.storage.atomic import as_json
from sts.storage.digests import json_sha256


def read_manifest(path: Path, kind: str, newest_version: int) -> dict[str, Any]:
    """Return the content of `path`, if it describes a `kind` in a format known here."""
    if not path.is_file():
        raise FormatError(f"{path.parent} is not a {kind} folder: it has no {path.name}.")
    try:
        manifest = json.loads(path.read_bytes())
        version = int(manifest["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise FormatError(f"{path} is damaged: {error!r}.") from error
    if version > newest_version:
        raise FormatError(
            f"{path.parent} is a {kind} in format {version}, and this release of sts reads "
            f"formats up to {newest_version}. Upgrade sts."
        )
    return manifest


def read_sealed(path: Path, kind: str, newest_version: int) -> dict[str, Any]:
    """Return what `read_manifest` does, if the content is still as `write_sealed` left it."""
    manifest = read_manifest(path, kind, newest_version)
    if manifest.pop("sha256", None) != json_sha256(manifest):
        raise FormatError(f"{path} is damaged or was edited: its checksum is wrong.")
    return manifest


def write_sealed(path: Path, manifest: dict[str, Any]) -> None:
    """Write a manifest with the checksum of its content."""
    path.write_bytes(as_json(manifest | {"sha256": json_sha256(manifest)}))
