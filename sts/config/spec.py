"""Builds the objects that a config names."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

from sts.data.layout import Layout
from sts.data.loading import load_sets
from sts.evaluation.published import PUBLISHED
from sts.features.feature_set import FeatureSet
from sts.features.group import FeatureGroup
from sts.runner.spec import RunSpec
from sts.support.errors import ConfigError

CHOICE_GROUPS = ("experiment", "data", "features", "learner", "sweep")
# Overrides that change where or how fast a run goes, and not what it finds.
_NOT_IN_NAMES = ("name", "workers", "cache", "published", "tracking")
_LONGEST_NAME = 120


def build_spec(config: DictConfig, hydra: DictConfig) -> RunSpec:
    """`hydra` is Hydra's own node, which knows the choices and overrides behind `config`."""
    choices = {group: hydra.runtime.choices.get(group) for group in CHOICE_GROUPS}
    settings = _resolved(config)
    settings["name"] = str(settings["name"] or run_name(choices, hydra.overrides.task))
    features = build_features(settings["features"], settings["group"])
    settings["group"] = {name: settings["group"][name] for name in features.groups}
    settings["choices"] = choices
    learner = _instantiate(settings["learner"], "learner")

    data = settings["data"]
    layout = Layout(**{field.name: data[field.name] for field in fields(Layout)})
    train, test = (load_sets(_as_list(data[part]), layout) for part in ("train", "test"))
    if not data["predict_unscored"]:
        test = tuple(pair_set.scored() for pair_set in test)
    published = settings["published"]
    return RunSpec(
        name=settings["name"],
        train=train,
        test=test,
        features=features,
        learner=learner,
        protocol=data["protocol"],
        evaluate=settings["evaluate"],
        folds=settings["folds"],
        seed=settings["seed"],
        workers=settings["workers"],
        cache=settings["cache"],
        max_characters=layout.max_characters,
        published=_published_counterpart(choices) if published == "auto" else published,
        config=settings,
    )


def build_features(choice: Mapping[str, Any], group_settings: Mapping[str, Any]) -> FeatureSet:
    """`choice` is the `features` node. Dropping what belongs to a group not chosen does nothing,
    so a preset's `drop` can stay while `groups` is overridden."""
    names = _as_list(choice["groups"])
    for name in names:
        if name not in group_settings:
            close = difflib.get_close_matches(name, group_settings, n=1)
            advice = f"Did you mean {close[0]}?" if close else "`sts list` shows them."
            raise ConfigError(f"There is no feature group {name}. {advice}")
    features = FeatureSet({name: build_group(name, group_settings[name]) for name in names})
    drop = _as_list(choice["drop"])
    if foreign := set(drop) - {*features.groups, *features.columns}:
        for name, settings in group_settings.items():
            foreign -= {name, *build_group(name, settings).columns()}
        drop = [name for name in drop if name in {*features.groups, *features.columns, *foreign}]
    return features.without(drop)


def build_group(name: str, settings: Mapping[str, Any]) -> FeatureGroup:
    group = _instantiate(settings, f"group.{name}")
    if not isinstance(group, FeatureGroup):
        raise ConfigError(f"group.{name}._target_ must be a subclass of sts.features.FeatureGroup.")
    return group


def run_name(choices: Mapping[str, str | None], overrides: Sequence[str]) -> str:
    """Such as `sts2012-thesis-standard,learner.C=3`."""
    keyed = [(override.lstrip("+~").partition("=")[0], override) for override in overrides]
    overridden = {key for key, _ in keyed}
    if choices["experiment"]:
        rest = [choices[group] for group in ("features", "learner") if group in overridden]
        parts = [choices["data"], choices["experiment"], *rest]
    else:
        parts = [choices["data"], choices["features"], choices["learner"]]
    extras = [
        override
        for key, override in keyed
        if key not in CHOICE_GROUPS and key.partition(".")[0] not in _NOT_IN_NAMES
    ]
    return ",".join(["-".join(map(str, parts)), *extras])[:_LONGEST_NAME]


def _published_counterpart(choices: Mapping[str, str | None]) -> str | None:
    features = choices["features"]
    candidates = (f"{features}_{choices['learner']}", features)
    if features == "baseline":
        return "token_cosine"
    return next((name for name in candidates if name in PUBLISHED), None)


def _resolved(config: DictConfig) -> dict[str, Any]:
    own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    settings: Any = OmegaConf.to_container(own, resolve=True)
    return settings


def _instantiate(settings: Mapping[str, Any], key: str) -> Any:
    try:
        return instantiate(settings, _convert_="all")
    except InstantiationException as error:
        raise ConfigError(f"Cannot build {key}: {error.__cause__ or error}") from error


def _as_list(value: object) -> list[str]:
    values = value if isinstance(value, list) else [] if value is None else [value]
    return [str(each) for each in values]
