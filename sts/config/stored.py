"""The spec of a finished run, rebuilt from the settings in its record."""

import importlib
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator

from sts.config.features import build_group
from sts.config.spec import spec_from_settings
from sts.features.feature_set import FeatureSet
from sts.runner import RunRecord, RunSpec
from sts.support.errors import ConfigError, DataError
from sts.support.settings import plugin_modules

_KNOWN_PACKAGES = ("sts.", "sklearn.", "lightgbm.")


def stored_spec(record: RunRecord) -> RunSpec:
    """Reads the data again, and refuses training sets that have changed since the run."""
    settings = record.config
    if not {"data", "group", "learner"} <= settings.keys():
        raise ConfigError(f"{record.name} was not made from a config, so it cannot be rebuilt.")
    for target in _targets(settings):
        _check_target(target, record.name)
    try:
        spec = spec_from_settings(settings, _features(record))
    except KeyError as error:
        raise ConfigError(
            f"{record.name} lacks the setting {error}, which this release needs. Run it again."
        ) from error
    except DataError as error:
        raise DataError(
            f"Cannot read the data of {record.name} again: {error} A relative path counts from "
            "the folder in which the run was made."
        ) from error
    current = {(pair_set.source, pair_set.scored().checksum) for pair_set in spec.train}
    for summary in record.train_sets:
        if (summary.source, summary.checksum) not in current:
            raise DataError(f"{summary.source} has changed since {record.name} was trained on it.")
    return replace(spec, name=record.name)


def _features(record: RunRecord) -> FeatureSet:
    """By the record's columns: its settings no longer know the groups that `drop` may name."""
    stored = record.config["group"].items()
    groups = {name: build_group(name, own) for name, own in stored if "members" not in own}
    layers = {
        name: layer
        for name, group in groups.items()
        for column in group.columns()
        if (layer := record.column_groups.get(column, name)) != name
    }
    features = FeatureSet(groups, layers=layers).only(record.column_groups)
    if features.columns != list(record.column_groups):
        raise ConfigError(f"The feature groups of {record.name} now give other columns.")
    return features


def _targets(node: Any) -> Iterator[str]:
    if isinstance(node, Mapping):
        if "_target_" in node:
            yield str(node["_target_"])
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from _targets(child)


def _check_target(target: str, run_name: str) -> None:
    """A run's folder may come from anywhere, and Hydra would call whatever it names."""
    module_name, _, class_name = target.rpartition(".")
    known = module_name in sys.modules or module_name in plugin_modules()
    kind = None
    if known or (target.startswith(_KNOWN_PACKAGES) and "__main__" not in target):
        try:
            kind = getattr(importlib.import_module(module_name), class_name, None)
        except ImportError as error:
            raise ConfigError(f"{run_name} needs {target}: {error}.") from error
    if not (isinstance(kind, type) and issubclass(kind, BaseEstimator)):
        raise ConfigError(
            f"{run_name} names {target}, which is no known feature group or learner. If it is "
            "your own, list its module in the environment variable STS_PLUGINS."
        )
