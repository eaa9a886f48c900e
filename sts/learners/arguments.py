"""Checks of a learner's arguments, whose messages name the config key."""

import math
from collections.abc import Sequence
from numbers import Integral, Real

from sts.support.errors import ConfigError


def number(name: str, value: object, *, positive: bool = False, most: float = math.inf) -> float:
    """`value` as a finite float from 0 (or above 0, if `positive`) to `most`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        found = float(value)
        if math.isfinite(found) and 0 <= found <= most and (found > 0 or not positive):
            return found
    bounds = "above 0" if positive else "of at least 0"
    if math.isfinite(most):
        bounds += f" and at most {most:g}"
    raise ConfigError(f"learner.{name} must be a number {bounds}, not {value!r}.")


def count(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least:
        return int(value)
    raise ConfigError(f"learner.{name} must be a whole number of at least {least}, not {value!r}.")


def choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        listed = " or ".join(str(option) for option in choices)
        raise ConfigError(f"learner.{name} must be {listed}, not {value!r}.")
