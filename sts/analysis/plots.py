"""Predictions against gold scores."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from sts.evaluation.scored_set import scored_sets
from sts.runner.record import RunRecord
from sts.support.files import atomic_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS_IN_A_ROW = 3
_PANEL_INCHES = 3.0


def scatter_figure(record: RunRecord) -> "Figure":
    """One panel for each test set."""
    from matplotlib.figure import Figure

    sets = scored_sets(record.predictions)
    columns = min(len(sets), _PANELS_IN_A_ROW)
    rows = math.ceil(len(sets) / columns)
    width, height = columns * _PANEL_INCHES + 0.5, rows * _PANEL_INCHES + 0.3
    figure = Figure(figsize=(width, height))
    # Fixed margins: an automatic layout would take longer than many a run's learner.
    figure.subplots_adjust(0.65 / width, 0.6 / height, 1 - 0.1 / width, 1 - 0.35 / height, 0.2, 0.3)
    for position, (scored, summary) in enumerate(zip(sets, record.test_sets, strict=True), start=1):
        axes = figure.add_subplot(rows, columns, position)
        axes.plot(summary.scale, summary.scale, color="0.7", linewidth=1)
        axes.plot(scored.gold, scored.predictions, "o", markersize=3, alpha=0.35, mew=0)
        r = record.metrics.values[f"pearson/{scored.name}"]
        title = f"{scored.name}, r " + ("undefined" if math.isnan(r) else f"= {r:.3f}")
        axes.set_title(title, fontsize=10, y=1)
    figure.supxlabel("gold", fontsize=10)
    figure.supylabel("prediction", fontsize=10)
    return figure


def save_scatter(record: RunRecord, path: Path) -> None:
    with atomic_file(path) as staging:
        scatter_figure(record).savefig(staging, dpi=100)
