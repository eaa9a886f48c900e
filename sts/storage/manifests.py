"""Reads and writes the versioned JSON file that describes a stored model, index or run."""

import json
from pathlib import Path
from typing import Any

from sts.errors import FormatError
from sts.storage.atomic import as_json, read_stored
from sts.storage.digests import json_sha256


def read_manifest(path: Path, kind: str, newest_version: int) -> dict[str, Any]:
    """Return the content of `path`, if it describes a `kind` in a format known here."""
    if (content := read_stored(path)) is None:
        raise FormatError(f"{path.parent} is not a {kind} folder: it has no {path.name}.")
    try:
        manifest = json.loads(content)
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
    """Read a manifest that `write_sealed` wrote, and verify its checksum."""
    manifest = read_manifest(path, kind, newest_version)
    if manifest.pop("sha256", None) != json_sha256(manifest):
        raise FormatError(f"{path} is damaged or was edited: its checksum is wrong.")
    return manifest


def write_sealed(path: Path, manifest: dict[str, Any]) -> None:
    """Write a manifest with the checksum of its content."""
    path.write_bytes(as_json(manifest | {"sha256": json_sha256(manifest)}))
