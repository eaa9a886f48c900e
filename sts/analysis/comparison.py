"""Whether runs on the same pairs differ by more than chance."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from sts.analysis.formatting import figure, interval
from sts.errors import ConfigError, DataError
from sts.evaluation.correlation import Interval, pearson
from sts.evaluation.metrics import WEIGHTED_MEAN, evaluable
from sts.evaluation.paired import Estimate, estimates
from sts.evaluation.scored_set import ScoredSet, scored_sets
from sts.evaluation.significance import TESTS, holm, is_same_system, zou_interval
from sts.evaluation.standing import Standing, pair_counts, standings
from sts.progress import track
from sts.runner.record import RunRecord

Basis = Literal["test", "cv"]
"""What runs are scored on: the test sets, or their out-of-fold predictions."""


def common_basis(records: Sequence[RunRecord]) -> Basis:
    """The test sets if every run has them, and otherwise the out-of-fold predictions."""
    untested = [record.name for record in records if record.predictions is None]
    if not untested:
        return "test"
    if unfolded := [record.name for record in records if record.out_of_fold is None]:
        raise DataError(
            f"The runs were scored on different pairs: {untested[0]} was only cross-validated, "
            f"and {unfolded[0]} only tested. Run one of them with evaluate=both."
        )
    return "cv"


def scores_of(record: RunRecord, basis: Basis) -> pd.DataFrame:
    if basis not in ("test", "cv"):
        raise ConfigError(f"Runs are compared on test or cv, not on {basis!r}.")
    table = record.predictions if basis == "test" else record.out_of_fold
    if table is None:
        kind = "test" if basis == "test" else "out-of-fold"
        raise DataError(f"{record.name} has no {kind} predictions. Run it with evaluate=both.")
    return table


def aligned_sets(records: Sequence[RunRecord], basis: Basis) -> list[list[ScoredSet]]:
    """Each run's sets, in the first run's order. Unscored pairs play no part."""
    tables = [scores_of(record, basis) for record in records]
    for record, table in zip(records[1:], tables[1:], strict=True):
        if difference := _first_difference(tables[0], table):
            raise DataError(
                f"{records[0].name} and {record.name} were scored on different pairs: {difference}."
            )
    by_name = [{scored.name: scored for scored in scored_sets(table)} for table in tables]
    return [[sets[name] for name in by_name[0]] for sets in by_name]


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


LEVEL = 0.05
_TEST_TITLES = {"williams": "Williams' test", "steiger": "Steiger's test"}


@dataclass(frozen=True, kw_only=True)
class Difference:
    """Two runs on one set, or in the weighted mean. None does not apply; NaN is undefined."""

    dataset: str
    pairs: int
    first: float
    second: float
    difference: float
    """The first run's r less the second's."""
    between: float | None
    """The correlation between the two runs' predictions."""
    zou: Interval | None
    statistic: float | None
    """Williams' t or Steiger's z."""
    p_test: float | None
    bootstrap: Interval
    p_bootstrap: float
    p_holm: float
    """`p` after Holm's correction."""
    identical: bool
    """Whether the predictions are the same, but perhaps for their scale."""
    undefined: str | None

    @property
    def p(self) -> float:
        """The larger p-value, which is valid if either test is. The test assumes normal scores
        and no repeated pairs; the bootstrap needs many pairs."""
        return self.p_bootstrap if self.p_test is None else max(self.p_bootstrap, self.p_test)

    @property
    def holds(self) -> bool:
        return self.p_holm < LEVEL


@dataclass(frozen=True)
class Contrast:
    first: str
    second: str
    differences: tuple[Difference, ...]
    """One for each set, then the weighted mean."""

    @property
    def mean(self) -> Difference:
        return self.differences[-1]

    def sentences(self) -> list[str]:
        """Which differences hold: first in the weighted mean, then by set."""
        sets = self.differences[:-1]
        if len(sets) == 1:
            return [self._verdict(sets[0], f"on {sets[0].dataset}")]
        sentences = [self._verdict(self.mean, "in the weighted mean")]
        if self.mean.identical:
            return sentences
        by_finding: dict[str, list[str]] = {}
        for each in sorted(sets, key=lambda each: not each.holds):
            by_finding.setdefault(self._finding(each), []).append(each.dataset)
        return sentences + [f"On {_listed(names)}, {said}." for said, names in by_finding.items()]

    def _finding(self, each: Difference) -> str:
        if each.undefined:
            return f"the runs cannot be compared: {each.undefined}"
        if each.identical:
            return "the predictions are the same"
        return f"{self._ranked(each)[0]} is better" if each.holds else "the gap may be chance"

    def _verdict(self, each: Difference, where: str) -> str:
        both = f"{self.first} and {self.second}"
        if each.undefined:
            return f"{both} cannot be compared {where}: {each.undefined}."
        if each.identical:
            return f"{both} make the same predictions."
        better, worse = self._ranked(each)
        low, high = each.bootstrap
        bounds = each.bootstrap if better == self.first else Interval(-high, -low)
        evidence = (
            f"by {figure(abs(each.difference))} {interval(bounds)} "
            f"(corrected {_p_statement(each.p_holm)})"
        )
        if each.holds:
            return f"{better} is better than {worse} {where}, {evidence}."
        return f"{better} leads {worse} {where} {evidence}, which may be chance."

    def _ranked(self, each: Difference) -> tuple[str, str]:
        return (self.first, self.second) if each.difference >= 0 else (self.second, self.first)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    on: Basis
    test: str
    seed: int
    resamples: int
    family_size: int
    """How many differences Holm's correction covers: all that are defined, in all contrasts."""
    standings: Mapping[str, tuple[Standing, ...]]
    """By run: its r on each set and in the weighted mean, with the test against zero."""
    contrasts: tuple[Contrast, ...]

    def sentences(self) -> list[str]:
        return [sentence for contrast in self.contrasts for sentence in contrast.sentences()]

    def method(self) -> str:
        """What was tested and what `holds` means, to go under the tables."""
        pairs = "test pairs" if self.on == "test" else "out-of-fold predictions for training pairs"
        family = "1 difference" if self.family_size == 1 else f"{self.family_size} differences"
        return (
            f"Pearson's r on {pairs}, with 95% intervals. A difference holds if p < {LEVEL} after "
            f"Holm's correction over the {family} tested here. For a set, p is the larger of those "
            f"from {_TEST_TITLES[self.test]} and from a paired bootstrap ({self.resamples:,} "
            "resamples of distinct pairs); the weighted mean has only the bootstrap. The "
            "intervals are not corrected."
        )


