"""Builds the feature groups and the learner that a config names, and checks what they offer."""

import difflib
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from sklearn.base import BaseEstimator, clone

from sts.errors import ConfigError
from sts.estimator import EstimatorLike
from sts.features.cascade import Cascade
from sts.features.feature_set import FeatureSet
from sts.features.group import FeatureGroup, SimilarityGroup
from sts.features.topic import Topic
from sts.kinds import with_dotted_names
from sts.learners.state import can_export

Settings: TypeAlias = Mapping[str, Any]

_STORES_ARGUMENTS = "a constructor that stores each argument unchanged, under the same name"


def build_learner(settings: Settings) -> BaseEstimator:
    """Return the learner that the `learner` node describes."""
    return _build("learner", settings, _learner_lacks)


def build_group(name: str, settings: Settings) -> FeatureGroup:
    """Return the feature group that the node `group.<name>` describes."""
    return _build(f"group.{name}", settings, _group_lacks)


def build_features(choice: Settings, group_settings: Settings) -> FeatureSet:
    """Return the feature set that the `features` node chooses from the `group` node."""
    names = _names(choice["groups"])
    groups: dict[str, FeatureGroup] = {}
    layers: dict[str, str] = {}
    layer_drops: set[str] = set()
    for name in names:
        settings = _settings_of(name, group_settings)
        if "members" not in settings:
            groups[name] = build_group(name, settings)
            continue
        # A member that is also chosen by its own name stands by itself, and whole.
        for member in (each for each in _names(settings["members"]) if each not in names):
            groups[member] = build_group(member, _settings_of(member, group_settings))
            layers.setdefault(member, name)
            layer_drops |= set(_names(settings.get("drop"))) & set(groups[member].columns())
    features = FeatureSet(groups, frozenset(layer_drops), layers, **reading_settings(choice))
    if features.cascade:  # A group that is not chosen needs no cascade, but a typo is an error.
        for name in (features.cascade.group, features.cascade.gate):
            _settings_of(name, group_settings)

    # What belongs to a group that is not chosen is dropped already, so a preset's `drop` can stay
    # while `groups` is overridden. Only a name that nothing has is a mistake.
    drop = _names(choice["drop"])
    absent = set(drop) - {*groups, *layers.values(), *features.columns}
    harmless = absent & _every_name(group_settings) if absent else set()
    return features.without(name for name in drop if name not in harmless)


def reading_settings(choice: Settings) -> dict[str, Any]:
    """Return the settings of a `features` node that say how the groups read a pair."""
    return {
        "respell": bool(choice.get("respell")),
        "passage_length": choice.get("passage_length"),
        "topic": _optional(Topic, "topic", choice),
        "cascade": _optional(Cascade, "cascade", choice),
    }


def _optional(cls: type, key: str, choice: Settings) -> Any:
    """Return an object with the settings under `features.KEY`, or None if that is null."""
    if (settings := choice.get(key)) is None:
        return None
    try:
        return cls(**settings)
    except TypeError as error:
        raise ConfigError(f"features.{key} cannot be {settings!r}: {error}.") from error


def as_list(value: object) -> list[Any]:
    """Return a setting as a list, since one item need not be typed in brackets."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _names(value: object) -> list[str]:
    return list(map(str, as_list(value)))


def _settings_of(name: str, group_settings: Settings) -> Settings:
    if name not in group_settings:
        close = difflib.get_close_matches(name, group_settings, n=1)
        advice = f"Did you mean {close[0]}?" if close else "`sts list groups` shows them."
        raise ConfigError(
            f"There is no feature group {name}. {advice} "
            f"One of your own is DIR/group/{name}.yaml, with --config-dir DIR."
        )
    return group_settings[name]


def _every_name(group_settings: Settings) -> set[str]:
    groups = [build_group(*each) for each in group_settings.items() if "members" not in each[1]]
    return {*group_settings, *(column for group in groups for column in group.columns())}


def _build(key: str, settings: Settings, lacks: Callable[[Any], str | None]) -> Any:
    """Call the node's `_target_` with its other values, and check the result before any work."""
    if not isinstance(settings, Mapping) or "_target_" not in settings:
        raise ConfigError(f"{key} must name its class as `_target_: module.Class`.")
    target = settings["_target_"]
    try:
        built = instantiate(with_dotted_names(settings), _convert_="all")
    except InstantiationException as error:
        raise ConfigError(f"Cannot build {key} from {target}: {_root_cause(error)}") from error
    if lacking := lacks(built):
        raise ConfigError(f"Cannot use {key}: {target} needs {lacking}.")
    return built


def _root_cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    if not isinstance(error, ModuleNotFoundError):
        return f"{type(error).__name__}: {error}"
    module, _, name = (error.name or "").rpartition(".")
    if module:  # Hydra takes a name that a module lacks for a module within it.
        return f"{module} has no {name}."
    return (
        f"there is no module {name}. `_target_` is `module.Class`, and the module must be "
        "installed or in a folder on PYTHONPATH."
    )


def _group_lacks(group: Any) -> str | None:
    if not isinstance(group, FeatureGroup):
        return "to be a subclass of sts.features.SimilarityGroup or FeatureGroup"
    if not _defines(group, "columns"):
        return "a method columns(self)"
    if isinstance(group, SimilarityGroup):
        if not any(_defines(group, name) for name in ("similarity", "similarities", "compute")):
            return "a method similarity(self, first, second)"
    elif not _defines(group, "compute"):
        return "a method compute(self, pairs)"
    try:
        group.get_params()
    except (AttributeError, RuntimeError):
        return _STORES_ARGUMENTS
    columns: Any = group.columns()
    if isinstance(columns, str) or not columns or not all(isinstance(c, str) for c in columns):
        return f"columns() to return a list of names, not {columns!r}"
    return None


def _learner_lacks(learner: Any) -> str | None:
    if not isinstance(learner, EstimatorLike):
        return "to be a subclass of sklearn.base.BaseEstimator"
    methods = ["fit(self, X, y)", "predict(self, X)"]
    if can_export(learner):
        methods += ["fitted_state(self)", "load_fitted_state(self, state)"]
    for method in methods:
        if not hasattr(type(learner), method.partition("(")[0]):
            return f"a method {method}"
    try:
        clone(learner)
    except (AttributeError, RuntimeError):
        return _STORES_ARGUMENTS
    return None


def _defines(group: FeatureGroup, name: str) -> bool:
    method = getattr(type(group), name, None)
    inherited = (getattr(base, name, None) for base in (FeatureGroup, SimilarityGroup))
    return callable(method) and method not in inherited
