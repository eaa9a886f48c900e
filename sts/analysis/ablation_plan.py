"""Which variants of a system an ablation runs."""

import logging
from collections.abc import Collection, Mapping, Sequence

from sts.analysis.ablation import Level, Mode, Variant
from sts.features.feature_set import FeatureSet
from sts.support.errors import ConfigError

log = logging.getLogger(__name__)

MODES: tuple[Mode, ...] = ("alone", "without")
LEVELS: tuple[Level, ...] = ("feature", "group")


def plan_variants(
    features: FeatureSet,
    modes: Collection[Mode] = MODES,
    levels: Collection[Level] = LEVELS,
    unions: Mapping[str, Sequence[str]] | None = None,
) -> list[Variant]:
    """Each of `unions` names some groups and features, and is treated as one more group."""
    if len(features.columns) < 2:
        raise ConfigError(f"There is nothing to ablate: {features.columns[0]} is the only feature.")
    groups: dict[str, set[str]] = {}
    for column, group in zip(features.columns, features.column_groups, strict=True):
        groups.setdefault(group, set()).add(column)
    # Where the groups are layers, a union can also name the smaller groups within them.
    nameable = {name: set(group.columns()) for name, group in features.groups.items()} | groups
    nameable = {name: columns & set(features.columns) for name, columns in nameable.items()}
    named = {name: _union(name, members, nameable) for name, members in (unions or {}).items()}
    subjects: dict[Level, dict[str, set[str]]] = {
        "feature": {column: {column} for column in features.columns if "feature" in levels},
        "group": (groups if "group" in levels else {}) | named,
    }
    variants = []
    for mode in modes:
        for level, parts in subjects.items():
            for subject, members in parts.items():
                kept = tuple(c for c in features.columns if (c in members) == (mode == "alone"))
                if kept:
                    variants.append(Variant(mode, level, subject, kept))
                else:
                    log.info("%s holds every feature, so it cannot be left out.", subject)
    if not variants:
        raise ConfigError("There is nothing to ablate: no variant has a feature left.")
    return variants


def _union(name: str, members: Sequence[str], groups: Mapping[str, set[str]]) -> set[str]:
    if name in groups:
        raise ConfigError(f"The union {name} has the name of a group. Choose another.")
    columns = sorted(set().union(*groups.values()))
    for member in members:
        if member not in groups and member not in columns:
            raise ConfigError(
                f"The union {name} names {member!r}, which is neither a group of this system "
                f"({', '.join(groups)}) nor one of its features ({', '.join(columns)})."
            )
    return set().union(*(groups.get(member, {member}) for member in members))