def p_value(p: float | None) -> str:
    """As `figure`, but never rounded to zero."""
    return "<0.001" if p is not None and p < 0.001 else figure(p)


def _p_statement(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {figure(p)}"


def set_title(dataset: str) -> str:
    return "weighted mean" if dataset == WEIGHTED_MEAN else dataset


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


_FEWEST_RESAMPLES = 10_000
# Holm multiplies the smallest p, 2 / resamples, by the size of the family. This keeps it at 0.005.
_RESAMPLES_PER_DIFFERENCE = 400


@dataclass(frozen=True)
class _System:
    name: str
    sets: Sequence[ScoredSet]
    estimates: Mapping[str, Estimate]


def compare(
    records: Sequence[RunRecord],
    seed: int = 0,
    *,
    test: str = "williams",
    all_pairs: bool = False,
    on: Basis | None = None,
) -> Comparison:
    """The first run against each other one, or with `all_pairs` every run against every other.

    `test` is `williams` or `steiger`. `on` is `test` or `cv`; by default the test sets, unless a
    run was only cross-validated. Runs on different pairs or gold scores raise a `DataError`.
    """
    _check_request(records, seed, test)
    basis = on or common_basis(records)
    sets = aligned_sets(records, basis)
    couples = [each for each in combinations(range(len(records)), 2) if all_pairs or not each[0]]
    resamples = max(
        _FEWEST_RESAMPLES, _RESAMPLES_PER_DIFFERENCE * len(couples) * (len(sets[0]) + 1)
    )
    systems = [
        _System(record.name, own, estimates(own, seed, resamples))
        for record, own in track(zip(records, sets, strict=True), "Resampling", len(records))
    ]

    rows = [_differences(systems[first], systems[second], test) for first, second in couples]
    usable = [scored.name for scored in evaluable(sets[0])]
    if len(usable) == 1:
        # The mean of one set is that set: one hypothesis, which the family counts once.
        rows = [row[:-1] for row in rows]
    p_values = [difference.p for row in rows for difference in row]
    adjusted = iter(holm(p_values))
    contrasts = []
    for (first, second), row in zip(couples, rows, strict=True):
        named = {each.dataset: replace(each, p_holm=next(adjusted)) for each in row}
        if WEIGHTED_MEAN not in named:
            named[WEIGHTED_MEAN] = replace(named[usable[0]], dataset=WEIGHTED_MEAN)
        contrasts.append(Contrast(systems[first].name, systems[second].name, (*named.values(),)))

    return Comparison(
        on=basis,
        test=test,
        seed=seed,
        resamples=resamples,
        family_size=sum(not math.isnan(p) for p in p_values),
        standings={
            system.name: standings(
                system.sets, system.estimates, record.metrics if basis == "test" else None
            )
            for system, record in zip(systems, records, strict=True)
        },
        contrasts=tuple(contrasts),
    )


def _check_request(records: Sequence[RunRecord], seed: int, test: str) -> None:
    names = [record.name for record in records]
    if len(names) < 2:
        raise ConfigError(f"A comparison needs at least two runs, and got {len(names)}.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ConfigError(f"Two runs are both named {repeated[0]}. Give them different names.")
    if test not in TESTS:
        raise ConfigError(f"The test is {test!r}; choose from {', '.join(TESTS)}.")
    if seed < 0:
        raise ConfigError(f"The seed is {seed}; it must be a whole number from 0.")


def _differences(first: _System, second: _System, test: str) -> list[Difference]:
    between = {
        a.name: pearson(a.predictions, b.predictions)
        for a, b in zip(first.sets, second.sets, strict=True)
    }
    rows = []
    for name, n in pair_counts(first.sets).items():
        r1, r2 = first.estimates[name], second.estimates[name]
        change = r1 - r2
        zou: Interval | None = None
        statistic = p_test = None
        if name == WEIGHTED_MEAN:
            same = all(is_same_system(between[each.name]) for each in evaluable(first.sets))
        else:
            same = is_same_system(between[name])
            zou = zou_interval(r1.value, r2.value, between[name], n)
            statistic, p_test = TESTS[test](r1.value, r2.value, between[name], n)
        rows.append(
            Difference(
                dataset=name,
                pairs=n,
                first=r1.value,
                second=r2.value,
                difference=change.value,
                between=between.get(name),
                zou=zou,
                statistic=statistic,
                p_test=p_test,
                bootstrap=change.interval,
                p_bootstrap=change.p,
                p_holm=math.nan,
                identical=same and not change.undefined,
                undefined=change.undefined,
            )
        )
    return rows
