"""The section on the contrast set."""

from collections.abc import Iterator, Mapping
from functools import partial

from sts.analysis.diagnostics.contrast import ContrastResult
from sts.analysis.report.charts import Point, chart, forest
from sts.analysis.report.page import Block, Folded
from sts.analysis.report.table import Cell, Column, Table, percent

_OVERALL = "all kinds"


def diagnostic(results: Mapping[str, ContrastResult]) -> Iterator[Block]:
    """`results` are of the same triples, by run."""
    if not results:
        return
    shares = {
        run: [*each.by_kind.items(), (_OVERALL, each.overall)] for run, each in results.items()
    }
    kinds = [kind for kind, _ in next(iter(shares.values()))]
    yield Table(
        "Paraphrase above the minimal change",
        ["run", *(Column(kind, percent) for kind in kinds)],
        [[run, *(share.value for _, share in own)] for run, own in shares.items()],
    )
    series = {
        run: {kind: Point(share.value, share.interval) for kind, share in own}
        for run, own in shares.items()
    }
    axis = "share of triples in which the paraphrase scores higher"
    yield chart(
        f"Forest plot of the {axis}",
        partial(forest, series, kinds, axis, reference=0.5),
        "With Wilson's 95% intervals. The line is chance. The change keeps more of the words than "
        "the paraphrase, so word overlap fails, and a model that merely distrusts near copies "
        "passes: read this beside the correlations.",
    )
    columns = (Column(name, percent) for name in ("share", "95% interval"))
    rows: list[list[Cell]] = [
        [run, kind, share.triples, share.passed, share.value, share.interval]
        for run, own in shares.items()
        for kind, share in own
    ]
    table = Table("Contrast intervals", ["run", "kind", "triples", "passed", *columns], rows)
    yield Folded("Counts and intervals", [table])
