"""This module reads runs' results, and groups the runs that were scored on the same pairs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Literal

import numpy as np
import pandas as pd

from sts.data.sets import DATA_SETS
from sts.errors import ConfigError, DataError
from sts.evaluation.correlation import Interval
from sts.evaluation.formatting import marked
from sts.evaluation.means import WEIGHTED_MEAN, evaluable, pair_counts
from sts.evaluation.metrics import FISHER, Metrics, evaluate
from sts.evaluation.paired import estimates
from sts.evaluation.published import PUBLISHED
from sts.evaluation.results import set_results
from sts.evaluation.scored_set import ScoredSet, scored_sets
from sts.runner.protocol import POOLED
from sts.runner.record import RunRecord, SetSummary

Basis = Literal["test", "cv"]
"""A run is scored on its test sets, or on its out-of-fold predictions for the training sets."""


def default_basis(record: RunRecord) -> Basis:
    """Return "test" if the run was tested, and "cv" otherwise."""
    return "cv" if record.predictions is None else "test"


def scores_of(record: RunRecord, basis: Basis) -> pd.DataFrame:
    """Return the run's table of test predictions, or that of its out-of-fold predictions."""
    if basis not in ("test", "cv"):
        raise ConfigError(f"Runs are compared on test or cv, not on {basis!r}.")
    table = record.predictions if basis == "test" else record.out_of_fold
    if table is None:
        kind = "test" if basis == "test" else "out-of-fold"
        raise DataError(f"{record.name} has no {kind} predictions. Run it with evaluate=both.")
    return table


def sets_of(record: RunRecord, basis: Basis) -> Sequence[ScoredSet]:
    """Return the run's scored sets. Training sets get no threshold, as it was chosen on them."""
    thresholds = {
        name.removeprefix("threshold/"): value
        for name, value in record.metrics.values.items()
        if name.startswith("threshold/") and basis == "test"
    }
    return scored_sets(scores_of(record, basis), thresholds)


def summary_of(record: RunRecord, basis: Basis, dataset: str) -> SetSummary:
    """Return the summary of the set that has this name in `scores_of(record, basis)`."""
    sets = {s.name: s for s in (record.test_sets if basis == "test" else record.train_sets)}
    return sets.get(dataset) or sets[dataset.removeprefix(f"{POOLED}.")]


def contamination_of(record: RunRecord, basis: Basis) -> dict[str, str]:
    """Return the reason for each contaminated set of `scores_of`, and for the weighted mean."""
    by_set = record.contaminated_sets(basis)
    if not by_set:
        return {}
    names = scores_of(record, basis)["dataset"].unique()
    found = {name: by_set.get(summary_of(record, basis, name).name) for name in names}
    reasons = {name: reason for name, reason in found.items() if reason}
    return reasons | {WEIGHTED_MEAN: "; ".join(by_set.values())}


def current_metrics(record: RunRecord) -> Metrics:
    """Return the run's metrics, computed anew from its predictions if it is older than 0.3.

    The intervals of such a run took all pairs as independent, and release 0.1 pooled sets of
    different scales as they were.
    """
    stored, names = record.metrics, [each.name for each in record.test_sets]
    if record.predictions is None or any(stored.has_interval(name, FISHER) for name in names):
        return stored
    usual = "spearman" if stored.has_interval(WEIGHTED_MEAN, "spearman") else "pearson"
    scales, seed = [each.scale for each in record.test_sets], record.config.get("seed", 0)
    found = evaluate(sets_of(record, "test"), seed, scales, usual)
    return Metrics(stored.values | found.values, stored.undefined | found.undefined)


def metrics_of(record: RunRecord) -> dict[str, float]:
    """Return the run's figures by name."""
    if record.predictions is None:
        return record.metrics.values
    sets, values = scored_sets(record.predictions), dict(current_metrics(record).values)
    if usable := evaluable(sets):
        ranked = [values.get(f"spearman/{each.name}", np.nan) for each in usable]
        mean = np.average(ranked, weights=list(map(len, usable)))
        values.setdefault(f"spearman/{WEIGHTED_MEAN}", float(mean))
    return values


def short_names(references: Iterable[str]) -> dict[str, str]:
    """Shorten each path to its last parts that no other path shares. Named sets stay whole."""
    parts = {each: PurePath(each).parts for each in references}

    def short(reference: str, own: tuple[str, ...]) -> str:
        others = [each for each in parts.values() if each != own]
        for count in () if reference in DATA_SETS else range(1, len(own)):
            if all(each[-count:] != own[-count:] for each in others):
                return "/".join(own[-count:])
        return reference

    return {reference: short(reference, own) for reference, own in parts.items()}


def references_of(record: RunRecord, part: str) -> list[str]:
    """Return the sets, collections and files in a run's `data.train` or `data.test`."""
    value = record.config.get("data", {}).get(part) or []
    return list(map(str, value if isinstance(value, list) else [value]))


def label(record: RunRecord, basis: Basis | None = None) -> str:
    """Return the run's name, with a mark if its figures on this basis are contaminated."""
    return marked(record.name, record.contaminated_sets(basis or default_basis(record)))


@dataclass(frozen=True)
class ResultRow:
    """A row holds a run's r on one set, and that of the published system that it reproduces."""

    dataset: str
    pairs: int
    pearson: float
    interval: Interval
    published: float | None
    undefined: str | None
    contaminated: bool


