"""Finds out which code made a run."""

import json
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path

from sts.version import __version__


@cache
def code_version() -> str:
    """Return the release, with the commit if sts comes from a checkout or a git URL."""
    commit = _checkout_commit() or _installed_commit()
    return f"{__version__}+{commit}" if commit else __version__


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
