"""These sections of a report show how well the runs did."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from sts.analysis.comparison import LEVEL, Comparison, compare
from sts.analysis.report.charts import Point, chart, forest
from sts.analysis.report.page import Block, Findings, Folded, Notice
from sts.analysis.report.table import ReportColumn, ReportTable, Score, signed, with_best
from sts.analysis.results import ResultRow, RunGroup, contamination_of, label, metrics_of
from sts.evaluation.correlation import Interval, fisher_interval
from sts.evaluation.formatting import (
    CONTAMINATED,
    INTERVAL_METHOD,
    METRIC_TITLES,
    SAMPLE_CAVEAT,
    contamination_note,
    marked,
    p_value,
    set_title,
    unchecked_note,
)
from sts.evaluation.means import WEIGHTED_MEAN
from sts.evaluation.published import PUBLISHED

_ALWAYS_SHOWN = ("winner", "token_cosine")
_MOST_RUNS_COMPARED_IN_ALL_PAIRS = 3
_LEGEND = (
    "Bold is the highest r of these runs, and * one that differs from the first run's "
    f"(p < {LEVEL}, after Holm's correction)."
)

_ANSWER_METRICS = ("accuracy/", "f1/", "macro_f1/", "average_precision/", "top1_accuracy/")


def compared(group: RunGroup) -> Comparison | None:
    """Compare all pairs of a group's runs or, if they are many, the first with each other one."""
    if len(group.records) < 2:
        return None
    all_pairs = len(group.records) <= _MOST_RUNS_COMPARED_IN_ALL_PAIRS
    return compare(group.records, all_pairs=all_pairs, on=group.basis)


def results(group: RunGroup, comparison: Comparison | None) -> Iterator[Block]:
    """Show the runs' correlations beside the published ones, as tables and as a chart."""
    names = list(next(iter(group.results.values())))
    titles = [set_title(name) for name in names]
    differing = _differing_from_first(comparison) if comparison else set()
    rows = with_best(
        [
            [run, *(_score(own[name], (record.name, name) in differing) for name in names)]
            for record, (run, own) in zip(group.records, group.results.items(), strict=True)
        ]
    )
    for key in dict.fromkeys((*(record.published for record in group.records), *_ALWAYS_SHOWN)):
        if key in group.published:
            figures = map(group.published[key].get, names)
            rows.append([f"Published: {PUBLISHED[key].title}", *figures])
    legend = [_LEGEND] if comparison else []
    note = " ".join([*legend, *_contamination_notes(group), *_overlap_notes(group)])
    yield ReportTable(f"Pearson's r on {group.title}", ["system", *titles], rows, note)

    series = {
        run: {
            set_title(n): Point(row.pearson, row.interval, row.published) for n, row in own.items()
        }
        for run, own in group.results.items()
    }
    winner = {set_title(name): r for name, r in group.published.get("winner", {}).items()}
    marks = (PUBLISHED["winner"].title, winner) if winner else None
    yield chart(
        f"Forest plot of Pearson's r on {group.title}",
        partial(forest, series, titles, "Pearson's r", marks=marks),
        "With 95% intervals, which allow for pairs that share a sentence or a group. The mean is "
        "weighted by the sets' pairs. Intervals that overlap can still hide a difference between "
        "two runs.",
    )
    yield from map(Notice, _caveats(group))
    yield Folded("Intervals and other metrics", [_intervals(group), *_other_metrics(group)])


def comparisons(group: RunGroup, comparison: Comparison | None) -> Iterator[Block]:
    """Show which differences between the runs hold."""
    if comparison is None:
        return
    yield Findings([" ".join(contrast.sentences()) for contrast in comparison.contrasts])
    header: list[str | ReportColumn] = [
        *("first", "second", "set"),
        *(
            ReportColumn(name, signed)
            for name in ("difference", "bootstrap interval", "Zou's interval")
        ),
        ReportColumn("corrected p", p_value),
        "holds",
    ]
    labels = {record.name: label(record, group.basis) for record in group.records}
    rows = [
        [
            *(labels[contrast.first], labels[contrast.second], set_title(each.dataset)),
            *(each.difference, each.bootstrap, each.zou, each.p_holm),
            "yes" if each.holds else CONTAMINATED if each.contaminated else "no",
        ]
        for contrast in comparison.contrasts
        for each in contrast.differences
    ]
    note = f"A difference is the first run's r minus the second's. {comparison.method()}"
    note = " ".join([note, *comparison.notes()])
    table = ReportTable(f"Differences on {group.title}", header, rows, note, grouped=2)
    yield Folded("Differences and tests", [table])


