"""What an ablation found, and its file."""

import json
import logging
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from sklearn.base import clone

from sts.analysis.comparison import Basis, scores_of
from sts.errors import ConfigError, FormatError
from sts.evaluation.correlation import Interval
from sts.evaluation.paired import estimates
from sts.evaluation.scored_set import scored_sets
from sts.evaluation.standing import pair_counts
from sts.features.feature_set import FeatureSet
from sts.kinds import with_dotted_names, with_kinds
from sts.learners import PassThroughRegressor
from sts.progress import progress
from sts.runner import RunSpec, run
from sts.storage.atomic import write_json
from sts.storage.manifests import read_manifest

log = logging.getLogger(__name__)


FORMAT_VERSION = 2
ABLATION_FILE = "ablation.json"

Mode = Literal["full", "alone", "without"]
Level = Literal["system", "feature", "group"]


@dataclass(frozen=True)
class Effect:
    """A variant on one set, or in the weighted mean. NaN where `undefined` gives a reason."""

    dataset: str
    pairs: int
    pearson: float
    change: float
    """This r less the full system's."""
    interval: Interval
    """Of the change: 95%, from a paired bootstrap, and not corrected for the number of variants."""
    undefined: str | None = None


@dataclass(frozen=True)
class Variant:
    mode: Mode
    level: Level
    subject: str
    """The feature, group or named union that is used alone or left out."""
    columns: tuple[str, ...]
    """The features that the variant uses."""
    effects: tuple[Effect, ...] = ()
    """One for each set, then the weighted mean."""

    @property
    def mean(self) -> Effect:
        return self.effects[-1]

    @property
    def title(self) -> str:
        """Such as `without rouge_1` or `group rouge alone`."""
        subject = f"group {self.subject}" if self.level == "group" else self.subject
        titles = {"alone": f"{subject} alone", "without": f"without {subject}"}
        return titles.get(self.mode, "full system")


@dataclass(frozen=True, kw_only=True)
class Ablation:
    name: str
    on: Basis
    code_version: str
    config: Mapping[str, Any]
    full: Variant
    variants: tuple[Variant, ...]

    def tables(self) -> dict[str, list[Variant]]:
        """The variants under headings such as `Each group left out`."""
        tables: dict[str, list[Variant]] = {}
        for variant in self.variants:
            heading = f"Each {variant.level} {'alone' if variant.mode == 'alone' else 'left out'}"
            tables.setdefault(heading, []).append(variant)
        return tables

    def method(self) -> str:
        """What the figures are, to go under the tables."""
        pairs = (
            "the test sets, which describes the features and must not choose them"
            if self.on == "test"
            else "out-of-fold predictions for the training pairs"
        )
        return (
            f"Pearson's r on {pairs}. A change is the variant's r less the full system's, with a "
            "95% interval from a paired bootstrap that is not corrected for the number of variants."
        )


def is_ablation(folder: Path) -> bool:
    return (folder / ABLATION_FILE).is_file()


def as_json(ablation: Ablation) -> dict[str, Any]:
    """The content of `ablation.json`, in which an undefined figure is null."""
    content = {"format_version": FORMAT_VERSION, **with_kinds(asdict(ablation))}
    return json.loads(json.dumps(content), parse_constant=lambda _: None)


def save_ablation(ablation: Ablation, folder: Path) -> Path:
    write_json(folder / ABLATION_FILE, as_json(ablation))
    return folder / ABLATION_FILE


def load_ablation(folder: Path) -> Ablation:
    stored = read_manifest(folder / ABLATION_FILE, "stored ablation", FORMAT_VERSION)
    try:
        return Ablation(
            name=stored["name"],
            on=stored["on"],
            code_version=stored["code_version"],
            config=with_dotted_names(stored["config"]),
            full=_variant(stored["full"]),
            variants=tuple(map(_variant, stored["variants"])),
        )
    except (ValueError, KeyError, TypeError) as error:
        raise FormatError(f"The ablation in {folder} is damaged: {error!r}.") from error


def _variant(stored: dict[str, Any]) -> Variant:
    effects = tuple(
        Effect(
            each["dataset"],
            each["pairs"],
            _number(each["pearson"]),
            _number(each["change"]),
            Interval(*map(_number, each["interval"])),
            each["undefined"],
        )
        for each in stored["effects"]
    )
    columns = tuple(stored["columns"])
    return Variant(stored["mode"], stored["level"], stored["subject"], columns, effects)


def _number(stored: float | None) -> float:
    return math.nan if stored is None else float(stored)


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


def ablate(
    spec: RunSpec,
    variants: Sequence[Variant],
    on_result: Callable[[Variant], None] = lambda _: None,
) -> Ablation:
    """Cross-validated under `evaluate=cv`, and on the test sets under `evaluate=test`.

    `on_result` is given each variant as soon as it is measured, the full system first.
    """
    basis = ablation_basis(spec)
    if not spec.cache:
        log.warning("With cache=false, every variant computes its features again.")
    spec = replace(spec, test=tuple(pair_set.scored() for pair_set in spec.test))
    # The full system goes first: it leaves every feature in the cache for the others.
    record = run(spec)
    full_sets = scored_sets(scores_of(record, basis))
    whole = tuple(spec.features.columns)
    found = {whole: estimates(full_sets, spec.seed)}

    def measured(variant: Variant) -> Variant:
        effects = []
        for name, pairs in pair_counts(full_sets).items():
            r = found[variant.columns][name]
            change = r - found[whole][name]
            effects.append(
                Effect(name, pairs, r.value, change.value, change.interval, change.undefined)
            )
        variant = replace(variant, effects=tuple(effects))
        on_result(variant)
        return variant

    full = measured(Variant("full", "system", "all", whole))
    results = []
    with progress("Running variants", len({each.columns for each in variants} - {whole})) as done:
        for variant in variants:
            if variant.columns not in found:
                scores = scores_of(run(_restricted(spec, variant)), basis)
                found[variant.columns] = estimates(scored_sets(scores), spec.seed)
                done(1)
            results.append(measured(variant))
    return Ablation(
        name=spec.name,
        on=basis,
        code_version=record.code_version,
        config=spec.config,
        full=full,
        variants=tuple(results),
    )


def ablation_basis(spec: RunSpec) -> Basis:
    """What the variants are scored on. Refuses a spec that cannot be ablated."""
    if isinstance(spec.learner, PassThroughRegressor):
        raise ConfigError("learner=none uses one feature whatever the others. Choose a learner.")
    if spec.evaluate == "both":
        raise ConfigError("An ablation takes evaluate=cv or evaluate=test, one at a time.")
    if spec.evaluate == "test" and not spec.test:
        raise ConfigError("evaluate=test needs test pairs: set data.test=[...].")
    return spec.evaluate


def _restricted(spec: RunSpec, variant: Variant) -> RunSpec:
    kept = np.isin(spec.features.columns, variant.columns)
    # A list of constraints has an entry for each column, and must shrink with them.
    constraints = {
        name: np.asarray(signs)[kept].tolist()
        for name, signs in spec.learner.get_params().items()
        if name.endswith("monotone_constraints") and np.shape(signs) == kept.shape
    }
    return replace(
        spec,
        features=spec.features.only(variant.columns),
        learner=clone(spec.learner).set_params(**constraints),
    )
