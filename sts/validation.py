"""Checks settings. Each check returns the value, or raises a `ConfigError` that names it."""

import math
from collections.abc import Collection, Sequence
from numbers import Integral, Real
from typing import Any, TypeGuard, TypeVar

from sts.errors import ConfigError

Value = TypeVar("Value")


def invalid(name: str, value: object, wanted: str) -> ConfigError:
    """Return the error for a setting whose value is not what `wanted` describes."""
    return ConfigError(f"{name} must be {wanted}, not {value!r}.")


def check_number(
    name: str, value: object, low: float = 0, high: float = math.inf, *, above: bool = False
) -> float:
    """Check for a finite number from `low` (or `above` it) to `high`."""
    if _is_number(value):
        number = float(value)
        if math.isfinite(number) and low <= number <= high and not (above and number == low):
            return number
    raise invalid(name, value, f"a number {_bounds(low, high, above)}")


def check_integer(name: str, value: object, low: int = 1, high: float = math.inf) -> int:
    """Check for a whole number from `low` to `high`."""
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    raise invalid(name, value, f"a whole number {_bounds(low, high)}")


def check_limit(name: str, value: object) -> int | None:
    """Check for a whole number from 1, or None for no limit."""
    return None if value is None else check_integer(f"{name}, unless null,", value)


def check_flag(name: str, value: object) -> bool:
    """Check for true or false."""
    if _is_number(value) or value not in (True, False):
        raise invalid(name, value, "true or false")
    return bool(value)


def check_text(name: str, value: object) -> str:
    """Check for a text that is not empty."""
    if not isinstance(value, str) or not value:
        raise invalid(name, value, "a text")
    return value


def check_choice(name: str, value: Value, choices: Collection[object]) -> Value:
    """Check for one of `choices`."""
    if value not in list(choices):  # As a list, since the value need not be hashable.
        raise invalid(name, value, f"one of {', '.join(map(str, choices))}")
    return value


def check_list(name: str, values: object) -> Sequence[Any]:
    """Check for a list with something in it, and nothing twice."""
    if isinstance(values, str) or not isinstance(values, Sequence) or not values:
        raise invalid(name, values, "a list of one value or more")
    if len(set(map(repr, values))) < len(values):
        raise invalid(name, values, "a list with no value twice")
    return values


def _is_number(value: object) -> TypeGuard[Real]:
    return isinstance(value, Real) and not isinstance(value, bool)


def _bounds(low: float, high: float, above: bool = False) -> str:
    if math.isinf(high):
        return f"above {low:g}" if above else f"of at least {low:g}"
    return f"above {low:g} and at most {high:g}" if above else f"from {low:g} to {high:g}"
