"""Fitted learners as plain data. A state names its learner by kind, never by import path."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from sklearn.frozen import FrozenEstimator

import sts.learners
from sts.support.arrays import State
from sts.support.errors import ConfigError, FormatError

Class = TypeVar("Class", bound=type)

_FORMAT = 1
_BUILT_IN = {
    "pass_through": "PassThroughRegressor",
    "svr": "SupportVectorRegressor",
    "feature_selection": "FeatureSelectionRegressor",
    "two_phase": "TwoPhaseRegressor",
    "linear": "LinearRegressor",
    "boosted": "BoostedRegressor",
    "ensemble": "EnsembleRegressor",
    "adapted": "AdaptedRegressor",
}
_registered: dict[str, type] = {}


def storable(kind: str) -> Callable[[Class], Class]:
    """Class decorator for an estimator with `fitted_state()` and `load_fitted_state(state)`."""
    if not isinstance(kind, str):
        raise ConfigError('@storable needs a name for the learner, as in @storable("mine").')
    if kind in _BUILT_IN:
        raise ConfigError(f"The learner kind {kind!r} is built in; choose another name.")

    def register(cls: Class) -> Class:
        _registered[kind] = cls
        return cls

    return register


def can_export(learner: object) -> bool:
    return _kind_of(learner) is not None


def export_learner(fitted: Any) -> State:
    """Nested dicts and lists of JSON values and numeric arrays, for `restore_learner`."""
    return {"format": _FORMAT, **_describe(fitted), "fitted": fitted.fitted_state()}


def restore_learner(state: State) -> Any:
    try:
        if state["format"] != _FORMAT:
            raise FormatError(
                f"The stored learner has format {state['format']!r}, and this release reads "
                f"{_FORMAT}. Upgrade sts."
            )
        learner = _construct(state)
        learner.load_fitted_state(state["fitted"])
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise FormatError(f"The stored learner is damaged: {error!r}.") from error
    return learner


def _kind_of(learner: object) -> str | None:
    """By exact class: a subclass may predict in a way that its parent's state does not hold."""
    cls = type(learner)
    for kind, name in _BUILT_IN.items():
        if cls.__name__ == name and cls is getattr(sts.learners, name):
            return kind
    return next((kind for kind, known in _registered.items() if cls is known), None)


def _class_of(kind: str) -> type:
    if kind in _BUILT_IN:
        return getattr(sts.learners, _BUILT_IN[kind])
    if kind in _registered:
        return _registered[kind]
    raise FormatError(
        f"The stored learner is of the unknown kind {kind!r}. Upgrade sts, or name the module "
        "that defines it in STS_PLUGINS."
    )


def _describe(learner: Any) -> State:
    if isinstance(learner, FrozenEstimator):
        return {"frozen": export_learner(learner.estimator)}
    kind = _kind_of(learner)
    if kind is None:
        raise ConfigError(
            f"{type(learner).__name__} cannot be saved. Give it fitted_state() and "
            "load_fitted_state(), and decorate it with sts.learners.state.storable."
        )
    arguments = learner.get_params(deep=False)
    parts = {name: _describe(part) for name, part in arguments.items() if hasattr(part, "fit")}
    plain = {name: _plain(value) for name, value in arguments.items() if name not in parts}
    return {"kind": kind, "arguments": plain, "parts": parts}


def _construct(description: State) -> Any:
    if "frozen" in description:
        return FrozenEstimator(restore_learner(description["frozen"]))
    parts = {name: _construct(part) for name, part in description["parts"].items()}
    return _class_of(description["kind"])(**description["arguments"], **parts)


def _plain(value: Any) -> Any:
    """An argument as a JSON value, whether it came from numpy or from a config."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, np.random.RandomState):
        return None
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(item) for item in value]
    return value