def result_rows(record: RunRecord, basis: Basis = "test") -> list[ResultRow]:
    """Return a row for each set and then the weighted mean, or none if nothing was tested."""
    if basis == "test" and not record.test_sets:
        return []
    sets, contaminated = scored_sets(scores_of(record, basis)), contamination_of(record, basis)
    if basis == "test":
        metrics = current_metrics(record)
        published = published_figures(record.test_sets).get(record.published or "", {})
    else:
        metrics, published = Metrics(), {}
        for each in set_results(sets, estimates(sets)):
            metrics.add(f"pearson/{each.dataset}", each.value, each.undefined)
            metrics.add_interval(each.dataset, each.interval)
    return [
        ResultRow(
            dataset=name,
            pairs=pairs,
            pearson=metrics.values[f"pearson/{name}"],
            interval=metrics.interval(name),
            published=published.get(name),
            undefined=metrics.undefined.get(f"pearson/{name}"),
            contaminated=name in contaminated,
        )
        for name, pairs in pair_counts(sets).items()
    ]


def published_figures(sets: Sequence[SetSummary]) -> dict[str, dict[str, float]]:
    """Return each published system's r on these sets, with a mean only if it covers them all."""
    found = {}
    for key, system in PUBLISHED.items():
        figures = {each.name: system.pearson.get(each.source) for each in sets}
        figures[WEIGHTED_MEAN] = system.weighted_mean({s.source: s.scored_pairs for s in sets})
        if known := {name: r for name, r in figures.items() if r is not None}:
            found[key] = known
    return found


@dataclass(frozen=True, eq=False)
class RunGroup:
    """The runs of a group were scored on the same pairs, and so can be compared."""

    title: str
    basis: Basis
    records: tuple[RunRecord, ...]

    @property
    def sets(self) -> tuple[SetSummary, ...]:
        """Return the sets that the runs were scored on."""
        return self.records[0].test_sets if self.basis == "test" else self.records[0].train_sets

    @cached_property
    def results(self) -> dict[str, dict[str, ResultRow]]:
        """Return the rows by each run's `label` and then by set, with the weighted mean last."""
        return {
            label(record, self.basis): {row.dataset: row for row in result_rows(record, self.basis)}
            for record in self.records
        }

    @cached_property
    def published(self) -> dict[str, dict[str, float]]:
        """Return the published figures, by key in `PUBLISHED` and then by set."""
        return published_figures(self.sets) if self.basis == "test" else {}


def group_runs(records: Sequence[RunRecord]) -> list[RunGroup]:
    """Group the runs by the pairs that they were scored on, in the order of their first runs.

    A tested run also joins any runs that were only cross-validated on the same training pairs.
    """
    members_of: list[tuple[Basis, list[RunRecord]]] = []
    for record in records:
        for basis, members in members_of:
            if basis == default_basis(record) and _same_pairs(members[0], record, basis):
                members.append(record)
                break
        else:
            members_of.append((default_basis(record), [record]))
    tested = [record for record in records if record.predictions is not None]
    scored = [references_of(own[0], "test" if on == "test" else "train") for on, own in members_of]
    names = short_names(each for references in scored for each in references)
    groups, seen = [], Counter[str]()
    for (basis, members), references in zip(members_of, scored, strict=True):
        title = ", ".join(names[each] for each in references) or members[0].name
        if basis == "cv":
            members += [record for record in tested if _same_pairs(members[0], record, basis)]
            title += ", cross-validated"
        seen[title] += 1
        numbered = title if seen[title] == 1 else f"{title} ({seen[title]})"
        groups.append(RunGroup(numbered, basis, tuple(members)))
    return groups


def check_names(records: Sequence[RunRecord]) -> None:
    """Refuse runs that a table could not tell apart."""
    for name, count in Counter(record.name for record in records).items():
        if count > 1:
            raise ConfigError(f"Two runs are both named {name}. Give them different names.")


def aligned_sets(records: Sequence[RunRecord], basis: Basis) -> list[list[ScoredSet]]:
    """Return each run's sets in the first run's order, and refuse runs on different pairs."""
    tables = [scores_of(record, basis) for record in records]
    for record, table in zip(records[1:], tables[1:], strict=True):
        if difference := _first_difference(tables[0], table):
            raise DataError(
                f"{records[0].name} and {record.name} were scored on different pairs: {difference}."
            )
    by_name = [{scored.name: scored for scored in sets_of(record, basis)} for record in records]
    # Paired estimates need the same clusters, and not every run was told the pairs' groups.
    grouped = next((at for at, table in enumerate(tables) if "group" in table), 0)
    keys = {name: by_name[grouped][name].keys for name in by_name[0]}
    return [[replace(sets[name], keys=keys[name]) for name in keys] for sets in by_name]


def _first_difference(first: pd.DataFrame, second: pd.DataFrame) -> str | None:
    names = [table["dataset"].unique().tolist() for table in (first, second)]
    unshared = [
        f"only the {which} has {', '.join(extra)}"
        for which, own, other in (("first", *names), ("second", *names[::-1]))
        if (extra := [name for name in own if name not in other])
    ]
    if unshared:
        return ", and ".join(unshared)
    for name in names[0]:
        a, b = (t[(t["dataset"] == name) & t["gold"].notna()] for t in (first, second))
        if len(a) != len(b):
            return f"{name} has {len(a):,} scored pairs in the first and {len(b):,} in the second"
        for column, what in (("text_a", "text"), ("text_b", "text"), ("gold", "gold score")):
            if len(unequal := np.flatnonzero(a[column].to_numpy() != b[column].to_numpy())):
                ours, theirs = (str(t[column].iloc[unequal[0]])[:80] for t in (a, b))
                return (
                    f"row {a['row'].iloc[unequal[0]]} of {name} has the {what} {ours!r} in the "
                    f"first and {theirs!r} in the second"
                )
    return None


def _same_pairs(first: RunRecord, second: RunRecord, basis: Basis) -> bool:
    try:
        aligned_sets([first, second], basis)
    except DataError:
        return False
    return True
