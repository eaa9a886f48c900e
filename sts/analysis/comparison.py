"""This module tests whether runs on the same pairs differ by more than chance."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy.stats import rankdata

from sts.analysis.results import Basis, aligned_sets, check_names, contamination_of, current_metrics
from sts.errors import ConfigError, DataError
from sts.evaluation.correlation import Interval, pearson
from sts.evaluation.formatting import (
    CONTAMINATED,
    INTERVAL_METHOD,
    contamination_note,
    figure,
    interval,
)
from sts.evaluation.means import WEIGHTED_MEAN, evaluable, pair_counts
from sts.evaluation.measures import MEASURES, Decisions, Pearson
from sts.evaluation.paired import Estimate, estimates
from sts.evaluation.results import SetResult, as_dict, set_results
from sts.evaluation.scored_set import ScoredSet
from sts.evaluation.significance import TESTS, holm, is_same_system, zou_interval
from sts.progress import track
from sts.runner.record import RunRecord
from sts.validation import check_choice, check_integer
from sts.wording import counted

LEVEL = 0.05
_TEST_TITLES = {"williams": "Williams' test", "steiger": "Steiger's test"}
_FEWEST_RESAMPLES = 10_000
# Holm multiplies the smallest p, 2 / resamples, by the size of the family. This keeps it at 0.005.
_RESAMPLES_PER_DIFFERENCE = 400


@dataclass(frozen=True, kw_only=True)
class Difference:
    """A difference compares two runs on one set, or in the weighted mean.

    A figure that does not apply is None. One that is undefined is NaN, and `undefined` says why.

    Attributes:
        difference: The `first` run's value minus the `second` run's.
        between: The correlation between the two runs' predictions.
        zou: Zou's interval of a difference in Pearson's r, which takes the pairs as independent.
        statistic: Williams' t or Steiger's z, which do so too.
        p_test: The p-value of that, or for yes/no answers and rankings of the randomisation test.
        bootstrap: The paired bootstrap's interval of the difference, widened to the jackknife's so
            that it allows for shared sentences and groups. Its p-value is `p_bootstrap`.
        p_holm: `p` after Holm's correction.
        identical: Whether the predictions are the same, but perhaps for their scale.
        contaminated: The names of those of the two runs whose figure here is contaminated.
    """

    dataset: str
    pairs: int
    first: float
    second: float
    difference: float
    between: float | None
    zou: Interval | None
    statistic: float | None
    p_test: float | None
    bootstrap: Interval
    p_bootstrap: float
    p_holm: float
    identical: bool
    undefined: str | None
    contaminated: tuple[str, ...] = ()

    @property
    def p(self) -> float:
        """Return the larger of the two p-values, which is valid if either test is."""
        # The test assumes normal scores and independent pairs; resampling needs many pairs.
        return self.p_bootstrap if self.p_test is None else max(self.p_bootstrap, self.p_test)

    @property
    def holds(self) -> bool:
        """Return whether it is significant after Holm's correction, and not contaminated."""
        return self.p_holm < LEVEL and not self.contaminated

    @property
    def obstacle(self) -> str | None:
        """Say why the two runs cannot be compared here, or return None."""
        if self.contaminated:
            verb = "is" if len(self.contaminated) == 1 else "are"
            return f"{_listed(self.contaminated)} {verb} {CONTAMINATED}"
        return self.undefined


