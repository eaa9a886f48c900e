"""Reads from the environment the settings that belong to the machine, not to an experiment."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from sts.errors import ConfigError


def cache_dir() -> Path:
    """Return the folder for downloads, indexes and features. All of it can be rebuilt."""
    configured = os.environ.get("STS_CACHE")
    return Path(configured).expanduser().absolute() if configured else user_cache_path("sts")


def mirror_dir() -> Path | None:
    """Return the offline copy of data and resources, if there is one."""
    configured = os.environ.get("STS_MIRROR")
    if not configured:
        return None
    mirror = Path(configured).expanduser().absolute()
    if not mirror.is_dir():
        raise ConfigError(f"STS_MIRROR is {configured}, which is not a folder.")
    return mirror


def plugin_modules() -> list[str]:
    """Return the user's own modules, whose feature groups and learners a saved model may use."""
    return os.environ.get("STS_PLUGINS", "").replace(",", " ").split()
