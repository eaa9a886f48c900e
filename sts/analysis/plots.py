"""Predictions against gold scores."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from sts.evaluation.correlation import pearson
from sts.evaluation.scored_set import scored_sets
from sts.runner.protocol import POOLED
from sts.runner.record import RunRecord
from sts.support.files import atomic_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANEL_INCHES = 3.0
_ROW_INCHES = 9.5


def scatter_figure(record: RunRecord, most_in_a_row: int = 3) -> "Figure":
    """One panel for each test set, or if none was tested, for each cross-validated set."""
    from matplotlib.figure import Figure

    tested = record.predictions is not None
    sets = scored_sets(record.predictions if tested else record.out_of_fold)
    scales = {each.name: each.scale for each in (record.test_sets if tested else record.train_sets)}
    columns = min(len(sets), most_in_a_row)
    rows = math.ceil(len(sets) / columns)
    panel = min(_PANEL_INCHES, _ROW_INCHES / columns)
    width, height = columns * panel + 0.5, rows * (panel - 0.2) + 0.9
    figure = Figure(figsize=(width, height))
    # Fixed margins: an automatic layout would take longer than many a run's learner.
    figure.subplots_adjust(0.65 / width, 0.6 / height, 1 - 0.1 / width, 1 - 0.35 / height, 0.2, 0.3)
    for position, scored in enumerate(sets, start=1):
        scale = scales.get(scored.name) or scales[scored.name.removeprefix(f"{POOLED}.")]
        axes = figure.add_subplot(rows, columns, position)
        axes.plot(scale, scale, color="0.7", linewidth=1)
        axes.plot(scored.gold, scored.predictions, "o", ms=3, alpha=0.35, mew=0, rasterized=True)
        r = pearson(scored.gold, scored.predictions)
        title = f"{scored.name}, r " + ("undefined" if math.isnan(r) else f"= {r:.3f}")
        axes.set_title(title, fontsize=min(10, 115 * panel / len(title)), y=1)
    figure.supxlabel("gold", fontsize=10)
    figure.supylabel("prediction", fontsize=10)
    return figure


def save_scatter(record: RunRecord, path: Path) -> None:
    with atomic_file(path) as staging:
        scatter_figure(record).savefig(staging, dpi=100)
