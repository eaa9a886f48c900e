"""From `features.groups`, `features.drop` and the groups' settings to a feature set."""

import difflib
from collections.abc import Mapping
from typing import Any

from sts.config.values import as_names, build_object
from sts.errors import ConfigError
from sts.features.feature_set import FeatureSet
from sts.features.group import FeatureGroup

Settings = Mapping[str, Any]


def build_features(choice: Settings, group_settings: Settings) -> FeatureSet:
    """`choice` is the `features` node, and `group_settings` the `group` node."""
    names = as_names(choice["groups"])
    groups: dict[str, FeatureGroup] = {}
    layers: dict[str, str] = {}
    layer_drops: set[str] = set()
    for name in names:
        settings = _settings_of(name, group_settings)
        if "members" not in settings:
            groups[name] = build_group(name, settings)
            continue
        # A member that is also chosen by its own name stands by itself, and whole.
        for member in (each for each in as_names(settings["members"]) if each not in names):
            groups[member] = build_group(member, _settings_of(member, group_settings))
            layers.setdefault(member, name)
            layer_drops |= set(as_names(settings.get("drop"))) & set(groups[member].columns())
    features = FeatureSet(groups, frozenset(layer_drops), layers)

    # What belongs to a group that is not chosen is dropped already, so a preset's `drop` can stay
    # while `groups` is overridden. Only a name that nothing has is a mistake.
    drop = as_names(choice["drop"])
    absent = set(drop) - {*groups, *layers.values(), *features.columns}
    harmless = absent & _every_name(group_settings) if absent else set()
    return features.without(name for name in drop if name not in harmless)


def build_group(name: str, settings: Settings) -> FeatureGroup:
    return build_object(settings, f"group.{name}")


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
    classes = {name: each for name, each in group_settings.items() if "members" not in each}
    columns = (column for name in classes for column in build_group(name, classes[name]).columns())
    return {*group_settings, *columns}
