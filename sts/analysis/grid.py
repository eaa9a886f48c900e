"""This module arranges runs by the settings in which they differ, and gathers their seeds."""

import json
import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

from sts.analysis.results import metrics_of, references_of, short_names
from sts.data.sets import corpora_of, usual_measure
from sts.errors import ConfigError
from sts.evaluation.formatting import set_title
from sts.evaluation.means import WEIGHTED_MEAN
from sts.evaluation.metrics import AGGREGATES
from sts.runner.record import RunRecord

SET, SEED, RUN, TRAIN_SIZE = "set", "seed", "run", "data.train_size"
_CROSS_VALIDATED = "cv/pearson"
_TEST_KEYS = ("data", "data.test")
# These say where and how a run was made, and leave its figures as they are.
_NOT_SETTINGS = ("name", "choices", "tracking", "workers", "cache", "published", "data.name")
# Each config group, with the prefixes of the settings that its choice determines.
_BRINGS = {
    "experiment": ("features", "group.", "learner", "sweep", "data.augment"),
    "data": ("data.",),
    "features": ("features.", "group."),
    "learner": ("learner.",),
    "sweep": ("sweep.",),
}

Values: TypeAlias = tuple[str, ...]


class Figure(NamedTuple):
    """Holds one run's value of the metric, and the checksums of the sets that it was measured on.

    It is `seen` if the run trained on pairs from the corpus of one of those test sets.
    """

    record: RunRecord
    value: float
    checksums: tuple[str, ...]
    seen: bool
    contaminated: bool


@dataclass(frozen=True)
class Seeds:
    """Holds the figures of runs that differ only in their seed."""

    figures: Sequence[Figure]

    @property
    def mean(self) -> float:
        return statistics.fmean(each.value for each in self.figures)

    @property
    def deviation(self) -> float | None:
        """Return the sample standard deviation, which one seed does not have."""
        if len(self.figures) < 2 or math.isnan(self.mean):
            return None
        return statistics.stdev(each.value for each in self.figures)

    @property
    def seen(self) -> bool:
        return any(each.seen for each in self.figures)

    @property
    def contaminated(self) -> bool:
        return any(each.contaminated for each in self.figures)


@dataclass(frozen=True)
class Grid:
    """A grid holds runs with their values of the keys that vary among them.

    Attributes:
        keys: The keys that vary, but for the seed. `run` is one if nothing else tells runs apart.
        runs: Each run with its values of those keys, and its seed.
        measured: Each run's figures by name.
        metric: The name of the figure that the grid shows.
        omissions: A sentence about each run that is left out.
    """

    keys: Sequence[str]
    runs: Sequence[tuple[RunRecord, Mapping[str, str]]]
    measured: Mapping[RunRecord, Mapping[str, float]]
    metric: str
    omissions: Sequence[str]

    @classmethod
    def of(cls, records: Sequence[RunRecord], metric: str | None = None) -> Self:
        """Find what varies among the runs. A `metric` such as `f1` stands for its weighted mean."""
        measured = {record: metrics_of(record) for record in records}
        metric = _checked_metric(measured, metric)
        omissions = [f"{r.name} has no {metric}." for r in records if metric not in measured[r]]
        records = [record for record in records if metric in measured[record]]
        names = short_names(
            name
            for record in records
            for part in ("train", "test")
            for name in references_of(record, part)
        )
        settings = [_settings(record, names) for record in records]
        # A key that an earlier release lacked is no difference between its runs and new ones.
        declared = [{f"data.{key}" for key in r.config.get("data", {})} for r in records]
        newer = set.union(*declared) - set.intersection(*declared) - {TRAIN_SIZE}
        keys = [key for key in varied_keys(settings) if key not in newer]
        runs = [
            (record, {key: own.get(key, "") for key in (*keys, SEED)})
            for record, own in zip(records, settings, strict=True)
        ]
        if _is_ambiguous(runs):
            keys.append(RUN)
            runs = [(record, own | {RUN: record.name}) for record, own in runs]
        distinct: dict[Values, tuple[RunRecord, Mapping[str, str]]] = {}
        for record, own in runs:
            first, _ = distinct.setdefault(tuple(own.values()), (record, own))
            if first is not record:
                omissions.append(f"{record.name} repeats {first.name}, and is counted once.")
        return cls(keys, list(distinct.values()), measured, metric, omissions)

    @property
    def has_sets(self) -> bool:
        """Return whether the metric sums up test sets, each of which has its own figure."""
        return self.metric.partition("/")[2] in AGGREGATES

    def default_columns(self) -> list[str]:
        """Choose the columns: the test data if they vary, else a crossed key, else the sets."""
        settings = [own for _, own in self.runs]
        crossed = [
            key
            for key in self.keys
            if not _follows(settings, key, others := [each for each in self.keys if each != key])
            and others
        ]
        if tests := [key for key in crossed if key in _TEST_KEYS]:
            return tests
        if crossed and "data.train" not in self.keys:
            return [TRAIN_SIZE if TRAIN_SIZE in crossed else crossed[-1]]
        tested = {tuple(each.source for each in record.test_sets) for record, _ in self.runs}
        return [SET] if self.has_sets and len(tested) == 1 else []

    def cells(self, columns: Sequence[str]) -> tuple[list[str], dict[Values, dict[Values, Seeds]]]:
        """Return the keys of the rows, and the cells by their row's and their column's values."""
        known = [*self.keys, SEED, SET] if self.has_sets else [*self.keys, SEED]
        if unknown := [key for key in columns if key not in known]:
            raise ConfigError(
                f"{unknown[0]} cannot be the columns. Choose from {', '.join(known)}."
            )
        rows = [key for key in self.keys if key not in columns]
        names = short_names([s.source for record, _ in self.runs for s in record.test_sets])
        found: dict[Values, dict[Values, list[Figure]]] = defaultdict(lambda: defaultdict(list))
        for record, settings in self.runs:
            for title, figure in self._figures(record, names, by_set=SET in columns):
                own = {**settings, SET: title}
                row, column = (tuple(own[key] for key in keys) for keys in (rows, columns))
                found[row][column].append(figure)
        return rows, {
            row: {column: Seeds(figures) for column, figures in cells.items()}
            for row, cells in found.items()
        }

    def _figures(
        self, record: RunRecord, names: Mapping[str, str], by_set: bool
    ) -> Iterator[tuple[str, Figure]]:
        measure, _, scope = self.metric.partition("/")
        values = self.measured[record]
        sets = record.train_sets if measure == "cv" else record.test_sets
        trained = corpora_of(each.source for each in record.train_sets if measure != "cv")
        reasons = record.contaminated_sets("cv" if measure == "cv" else "test")
        parts = [(names[s.source], f"{measure}/{s.name}", [s]) for s in sets if by_set]
        if len(parts) != 1:
            parts.append(
                (set_title(scope), self.metric, [s for s in sets if s.name == scope] or [*sets])
            )
        for title, metric, own in parts:
            if metric in values:
                checksums = tuple(each.checksum for each in own)
                seen = bool(trained & corpora_of(each.source for each in own))
                contaminated = any(each.name in reasons for each in own)
                yield title, Figure(record, values[metric], checksums, seen, contaminated)


