"""Reads from the environment the settings that belong to the machine, not to an experiment."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from platformdirs import user_cache_path

from sts.errors import ConfigError

Number = TypeVar("Number", int, float)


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


def trusted_models() -> list[str]:
    """Return the names and folders of the pretrained models whose own code may run."""
    names = os.environ.get("STS_TRUSTED_MODELS", "").split(",")
    return [name.strip() for name in names if name.strip()]


class EndpointLimits(NamedTuple):
    """Holds how many requests go to an endpoint at once, and each one's seconds and retries."""

    concurrency: int
    timeout: float
    retries: int


def endpoint_limits() -> EndpointLimits:
    """Return the limits on requests to an endpoint."""
    return EndpointLimits(
        _number("STS_ENDPOINT_CONCURRENCY", 4, least=1),
        _number("STS_ENDPOINT_TIMEOUT", 120.0, least=0.1),
        _number("STS_ENDPOINT_RETRIES", 4, least=0),
    )


def _number(variable: str, default: Number, least: Number) -> Number:
    configured = os.environ.get(variable) or default
    with suppress(ValueError):
        if least <= (number := type(default)(configured)) < math.inf:
            return number
    kind = "a whole number" if isinstance(default, int) else "a number"
    raise ConfigError(f"{variable} must be {kind} of at least {least}, not {configured!r}.")
