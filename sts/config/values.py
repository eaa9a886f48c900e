"""From values in a config to the objects and lists that they stand for."""

from collections.abc import Mapping
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from sts.config.contracts import group_lacks, learner_lacks
from sts.errors import ConfigError
from sts.kinds import with_dotted_names

_CONTRACTS = {"group": group_lacks, "learner": learner_lacks}


def build_object(settings: Mapping[str, Any], key: str) -> Any:
    """The `_target_` at `learner` or `group.<name>`, called with the node's other values."""
    if not isinstance(settings, Mapping) or "_target_" not in settings:
        raise ConfigError(f"{key} must name its class as `_target_: module.Class`.")
    target = settings["_target_"]
    try:
        built = instantiate(with_dotted_names(settings), _convert_="all")
    except InstantiationException as error:
        raise ConfigError(f"Cannot build {key} from {target}: {_reason(error)}") from error
    if lacking := _CONTRACTS[key.partition(".")[0]](built):
        raise ConfigError(f"Cannot use {key}: {target} needs {lacking}.")
    return built


def as_list(value: object) -> list[Any]:
    """One item need not be typed in brackets."""
    return value if isinstance(value, list) else [] if value is None else [value]


def as_names(value: object) -> list[str]:
    return list(map(str, as_list(value)))


def _reason(error: BaseException) -> str:
    """The first cause: Hydra wraps it in advice of its own."""
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, ModuleNotFoundError):
        module, _, name = (error.name or "").rpartition(".")
        if module:  # Hydra takes a name that a module lacks for a module within it.
            return f"{module} has no {name}."
        return (
            f"there is no module {name}. `_target_` is `module.Class`, and the module must be "
            "installed or in a folder on PYTHONPATH."
        )
    return f"{type(error).__name__}: {error}"
