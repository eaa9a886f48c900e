"""From values in a config to the objects and lists that they stand for."""

from collections.abc import Mapping
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from sts.support.errors import ConfigError


def build_object(settings: Mapping[str, Any], key: str) -> Any:
    """The `_target_` of the node at `key`, called with the node's other values."""
    try:
        return instantiate(settings, _convert_="all")
    except InstantiationException as error:
        raise ConfigError(f"Cannot build {key}: {error.__cause__ or error}") from error


def as_list(value: object) -> list[str]:
    """One name need not be typed in brackets."""
    values = value if isinstance(value, list) else [] if value is None else [value]
    return [str(each) for each in values]
