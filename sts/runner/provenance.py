"""Finds out which code and libraries made a run."""

import json
import platform
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from sts.features.identity import code_digest
from sts.runner.spec import RunSpec
from sts.storage.digests import file_sha256, json_sha256
from sts.version import __version__


@dataclass(frozen=True)
class Environment:
    """Describes what decides a run's predictions besides its settings, data and resources.

    Attributes:
        source: A checksum of the source of sts, which a version does not pin.
        user_code: A digest of the user's own code, by the key of each group or learner with any.
        libraries: The version of Python and of each installed package.
        platform: The operating system and the kind of processor.
    """

    source: str
    user_code: Mapping[str, str]
    libraries: Mapping[str, str]
    platform: str


def environment_of(spec: RunSpec) -> Environment:
    """Return the environment in which a spec runs here and now."""
    parts = {f"group.{name}": group for name, group in spec.features.groups.items()}
    digests = {key: code_digest(part) for key, part in (parts | {"learner": spec.learner}).items()}
    return Environment(
        source=_source_checksum(),
        user_code={key: digest for key, digest in digests.items() if digest},
        libraries=_library_versions(),
        platform=f"{platform.system()} {platform.machine()}",
    )


@cache
def code_version() -> str:
    """Return the release, with the commit if sts comes from a checkout or a git URL."""
    commit = _checkout_commit() or _installed_commit()
    return f"{__version__}+{commit}" if commit else __version__


@cache
def _source_checksum() -> str:
    files = Path(__file__).parents[1].rglob("*.py")
    return json_sha256(sorted(map(file_sha256, files)))


@cache
def _library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in (each.metadata.json for each in metadata.distributions()):
        if "name" in package:  # Of two copies, the first on the path is the one that is imported.
            versions.setdefault(str(package["name"]).lower(), str(package.get("version")))
    return {name: versions[name] for name in sorted(versions) if name != "sts"}


def _checkout_commit() -> str | None:
    root = Path(__file__).resolve().parents[2]
    if not (root / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty=.dirty"]
    try:
        described = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return described.stdout.strip()


def _installed_commit() -> str | None:
    try:
        origin = metadata.distribution("sts").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return None
    return json.loads(origin or "{}").get("vcs_info", {}).get("commit_id")
