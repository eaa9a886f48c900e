"""This module turns fitted learners into plain data and back. The data names a learner by kind."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from sts.arrays import State
from sts.errors import ConfigError, FormatError
from sts.estimator import EstimatorLike
from sts.kinds import find_class, kind_of, register

Class = TypeVar("Class", bound=type)

_FORMAT = 1


def storable(kind: str) -> Callable[[Class], Class]:
    """Return a class decorator that lets your own learner be saved in a model, without pickle.

    The class needs `fitted_state()`, which returns what `fit` learned as nested JSON values and
    arrays, and `load_fitted_state(state)`, which takes that back.

    Args:
        kind: The name under which the learner is stored. It must not be a built-in one.
    """
    if not isinstance(kind, str):
        raise ConfigError('@storable needs a name for the learner, as in @storable("mine").')

    def decorate(cls: Class) -> Class:
        register(kind, cls)
        return cls

    return decorate


def can_export(learner: object) -> bool:
    """Return whether this learner can be saved."""
    return kind_of(type(learner)) is not None


def export_learner(fitted: Any) -> State:
    """Return a fitted learner as nested JSON values and numeric arrays."""
    return {"format": _FORMAT, **_describe(fitted), "fitted": fitted.fitted_state()}


def restore_learner(state: State) -> Any:
    """Rebuild the learner that `export_learner` described, or raise a `FormatError`."""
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


def _describe(learner: Any) -> State:
    kind = kind_of(type(learner))
    if kind is None:
        from sklearn.frozen import FrozenEstimator

        if isinstance(learner, FrozenEstimator):
            return {"frozen": export_learner(learner.estimator)}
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
        from sklearn.frozen import FrozenEstimator

        return FrozenEstimator(restore_learner(description["frozen"]))
    parts = {name: _construct(part) for name, part in description["parts"].items()}
    cls: Any = find_class(description["kind"], EstimatorLike, "The stored model")
    return cls(**description["arguments"], **parts)


def _plain(value: Any) -> Any:
    """Return an argument as a JSON value, whether it came from numpy or from a config."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, np.random.RandomState):
        return None
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(item) for item in value]
    return value
