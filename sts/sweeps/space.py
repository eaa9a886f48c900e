"""Matches a search space to the settings that a learner has."""

import math
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from sklearn.base import BaseEstimator, clone

from sts.errors import ConfigError
from sts.runner import RunSpec

# By a setting's key under `learner`, such as `C` or `svr.C`.
Values: TypeAlias = dict[str, Any]

_SET_BY_THE_RUN = ("n_jobs", "random_state")
_SCALARS = (bool, int, float, str, type(None))


@dataclass(frozen=True)
class Space:
    """Holds the settings to tune, the fixed ones, and the nearest point to the learner's own."""

    distributions: dict[str, BaseDistribution]
    fixed: Values
    start: Values

    @classmethod
    def parse(cls, entries: Mapping[str, Any], learner: BaseEstimator) -> Self:
        own = learner_settings(learner)
        distributions, fixed = {}, {}
        for name, entry in entries.items():
            if entry is None:
                continue
            key = _key_for(str(name), own, learner)
            if isinstance(entry, _SCALARS):
                fixed[key] = entry
            else:
                distributions[key] = _distribution(name, entry)
        if not distributions:
            raise ConfigError("sweep.space has no range or list, so there is nothing to tune.")
        start = {}
        for key, distribution in distributions.items():
            if isinstance(distribution, CategoricalDistribution):
                if own[key] in distribution.choices:
                    start[key] = own[key]
            elif isinstance(own[key], int | float):
                nearest = min(max(own[key], distribution.low), distribution.high)
                start[key] = type(distribution.low)(nearest)
        return cls(dict(distributions), fixed, start)


def learner_settings(learner: BaseEstimator) -> Values:
    """Return the learner's settings, with those of a nested learner under dotted keys."""
    return {
        name.replace("__", "."): value
        for name, value in learner.get_params().items()
        if name.rpartition("__")[2] not in _SET_BY_THE_RUN
    }


def with_values(spec: RunSpec, values: Values) -> RunSpec:
    """Return the spec with these settings in its learner, and in the config that records them."""
    config = deepcopy(dict(spec.config))
    for key, value in values.items():
        *parents, last = ["learner", *key.split(".")]
        node = config
        for parent in parents:
            node = node.setdefault(parent, {})
        node[last] = value
    parameters = {key.replace(".", "__"): value for key, value in values.items()}
    return replace(spec, learner=clone(spec.learner).set_params(**parameters), config=config)


def describe(values: Values) -> str:
    """Return a short text such as `C=3.21 gamma=0.0457`."""
    return " ".join(
        f"{key}={value:.3g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in values.items()
    )


def _key_for(name: str, own: Values, learner: BaseEstimator) -> str:
    """Find a setting. `C` also finds `svr.C`, so one space serves every learner with an SVR."""
    matches = [name] if name in own else [key for key in own if key.endswith(f".{name}")]
    if len(matches) > 1:
        raise ConfigError(f"sweep.space.{name} could mean {' or '.join(matches)}. Name one.")
    if not matches:
        raise ConfigError(
            f"sweep.space.{name} is no setting of {type(learner).__name__}, which has "
            f"{', '.join(own) or 'none'}. Choose another learner or another sweep."
        )
    return matches[0]


def _distribution(
    name: str, entry: Any
) -> CategoricalDistribution | FloatDistribution | IntDistribution:
    try:
        if isinstance(entry, Mapping):
            return _range(entry)
        if not all(isinstance(choice, _SCALARS) for choice in entry):
            raise ValueError("a list may hold only numbers, words, true, false and null")
        return CategoricalDistribution(list(entry))
    except (TypeError, ValueError) as error:
        raise ConfigError(f"sweep.space.{name} is {entry}: {str(error).rstrip('.')}.") from error


def _range(entry: Mapping[str, Any]) -> FloatDistribution | IntDistribution:
    if not {"low", "high"} <= set(entry) <= {"low", "high", "log", "integer"}:
        raise ValueError("a range has `low` and `high`, and may have `log` and `integer`")
    low, high, log = entry["low"], entry["high"], bool(entry.get("log"))
    if not all(isinstance(end, int | float) and math.isfinite(end) for end in (low, high)):
        raise ValueError("`low` and `high` must be finite numbers")
    if entry.get("integer"):
        return IntDistribution(math.ceil(low), math.floor(high), log=log)
    return FloatDistribution(low, high, log=log)
