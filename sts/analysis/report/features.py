"""These sections of a report show what each feature adds."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from sts.analysis.ablation import Ablation, Effect, Variant
from sts.analysis.diagnostics.subsets import (
    LONGEST_SHORT_TEXT,
    TOP_SUBSETS,
    SubsetAnalysis,
    has_subsets,
    subset_analysis,
)
from sts.analysis.report.charts import Point, bars, chart, forest
from sts.analysis.report.page import Block, Folded, Heading, Notice, left_out
from sts.analysis.report.table import Cell, ReportColumn, ReportTable, signed
from sts.errors import FormatError
from sts.evaluation.formatting import marked, set_title
from sts.runner.record import RunRecord


def ablation(found: Ablation) -> Iterator[Block]:
    """Show the tables of one ablation, with a chart for each of those that leave things out."""
    yield found.method()
    header: list[str | ReportColumn] = [
        "variant",
        *(set_title(effect.dataset) for effect in found.full.effects),
        *(ReportColumn(name, signed) for name in ("change", "95% interval")),
    ]
    folded = []
    for heading, variants in found.tables().items():
        rows = [[*_correlations(found.full), None, None]]
        rows += [[*_correlations(each), each.mean.change, each.mean.interval] for each in variants]
        table = ReportTable(f"{heading} in {found.name}", header, rows)
        folded.append(Folded(heading, [table]))
        if variants[0].mode == "alone":
            continue
        ordered = sorted(variants, key=lambda each: each.mean.change)
        points = {each.title: Point(each.mean.change, each.mean.interval) for each in ordered}
        axis = marked("change in the weighted mean r", found.contamination)
        yield chart(table.title, partial(forest, {"": points}, list(points), axis, reference=0))
    yield from folded


def layers(ablations: Sequence[Ablation]) -> Iterator[Block]:
    """Show Vo and Popescu's Figure 6, from ablations of the same groups on several years."""
    found = [(each, effects) for each in ablations if (effects := _group_effects(each))]
    if len(found) < 2:
        return
    years = [each.config.get("data", {}).get("name", each.name) for each, _ in found]
    if len(set(years)) < len(years):
        years = [each.name for each, _ in found]
    if len({each.on for each, _ in found}) > 1:
        years = [f"{year}, {each.on}" for year, (each, _) in zip(years, found, strict=True)]
    years = [marked(year, each.contamination) for year, (each, _) in zip(years, found, strict=True)]
    groups = list(dict.fromkeys(group for _, effects in found for group, _ in effects))
    rows: list[list[Cell]] = []
    alone: dict[str, list[float]] = {group: [] for group in groups}
    lost: dict[str, list[float]] = {group: [] for group in groups}
    for year, (each, effects) in zip(years, found, strict=True):
        for group in groups:
            only, without = effects.get((group, "alone")), effects.get((group, "without"))
            alone[group].append(only.pearson if only else math.nan)
            lost[group].append(-without.change if without else math.nan)
            change = (without.change, without.interval) if without else (None, None)
            if only or without:
                r = only.pearson if only else None
                rows.append([year, group, each.full.mean.pearson, r, *change])
    title = "Each group's contribution by data set"
    panels = {"r of the group alone": alone, "r lost without the group": lost}
    yield Heading("Across data sets")
    yield chart(title, partial(bars, panels, years, "", "weighted mean r"))
    changes = (ReportColumn(name, signed) for name in ("change without it", "95% interval"))
    note = " ".join(dict.fromkeys(each.method() for each, _ in found))
    yield ReportTable(title, ["data", "group", "full system", "alone", *changes], rows, note)


def subsets(record: RunRecord) -> Iterator[Block]:
    """Show the best subsets and the Shapley values of a two-phase run."""
    try:
        if not has_subsets(record) or not (found := subset_analysis(record)).sets:
            return
    except FormatError as error:
        yield left_out(f"subset analysis of {record.name}", error)
        return
    if found.trained < found.possible:
        yield Notice(
            f"Only {found.trained:,} of the {found.possible:,} subsets were trained. The best and "
            "worst are among those, and there are no Shapley values, which need them all."
        )
    rows: list[list[Cell]] = [
        [each.dataset, which, ", ".join(each.ranked[at].members), each.ranked[at].pearson]
        for each in found.sets
        for which, at in (("best", 0), ("worst", -1))
        if each.ranked
    ]
    yield ReportTable(
        f"Best and worst subsets of {record.name}", ["set", "rank", "subset", "r"], rows
    )
    yield _appearances(found, record.name)
    if (mean := found.mean_shapley()) is not None:
        values = [*(each.shapley for each in found.sets if each.shapley is not None), mean]
        rows = [[found.players[at], *(own[at] for own in values)] for at in (-mean).argsort()]
        yield ReportTable(
            f"Shapley values of {record.name}",
            ["feature", *(each.dataset for each in found.sets), "weighted mean"],
            [*rows, ["sum", *(own.sum() for own in values)]],
            f"What a feature adds to r, averaged over all orders of adding them: exact, from all "
            f"{found.trained:,} subsets. No features, or constant predictions, count as r = 0. "
            "The sum is the r of the phase-one model with every feature.",
        )


def _appearances(found: SubsetAnalysis, run: str) -> ReportTable:
    counted = {f"in the top {TOP_SUBSETS}": found.appearances(TOP_SUBSETS)}
    note = f"How many of each set's {TOP_SUBSETS} best subsets hold the feature."
    if len({each.is_short for each in found.sets}) > 1:
        counted["short texts"] = found.appearances(TOP_SUBSETS, short=True)
        counted["long texts"] = found.appearances(TOP_SUBSETS, short=False)
        long = ", ".join(each.dataset for each in found.sets if not each.is_short)
        note += f" Long texts average over {LONGEST_SHORT_TEXT} words: {long}."
    counted["in the best"] = found.appearances(1)
    rows = zip(found.players, *(counts for counts, _ in counted.values()), strict=True)
    return ReportTable(
        f"Features in the best subsets of {run}",
        ["feature", *(f"{name} (of {total})" for name, (_, total) in counted.items())],
        sorted(rows, key=lambda row: -row[1]),
        note,
    )


def _correlations(variant: Variant) -> list[Cell]:
    return [variant.title, *(effect.pearson for effect in variant.effects)]


def _group_effects(found: Ablation) -> dict[tuple[str, str], Effect]:
    groups = found.config.get("group")
    return {
        (each.subject, each.mode): each.mean
        for each in found.variants
        if each.level == "group" and (groups is None or each.subject in groups)
    }
