"""This module plots a run's predictions against its gold scores."""

import io
import math
from typing import TYPE_CHECKING

from sts.analysis.results import contamination_of, default_basis, scores_of, summary_of
from sts.evaluation.formatting import CONTAMINATED, figure
from sts.evaluation.scored_set import scored_sets
from sts.runner.record import RunRecord

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANEL_INCHES = 3.0
_ROW_INCHES = 9.5


def scatter_figure(record: RunRecord, most_in_a_row: int = 3) -> "Figure":
    """Plot each test set of a run or, if it tested none, each set that it cross-validated.

    Args:
        record: The run.
        most_in_a_row: The most panels that stand side by side.

    Returns:
        A Matplotlib figure with a panel for each set.
    """
    from matplotlib.figure import Figure

    basis = default_basis(record)
    sets = scored_sets(scores_of(record, basis))
    contaminated = contamination_of(record, basis)
    columns = min(len(sets), most_in_a_row)
    rows = math.ceil(len(sets) / columns)
    inches = min(_PANEL_INCHES, _ROW_INCHES / columns)
    width, height = columns * inches + 0.5, rows * (inches - 0.2) + 0.9
    plot = Figure(figsize=(width, height))
    # The margins are fixed, as an automatic layout would take longer than many a run's learner.
    plot.subplots_adjust(0.65 / width, 0.6 / height, 1 - 0.1 / width, 1 - 0.35 / height, 0.2, 0.3)
    for position, scored in enumerate(sets, start=1):
        scale = tuple(summary_of(record, basis, scored.name).scale)
        title = f"{scored.name}, r {'' if scored.undefined else '= '}{figure(scored.pearson)}"
        axes = plot.add_subplot(rows, columns, position)
        axes.plot(scale, scale, color="0.7", linewidth=1)
        axes.plot(scored.gold, scored.predictions, "o", ms=3, alpha=0.35, mew=0, rasterized=True)
        axes.set_title(title, fontsize=min(10, 115 * inches / len(title)), y=1)
        if scored.name in contaminated:
            axes.text(0.04, 0.96, CONTAMINATED, color="#b3261e", va="top", transform=axes.transAxes)
    plot.supxlabel("gold", fontsize=10)
    plot.supylabel("prediction", fontsize=10)
    return plot


def scatter_png(record: RunRecord) -> bytes:
    """Return the run's `scatter_figure` as a PNG image."""
    image = io.BytesIO()
    scatter_figure(record).savefig(image, format="png", dpi=100)
    return image.getvalue()
