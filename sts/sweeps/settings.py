"""What a sweep is asked to do: the `sweep` node of the config."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from sts.errors import ConfigError
from sts.validation import (
    check_integer,
    check_limit,
)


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
        check_integer("sweep.trials", self.trials)
        check_limit("sweep.max_pairs", self.max_pairs)
        check_limit("sweep.parallel", self.parallel)
        if not isinstance(self.space, Mapping):
            raise ConfigError("sweep.space must give a range or a list for each setting to tune.")