@dataclass(frozen=True)
class Contrast:
    """A contrast holds two runs' differences: on each set, and then in the weighted mean."""

    first: str
    second: str
    differences: tuple[Difference, ...]

    @property
    def mean(self) -> Difference:
        """Return the difference in the weighted mean."""
        return self.differences[-1]

    def sentences(self) -> list[str]:
        """Say which differences hold: first in the weighted mean, and then by set."""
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
        if each.obstacle:
            return f"the runs cannot be compared: {each.obstacle}"
        if each.identical:
            return "the predictions are the same"
        return f"{self._ranked(each)[0]} is better" if each.holds else "the gap may be chance"

    def _verdict(self, each: Difference, where: str) -> str:
        both = f"{self.first} and {self.second}"
        if each.obstacle:
            return f"{both} cannot be compared {where}: {each.obstacle}."
        if each.identical:
            return f"{both} make the same predictions."
        better, worse = self._ranked(each)
        low, high = each.bootstrap
        bounds = each.bootstrap if better == self.first else Interval(-high, -low)
        p = "p < 0.001" if each.p_holm < 0.001 else f"p = {figure(each.p_holm)}"
        evidence = f"by {figure(abs(each.difference))} {interval(bounds)} (corrected {p})"
        if each.holds:
            return f"{better} is better than {worse} {where}, {evidence}."
        return f"{better} leads {worse} {where} {evidence}, which may be chance."

    def _ranked(self, each: Difference) -> tuple[str, str]:
        return (self.first, self.second) if each.difference >= 0 else (self.second, self.first)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A comparison holds what `compare` found.

    Attributes:
        measure: What was compared, as a key of `MEASURES`.
        family_size: How many differences Holm's correction covers: all that are defined.
        standings: By run, its value on each set and in the weighted mean.
        contrasts: The differences of each two runs that were compared.
        contamination: By run and then by set, the reason why a figure is contaminated.
    """

    on: Basis
    measure: str = "pearson"
    test: str
    seed: int
    resamples: int
    family_size: int
    standings: Mapping[str, tuple[SetResult, ...]]
    contrasts: tuple[Contrast, ...]
    contamination: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def sentences(self) -> list[str]:
        """Say which differences hold, for each two runs in turn, and then add the `notes`."""
        verdicts = [sentence for contrast in self.contrasts for sentence in contrast.sentences()]
        return verdicts + self.notes()

    def notes(self) -> list[str]:
        """Return a sentence for each contaminated run that says why it is contaminated."""
        reasons = self.contamination.items()
        return [contamination_note(run, by_set[WEIGHTED_MEAN]) for run, by_set in reasons]

    def method(self) -> str:
        """Say what was tested and what `holds` means, to go under the tables."""
        pairs = "test pairs" if self.on == "test" else "out-of-fold predictions for training pairs"
        family = counted(self.family_size, "difference")
        measure = MEASURES[self.measure]
        subject = "Pearson's r" if self.measure == "pearson" else measure.title
        bootstrap = f"paired resampling ({self.resamples:,} resamples)"
        origin = f"Each p is from {bootstrap}"
        if isinstance(measure, Pearson | Decisions):
            test = _TEST_TITLES[self.test]
            if isinstance(measure, Decisions):
                test = "an exact randomisation test"
            elif self.measure == "spearman":
                test += " on ranks"
            origin = (
                f"For a set, p is the larger of those from {test} and from {bootstrap}; the "
                "weighted mean has only the latter"
            )
        independent = ""
        if self.measure == "pearson":
            independent = f" Zou's interval and {_TEST_TITLES[self.test]} do not allow for them."
        return (
            f"{subject[0].upper()}{subject[1:]} on {pairs}, with 95% intervals. A difference holds "
            f"if p < {LEVEL} after Holm's correction over the {family} tested here. {origin}. The "
            f"intervals are not corrected. {INTERVAL_METHOD}{independent}"
        )

    def as_json(self) -> dict[str, Any]:
        """Return all figures and verdicts as nested dictionaries and lists."""
        content = as_dict(self, self.measure)
        for run, by_set in self.contamination.items():
            for row in content["standings"][run]:
                row[CONTAMINATED] = row["dataset"] in by_set
        for entry, contrast in zip(content["contrasts"], self.contrasts, strict=True):
            entry["sentences"] = contrast.sentences()
            for row, difference in zip(entry["differences"], contrast.differences, strict=True):
                row["holds"] = difference.holds
        return content | {"method": self.method()}


@dataclass(frozen=True)
class _System:
    name: str
    sets: Sequence[ScoredSet]
    estimates: Mapping[str, Estimate]
    contamination: Mapping[str, str]


def compare(
    records: Sequence[RunRecord],
    seed: int = 0,
    *,
    test: str = "williams",
    all_pairs: bool = False,
    on: Basis | None = None,
    measure: str = "pearson",
) -> Comparison:
    """Test whether the first run differs from each other one.

    Args:
        records: Two or more runs with distinct names, as from `run` or `find_runs`.
        seed: The seed of the bootstrap.
        test: The test of correlations on each set, beside the bootstrap: "williams" or "steiger".
        all_pairs: Whether to compare every run with every other.
        on: "test" for the test sets, or "cv" for the out-of-fold predictions. The default is the
            test sets, unless a run was only cross-validated.
        measure: "pearson", "spearman", or for yes/no labels "average_precision", "accuracy", "f1"
            or "macro_f1", or for rankings "top1_accuracy". Each run answers by its own threshold.

    Returns:
        Each run's results, and the differences with their corrected p-values. No difference
        holds on pairs that either run was trained on.

    Raises:
        DataError: If the runs were scored on different pairs or gold scores, or if the measure
            does not apply to them.
    """
    if len(records) < 2:
        raise ConfigError(f"A comparison needs at least two runs, and got {len(records)}.")
    check_names(records)
    check_choice("The test", test, TESTS)
    check_choice("The measure", measure, MEASURES)
    check_integer("The seed", seed, low=0)
    basis = on or _common_basis(records)
    sets = aligned_sets(records, basis)
    if measure not in ("pearson", "spearman"):
        _check_answers(records, sets, measure, basis)
    run_pairs = [(a, b) for a, b in combinations(range(len(records)), 2) if all_pairs or a == 0]
    n_differences = len(run_pairs) * (len(sets[0]) + 1)
    resamples = max(_FEWEST_RESAMPLES, _RESAMPLES_PER_DIFFERENCE * n_differences)
    systems = [
        _System(
            record.name,
            own,
            estimates(own, seed, resamples, measure),
            contamination_of(record, basis),
        )
        for record, own in track(zip(records, sets, strict=True), "Resampling", len(records))
    ]

    rows = [_differences(systems[a], systems[b], test, measure) for a, b in run_pairs]
    usable = [scored.name for scored in evaluable(sets[0], MEASURES[measure])]
    if len(usable) == 1:
        # The mean of one set is that set: one hypothesis, which the family counts once.
        rows = [row[:-1] for row in rows]
    p_values = [difference.p for row in rows for difference in row]
    adjusted = iter(holm(p_values))
    contrasts = []
    for (first, second), row in zip(run_pairs, rows, strict=True):
        named = {each.dataset: replace(each, p_holm=next(adjusted)) for each in row}
        if WEIGHTED_MEAN not in named:
            named[WEIGHTED_MEAN] = replace(named[usable[0]], dataset=WEIGHTED_MEAN)
        contrasts.append(Contrast(systems[first].name, systems[second].name, (*named.values(),)))

    return Comparison(
        on=basis,
        measure=measure,
        test=test,
        seed=seed,
        resamples=resamples,
        family_size=sum(not math.isnan(p) for p in p_values),
        standings={
            own.name: set_results(
                own.sets, own.estimates, current_metrics(run) if basis == "test" else None, measure
            )
            for own, run in zip(systems, records, strict=True)
        },
        contrasts=tuple(contrasts),
        contamination={own.name: own.contamination for own in systems if own.contamination},
    )


def _common_basis(records: Sequence[RunRecord]) -> Basis:
    untested = [record.name for record in records if record.predictions is None]
    if not untested:
        return "test"
    if only_tested := [record.name for record in records if record.out_of_fold is None]:
        raise DataError(
            f"The runs were scored on different pairs: {untested[0]} was only cross-validated, "
            f"and {only_tested[0]} only tested. Run one of them with evaluate=both."
        )
    return "cv"


def _check_answers(
    records: Sequence[RunRecord], sets: Sequence[Sequence[ScoredSet]], name: str, basis: Basis
) -> None:
    """Refuse a yes/no or ranking measure that a run has on no set."""
    for record, own in zip(records, sets, strict=True):
        reasons = [MEASURES[name].why_undefined(scored) for scored in own]
        if not all(reasons):
            continue
        problem = f"{record.name} has no {MEASURES[name].title}: {reasons[0]}"
        if basis == "cv" and evaluable(own, MEASURES[name]):
            problem = f"Out-of-fold predictions have no {name}, as they chose the threshold"
        others = [key for key, each in MEASURES.items() if not each.why_undefined(own[0])]
        raise DataError(f"{problem}. Choose from the measures {_listed(others or ['pearson'])}.")


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _differences(first: _System, second: _System, test: str, measure: str) -> list[Difference]:
    chosen = MEASURES[measure]
    both = {a.name: (a, b) for a, b in zip(first.sets, second.sets, strict=True)}
    transform = rankdata if measure == "spearman" else np.asarray
    between = {
        name: pearson(transform(a.predictions), transform(b.predictions))
        for name, (a, b) in both.items()
    }
    rows = []
    for name, n in pair_counts(first.sets, chosen).items():
        r1, r2 = first.estimates[name], second.estimates[name]
        change = r1 - r2
        zou: Interval | None = None
        statistic = p_test = None
        if name == WEIGHTED_MEAN:
            same = all(is_same_system(between[each.name]) for each in evaluable(first.sets, chosen))
        else:
            same = is_same_system(between[name])
            if measure == "pearson":
                zou = zou_interval(r1.value, r2.value, between[name], n)
            if isinstance(chosen, Pearson):
                statistic, p_test = TESTS[test](r1.value, r2.value, between[name], n)
            elif isinstance(chosen, Decisions) and not change.undefined:
                p_test = chosen.randomisation_p(*both[name])
        if not isinstance(chosen, Pearson):  # Equal scores may meet different thresholds.
            same = same and not np.nan_to_num(change.samples).any()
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
                contaminated=tuple(s.name for s in (first, second) if name in s.contamination),
            )
        )
    return rows
