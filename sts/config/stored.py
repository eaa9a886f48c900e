"""Rebuilds the spec of a finished run from the settings in its record."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sts.config.objects import build_group, reading_settings
from sts.config.spec import spec_from_settings
from sts.errors import ConfigError, DataError
from sts.estimator import EstimatorLike
from sts.features.feature_set import FeatureSet
from sts.kinds import find_class
from sts.runner import RunRecord, RunSpec


def stored_spec(record: RunRecord) -> RunSpec:
    """Return the spec of a run, with its data read again. Its training sets must be unchanged."""
    spec = rebuild_spec(record)
    current = {(pair_set.source, pair_set.scored().checksum) for pair_set in spec.train}
    for summary in record.train_sets:
        if (summary.source, summary.checksum) not in current:
            raise DataError(f"{summary.source} has changed since {record.name} was trained on it.")
    return spec


def rebuild_spec(record: RunRecord) -> RunSpec:
    """Return the spec of a run, with its data as it is now."""
    settings = record.config
    if not {"data", "group", "learner"} <= settings.keys():
        raise ConfigError(f"{record.name} was not made from a config, so it cannot be rebuilt.")
    if "${" in str([settings["group"], settings["learner"]]):
        # A run stores values. Hydra would fill this in, and could put a key into a model's name.
        raise ConfigError(f"The settings of {record.name} hold ${{...}}, so it cannot be rebuilt.")
    for target in _targets(settings):
        # A run's folder may come from anywhere, and Hydra would call whatever it names.
        find_class(target, EstimatorLike, record.name)  # type: ignore[type-abstract]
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
    return replace(spec, name=record.name, overrides=record.overrides)


def _features(record: RunRecord) -> FeatureSet:
    """Rebuild the features from the record's columns, as `drop` may name groups it lacks."""
    stored = record.config["group"].items()
    groups = {name: build_group(name, own) for name, own in stored if "members" not in own}
    layers = {
        name: layer
        for name, group in groups.items()
        for column in group.columns()
        if (layer := record.column_groups.get(column, name)) != name
    }
    reading = reading_settings(record.config["features"])
    features = FeatureSet(groups, layers=layers, **reading).only(record.column_groups)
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