def spread(group: RunGroup) -> Iterator[Block]:
    """Show how each run varies across the sets, and trails the best (Vo and Popescu, 3.1)."""
    runs = {run: {n: row.pearson for n, row in own.items()} for run, own in group.results.items()}
    published = {PUBLISHED[key].title: figures for key, figures in group.published.items()}
    systems = pd.DataFrame([*runs.values(), *published.values()], index=[*runs, *published])
    systems = systems.drop(columns=WEIGHTED_MEAN).dropna(axis="columns", how="all")
    if len(systems.columns) < 2:
        return
    own = systems[: len(runs)]
    # A run that has no r where another has one gets NaN, and not a narrower spread.
    low, high = own.min(axis=1, skipna=False), own.max(axis=1, skipna=False)
    yield ReportTable(
        f"Spread across the sets of {group.title}",
        ["run", "lowest r", "highest r", "spread"],
        list(zip(runs, low, high, high - low, strict=True)),
    )
    rivals = systems.copy()
    for run, by_set in group.results.items():
        rivals.loc[run, [name for name in systems if by_set[name].contaminated]] = float("nan")
    rivals = rivals.dropna(axis="columns", how="all")
    if len(systems) > 1 and not rivals.empty:
        best = rivals.max()
        yield ReportTable(
            f"Gap to the best on each set of {group.title}",
            ["run", *rivals.columns],
            list((best - own[rivals.columns]).itertuples(name=None)),
            "The best r minus the run's. The best is among these runs and the published systems "
            "that sts lists, which are not all that took part. A run never counts as the best on "
            "pairs that it was trained on.",
        )
        rows = list(zip(rivals.columns, rivals.idxmax(), best, strict=True))
        table = ReportTable(f"The best on each set of {group.title}", ["set", "system", "r"], rows)
        yield Folded("Which system is the best", [table])


def _score(row: ResultRow, differs: bool) -> Score:
    return Score(row.pearson, marks="*" if differs else "", eligible=not row.contaminated)


def _differing_from_first(comparison: Comparison) -> set[tuple[str, str]]:
    """Return each run and set on which a difference from the first run holds."""
    return {
        (contrast.second, each.dataset)
        for contrast in comparison.contrasts
        for each in contrast.differences
        if contrast.first == comparison.contrasts[0].first and each.holds
    }


def _intervals(group: RunGroup) -> ReportTable:
    header = ["run", "set", "pairs", "r", "95% interval", "Fisher's interval", "published"]
    rows = [
        [run, set_title(name), row.pairs, row.pearson, row.interval, _fisher(row), row.published]
        for run, own in group.results.items()
        for name, row in own.items()
    ]
    width = None if any(row[-1] is not None for row in rows) else -1
    note = f"{INTERVAL_METHOD} Fisher's interval takes the pairs as independent."
    rows = [row[:width] for row in rows]
    return ReportTable(f"Intervals on {group.title}", header[:width], rows, note, grouped=1)


def _fisher(row: ResultRow) -> Interval | None:
    return None if row.dataset == WEIGHTED_MEAN else fisher_interval(row.pearson, row.pairs)


def _other_metrics(group: RunGroup) -> Iterator[ReportTable]:
    if group.basis != "test":
        return
    values = {marked(run.name, run.contamination): metrics_of(run) for run in group.records}
    present = dict.fromkeys(name for own in values.values() for name in own)
    titles = {name: title for name, title in METRIC_TITLES.items() if name in present}
    titles |= {n: n.replace("/", " on ") for n in present if n.startswith(_ANSWER_METRICS)}
    notes = [
        "Pooled figures and the weighted mean measure different things, and do not compare.",
        *(contamination_note(r.name, r.contamination) for r in group.records if r.contamination),
    ]
    yield ReportTable(
        f"Other metrics on {group.title}",
        ["run", *titles.values()],
        [[run, *map(own.get, titles)] for run, own in values.items()],
        " ".join(notes),
    )


def _contamination_notes(group: RunGroup) -> Iterator[str]:
    for record in group.records:
        if reason := contamination_of(record, group.basis).get(WEIGHTED_MEAN):
            yield contamination_note(record.name, reason)


def _overlap_notes(group: RunGroup) -> Iterator[str]:
    """Count the test pairs that the unmarked runs trained on, as under an official protocol."""
    runs_by_overlap: dict[str, list[str]] = {}
    for record in group.records if group.basis == "test" else ():
        counts = ", ".join(f"{s.name} {s.overlap:,}" for s in record.test_sets if s.overlap)
        if counts and not record.contaminated_sets():
            runs_by_overlap.setdefault(counts, []).append(record.name)
    for counts, runs in runs_by_overlap.items():
        yield f"Test pairs that are also training pairs of {', '.join(runs)}: {counts}."


def _caveats(group: RunGroup) -> Iterator[str]:
    if any(each.is_sample for each in group.sets):
        yield SAMPLE_CAVEAT
    yield from (unchecked_note(run.name, run.unchecked) for run in group.records if run.unchecked)
    for run, rows in group.results.items():
        for name, row in rows.items():
            if row.undefined:
                yield f"{run} has no r on {set_title(name)}: {row.undefined}."
