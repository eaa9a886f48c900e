"""This section of a report shows a multirun as one table, and as a learning curve."""

import statistics
from collections.abc import Iterator, Sequence
from functools import partial

from sts.analysis.grid import RUN, SEED, SET, TRAIN_SIZE, Grid, Seeds
from sts.analysis.report.charts import CurvePoint, chart, curves
from sts.analysis.report.page import Block, Chart
from sts.analysis.report.table import Cell, ReportTable, Score, with_best
from sts.evaluation.formatting import METRIC_TITLES, SAMPLE_CAVEAT, marked
from sts.evaluation.means import WEIGHTED_MEAN
from sts.evaluation.measures import MEASURES
from sts.runner.record import RunRecord

_SEEN, _CONTAMINATED, _FEWER = "†‡§"
_MARKS = {
    _SEEN: "The run's training sets hold other pairs of this corpus.",
    _CONTAMINATED: "Contaminated: the run, or a pretrained model in it, trained on these pairs.",
    _FEWER: "Fewer seeds.",
}
_TITLES = METRIC_TITLES | {f"{name}/{WEIGHTED_MEAN}": each.title for name, each in MEASURES.items()}


def settings(records: Sequence[RunRecord]) -> Iterator[Block]:
    """Show a table by setting if the runs vary in seed, training data or crossed settings."""
    if len(records) < 2:
        return
    grid = Grid.of(records)
    has_seeds = len({own[SEED] for _, own in grid.runs}) > 1
    is_grid = grid.default_columns() not in ([], [SET])
    if RUN not in grid.keys and (has_seeds or is_grid or {TRAIN_SIZE, "data.train"} & {*grid.keys}):
        yield grid_table(grid)
        yield from learning_curve(grid)


def grid_table(grid: Grid, columns: Sequence[str] | None = None, bold: bool = True) -> ReportTable:
    """Return the metric's mean over seeds, with these keys as columns and the others as rows."""
    columns = grid.default_columns() if columns is None else columns
    keys, cells = grid.cells(columns)
    metric = _TITLES.get(grid.metric, grid.metric)
    heads = list(dict.fromkeys(head for row in cells.values() for head in row))
    everything = [seeds for row in cells.values() for seeds in row.values()]
    most = max(len(seeds.figures) for seeds in everything)
    all_seen = all(seeds.seen for seeds in everything)

    def score(seeds: Seeds, head: tuple[str, ...]) -> Score:
        rivals = [row[head] for row in cells.values() if head in row]
        same_pairs = len({each.checksums for rival in rivals for each in rival.figures}) == 1
        marks = ""
        if seeds.contaminated:
            marks = _CONTAMINATED
        elif seeds.seen and not all_seen:
            marks = _SEEN
        if len(seeds.figures) < most:
            marks += _FEWER
        eligible = (
            bold and same_pairs and not seeds.contaminated and not metric.startswith("seconds/")
        )
        return Score(seeds.mean, deviation=seeds.deviation, marks=marks, eligible=eligible)

    rows: list[list[Cell]] = with_best(
        [
            [*values, *(score(row[head], head) if head in row else None for head in heads)]
            for values, row in cells.items()
        ]
    )
    scores = [cell for row in rows for cell in row if isinstance(cell, Score)]
    marks = "".join(each.marks for each in scores)
    records = [record for record, _ in grid.runs]
    notes = {
        "A figure over several sets is their mean, weighted by pairs.": (
            grid.metric.endswith(WEIGHTED_MEAN) and any(len(r.test_sets) > 1 for r in records)
        ),
        f"Mean ± sample standard deviation over {most} seeds.": most > 1,
        "Every figure includes a corpus that the run trained on.": all_seen,
        "Bold is the highest in its column, which is no test of significance.": (
            any(each.best for each in scores)
        ),
        **{f"{mark} {meaning}": mark in marks for mark, meaning in _MARKS.items()},
        SAMPLE_CAVEAT: any(s.is_sample for r in records for s in r.test_sets or r.train_sets),
    }
    by = " and ".join(filter(None, (", ".join(keys), ", ".join(columns))))
    return ReportTable(
        f"{metric[0].upper()}{metric[1:]} by {by}" if by else metric,
        [*keys, *(", ".join(each or "null" for each in head) or metric for head in heads)],
        rows,
        " ".join([*(note for note, applies in notes.items() if applies), *grid.omissions]),
    )


def learning_curve(grid: Grid) -> Iterator[Chart]:
    """Show the metric against the number of training pairs, if that varies."""
    if TRAIN_SIZE not in grid.keys:
        return
    keys, cells = grid.cells([TRAIN_SIZE])
    series = {
        marked(
            ", ".join(f"{key}={value}" for key, value in zip(keys, values, strict=True) if value),
            any(seeds.contaminated for seeds in row.values()),
        ): sorted(_point(seeds) for seeds in row.values())
        for values, row in cells.items()
    }
    yield chart(
        "Learning curve",
        partial(curves, series, "training pairs", _TITLES.get(grid.metric, grid.metric)),
        "The mean over seeds, with a band of one standard deviation if there are several.",
    )


def _point(seeds: Seeds) -> CurvePoint:
    sizes = (sum(s.scored_pairs for s in each.record.train_sets) for each in seeds.figures)
    return CurvePoint(statistics.fmean(sizes), seeds.mean, seeds.deviation or 0.0)