def _checked_metric(measured: Mapping[RunRecord, Mapping[str, float]], metric: str | None) -> str:
    if metric is None:
        sources = [each.source for record in measured for each in record.test_sets]
        usual = f"{usual_measure(sources)}/{WEIGHTED_MEAN}"
        if all(usual in values for values in measured.values()):
            return usual
        metric = "pearson" if sources else _CROSS_VALIDATED
    metric = metric if "/" in metric else f"{metric}/{WEIGHTED_MEAN}"
    if not any(metric in values for values in measured.values()):
        known = [
            name for name in next(iter(measured.values())) if "/" in name and "_ci_" not in name
        ]
        raise ConfigError(f"No run has the metric {metric}. The first has {', '.join(known)}.")
    return metric


def _settings(record: RunRecord, names: Mapping[str, str]) -> dict[str, str]:
    """Return a run's choices and then its settings, by the keys that override them."""
    choices = record.config.get("choices") or {"data": record.config.get("data", {}).get("name")}
    found = {key: choices.get(key) or "" for key in _BRINGS}
    for key, value in flat_settings(record.config):
        if is_setting(key):
            shown = [
                shown_setting(each) for each in (value if isinstance(value, list) else [value])
            ]
            is_data = key in ("data.train", "data.test")
            found[key] = ", ".join(map(names.__getitem__, shown) if is_data else shown) or "none"
    return {TRAIN_SIZE: "all"} | found


def is_setting(key: str) -> bool:
    """Tell whether a key can change a run's figures."""
    return key not in _NOT_SETTINGS and key.partition(".")[0] not in _NOT_SETTINGS


def flat_settings(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each setting that is not null, under its dotted key."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flat_settings(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value


def shown_setting(value: object) -> str:
    """Return a setting's value as it would be typed."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def varied_keys(settings: Sequence[Mapping[str, object]]) -> list[str]:
    """Return the keys whose values differ, except those that a varied config choice determines."""
    keys: list[str] = []
    for key in dict.fromkeys([*_BRINGS, *(key for own in settings for key in own)]):
        choices = [each for each in keys if key.startswith(_BRINGS.get(each, ()))]
        choices = [] if key == TRAIN_SIZE else choices
        # With `learner=a,b` and C varied, the other settings of a and b still say nothing new.
        if key != SEED and not _follows(settings, key, choices):
            keys.append(key)
    return keys


def _follows(settings: Sequence[Mapping[str, object]], key: str, others: Sequence[str]) -> bool:
    """Tell whether runs that agree in the `others` also agree in `key`."""
    without, with_key = (
        {tuple(own.get(each) for each in keys) for own in settings}
        for keys in (others, [*others, key])
    )
    return len(without) == len(with_key)


def _is_ambiguous(runs: Sequence[tuple[RunRecord, Mapping[str, str]]]) -> bool:
    """Tell whether runs with equal settings had different test pairs or different results."""
    outcomes = []
    for record, own in runs:
        figures = [v for name, v in record.metrics.values.items() if "pearson/" in f"{name}/"]
        outcomes.append(
            {
                "settings": repr([value for key, value in own.items() if key != SEED]),
                SEED: own[SEED],
                "pairs": repr([each.checksum for each in record.test_sets]),
                "figures": repr([round(each, 6) for each in figures]),
            }
        )
    same_pairs = _follows(outcomes, "pairs", ["settings"])
    return not (same_pairs and _follows(outcomes, "figures", ["settings", SEED]))
