"""Each stored folder is headed by a versioned JSON file, which this module reads."""

import json
from pathlib import Path
from typing import Any

from sts.errors import FormatError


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
