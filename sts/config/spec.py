"""Builds the objects that a config names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from omegaconf import DictConfig, OmegaConf

from sts.config.features import build_features
from sts.config.search_path import CONFIG_DIR
from sts.config.values import as_list, build_object
from sts.data.loading import load_sets
from sts.data.tables.layout import Layout
from sts.errors import ConfigError
from sts.evaluation.published import PUBLISHED
from sts.features.feature_set import FeatureSet
from sts.parallel.cluster import Cluster
from sts.runner.spec import RunSpec

CHOICE_GROUPS = ("experiment", "data", "features", "learner", "sweep")
# Overrides that change where or how fast a run goes, and not what it finds.
_NOT_IN_NAMES = ("name", "workers", "cluster", "cache", "published", "tracking")
_LONGEST_NAME = 120


def build_spec(config: DictConfig, hydra: DictConfig) -> RunSpec:
    """`hydra` is Hydra's own node, which knows the choices and overrides behind `config`."""
    choices = {group: hydra.runtime.choices.get(group) for group in CHOICE_GROUPS}
    settings = _resolved(config)
    _refuse_unknown_keys(settings)
    # Where a run was computed is no part of its record, or of its models.
    if (cluster := settings.pop("cluster", None)) is not None:
        Cluster(cluster).check()
    settings["name"] = str(settings["name"] or run_name(choices, hydra.overrides.task))
    features = build_features(settings["features"], settings["group"])
    used = dict.fromkeys([*features.layers.values(), *features.groups])
    settings["group"] = {name: settings["group"][name] for name in used}
    settings["choices"] = choices
    return replace(spec_from_settings(settings, features), cluster=cluster)


def spec_from_settings(settings: Mapping[str, Any], features: FeatureSet) -> RunSpec:
    """`settings` are resolved, as a run's record keeps them."""
    learner, choices = build_object(settings["learner"], "learner"), settings["choices"]
    data = settings["data"]
    layout = Layout.from_config(data)
    train, test = (load_sets(as_list(data[part]), layout) for part in ("train", "test"))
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
        augment=data["augment"],
        allow_leak=settings["allow_leak"] is True,
        evaluate=settings["evaluate"],
        folds=settings["folds"],
        seed=settings["seed"],
        workers=settings["workers"],
        cache=settings["cache"],
        max_characters=layout.max_characters,
        published=_published_counterpart(choices) if published == "auto" else published,
        config=settings,
    )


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


def _refuse_unknown_keys(settings: Mapping[str, Any]) -> None:
    """Hydra accepts any key that is added with `+`, or in an experiment's file."""
    declared: Any = OmegaConf.load(CONFIG_DIR / "config.yaml")
    known = {
        "": {*declared, *CHOICE_GROUPS, "group"},
        "data": {*declared.data, "name", "train", "test", "protocol"},
        "features": {*declared.features, "groups"},
        "tracking": {*declared.tracking},
    }
    for node, keys in known.items():
        if unknown := set(settings[node] if node else settings) - keys:
            key = f"{node}.{min(unknown)}".lstrip(".")
            raise ConfigError(f"There is no setting {key}. `sts run --cfg job` lists the keys.")


def _resolved(config: DictConfig) -> dict[str, Any]:
    own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    settings: Any = OmegaConf.to_container(own, resolve=True)
    return settings
