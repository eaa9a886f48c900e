"""The sections on how well the runs did."""

import math
from collections.abc import Iterator
from functools import partial

from sts.analysis.cohorts import Cohort
from sts.analysis.comparison import compare, p_value, set_title
from sts.analysis.diagnostics.spread import best_by_set, spreads
from sts.analysis.formatting import METRIC_TITLES, SAMPLE_CAVEAT
from sts.analysis.report.charts import Point, chart, forest
from sts.analysis.report.page import Block, Findings, Folded, Notice
from sts.analysis.report.table import Cell, Column, Table, signed
from sts.evaluation.metrics import WEIGHTED_MEAN
from sts.evaluation.published import PUBLISHED
from sts.runner.leaks import describe_leaks

_LANDMARKS = ("winner", "token_cosine")
_MOST_RUNS_COMPARED_IN_ALL_PAIRS = 3


def results(cohort: Cohort) -> Iterator[Block]:
    names = [*cohort.sizes, WEIGHTED_MEAN]
    titles = [set_title(name) for name in names]
    rows: list[list[Cell]] = [
        [run, *(own[name].pearson for name in names)] for run, own in cohort.results.items()
    ]
    for key in dict.fromkeys((*(record.published for record in cohort.records), *_LANDMARKS)):
        if key in cohort.published:
            figures = map(cohort.published[key].get, names)
            rows.append([f"Published: {PUBLISHED[key].title}", *figures])
    yield Table(f"Pearson's r on {cohort.title}", ["system", *titles], rows)

    series = {
        run: {
            set_title(n): Point(row.pearson, row.interval, row.published) for n, row in own.items()
        }
        for run, own in cohort.results.items()
    }
    winner = {set_title(name): r for name, r in cohort.published.get("winner", {}).items()}
    marks = (PUBLISHED["winner"].title, winner) if winner else None
    yield chart(
        f"Forest plot of Pearson's r on {cohort.title}",
        partial(forest, series, titles, "Pearson's r", marks=marks),
        "95% intervals: Fisher's for a set, and a bootstrap's for the mean, which is weighted by "
        "the sets' pairs. Intervals that overlap can still hide a difference between two runs.",
    )
    yield from map(Notice, _caveats(cohort))
    yield Folded("Intervals and other metrics", [_intervals(cohort), *_other_metrics(cohort)])


def comparisons(cohort: Cohort) -> Iterator[Block]:
    if len(cohort.records) < 2:
        return
    all_pairs = len(cohort.records) <= _MOST_RUNS_COMPARED_IN_ALL_PAIRS
    comparison = compare(cohort.records, all_pairs=all_pairs, on=cohort.basis)
    yield Findings([" ".join(contrast.sentences()) for contrast in comparison.contrasts])
    header: list[str | Column] = [
        *("first", "second", "set"),
        *(Column(name, signed) for name in ("difference", "bootstrap interval", "Zou's interval")),
        Column("corrected p", p_value),
        "holds",
    ]
    rows = [
        [
            *(contrast.first, contrast.second, set_title(each.dataset)),
            *(each.difference, each.bootstrap, each.zou, each.p_holm),
            "yes" if each.holds else "no",
        ]
        for contrast in comparison.contrasts
        for each in contrast.differences
    ]
    note = f"A difference is the first run's r less the second's. {comparison.method()}"
    yield Folded(
        "Differences and tests", [Table(f"Differences on {cohort.title}", header, rows, note)]
    )


def spread(cohort: Cohort) -> Iterator[Block]:
    best = best_by_set(cohort)
    if len(best) < 2:
        return
    found = spreads(cohort)
    yield Table(
        f"Spread across the sets of {cohort.title}",
        ["run", "lowest r", "highest r", "spread"],
        [[each.run, each.lowest, each.highest, each.width] for each in found],
    )
    if len(found) > 1 or cohort.published:
        yield Table(
            f"Gap to the best on each set of {cohort.title}",
            ["run", *best],
            [[each.run, *each.gaps.values()] for each in found],
            "The best r less the run's. The best is among these runs and the published systems "
            "that sts lists, which are not all that took part.",
        )
        rows = [(name, *top) for name, top in best.items()]
        table = Table(f"The best on each set of {cohort.title}", ["set", "system", "r"], rows)
        yield Folded("Which system is the best", [table])


def _intervals(cohort: Cohort) -> Table:
    header = ["run", "set", "pairs", "r", "95% interval", "published"]
    rows = [
        [run, set_title(name), row.pairs, row.pearson, row.interval, row.published]
        for run, own in cohort.results.items()
        for name, row in own.items()
    ]
    width = None if any(row[-1] is not None for row in rows) else -1
    return Table(f"Intervals on {cohort.title}", header[:width], [row[:width] for row in rows])


def _other_metrics(cohort: Cohort) -> Iterator[Table]:
    values = {record.name: record.metrics.values for record in cohort.records}
    present = dict.fromkeys(name for own in values.values() for name in own)
    titles = {name: title for name, title in METRIC_TITLES.items() if name in present}
    titles |= {n: n.replace("/", " on ") for n in present if n.startswith(("accuracy/", "f1/"))}
    if cohort.basis == "test":
        yield Table(
            f"Other metrics on {cohort.title}",
            ["run", *titles.values()],
            [[run, *map(own.get, titles)] for run, own in values.items()],
            "Pooled figures and the weighted mean measure different things, and do not compare.",
        )


def _caveats(cohort: Cohort) -> Iterator[str]:
    first = cohort.records[0]
    sets = first.test_sets if cohort.basis == "test" else first.train_sets
    if any(each.is_sample for each in sets):
        yield SAMPLE_CAVEAT
    for record in cohort.records:
        if record.leaks:
            seen = describe_leaks(record.leaks)
            yield f"{record.name} is leaked: a pretrained model in it was trained on {seen}."
        for name, row in cohort.results[record.name].items():
            if math.isnan(row.pearson):
                metric = f"pearson/{name}" if cohort.basis == "test" else "cv/pearson"
                reason = record.metrics.undefined.get(metric, "too few or constant scores")
                yield f"{record.name} has no r on {set_title(name)}: {reason}."
