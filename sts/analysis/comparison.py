"""Whether runs on the same pairs differ by more than chance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from sts.analysis.comparison_pairs import aligned_sets, common_basis
from sts.analysis.comparison_result import Basis, Comparison, Contrast, Difference
from sts.evaluation.correlation import Interval, pearson
from sts.evaluation.metrics import WEIGHTED_MEAN, evaluable
from sts.evaluation.paired import Estimate, estimates
from sts.evaluation.scored_set import ScoredSet
from sts.evaluation.significance import TESTS, holm, is_same_system, zou_interval
from sts.evaluation.standing import pair_counts, standings
from sts.runner.record import RunRecord
from sts.support.errors import ConfigError
from sts.support.progress import track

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
