"""What a sweep is asked to do: the `sweep` node of the config."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from sts.support.errors import ConfigError


@dataclass(frozen=True, kw_only=True)
class SweepSettings:
    """conf/sweep/base.yaml explains each."""

    space: Mapping[str, Any] = field(default_factory=dict)
    trials: int = 50
    max_pairs: int | None = None
    parallel: int | None = None
    storage: str | None = None
    study: str | None = None

    @classmethod
    def from_config(cls, node: object) -> Self:
        known = [each.name for each in fields(cls)]
        if not isinstance(node, Mapping):
            raise ConfigError(f"sweep is {node!r}; choose one with sweep=NAME.")
        if unknown := [key for key in node if key not in known]:
            raise ConfigError(f"There is no key sweep.{unknown[0]}; there are {', '.join(known)}.")
        return cls(**node)

    def __post_init__(self) -> None:
        for key in ("trials", "max_pairs", "parallel"):
            value = getattr(self, key)
            if (value is not None or key == "trials") and (type(value) is not int or value < 1):
                raise ConfigError(f"sweep.{key} is {value!r}; it must be a whole number from 1.")
        if not isinstance(self.space, Mapping):
            raise ConfigError("sweep.space must give a range or a list for each setting to tune.")
