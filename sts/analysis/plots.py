"""A run's predictions against its gold scores."""

import io
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from sts.arrays import Floats
from sts.evaluation.correlation import pearson
from sts.evaluation.scored_set import scored_sets
from sts.runner.protocol import POOLED
from sts.runner.record import RunRecord

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANEL_INCHES = 3.0
_ROW_INCHES = 9.5


class Panel(NamedTuple):
    title: str
    scale: tuple[float, float]
    gold: Floats
    predictions: Floats


def draw_panels(panels: Sequence[Panel], most_in_a_row: int = 3) -> "Figure":
    from matplotlib.figure import Figure

    columns = min(len(panels), most_in_a_row)
    rows = math.ceil(len(panels) / columns)
    inches = min(_PANEL_INCHES, _ROW_INCHES / columns)
    width, height = columns * inches + 0.5, rows * (inches - 0.2) + 0.9
    figure = Figure(figsize=(width, height))
    # Fixed margins: an automatic layout would take longer than many a run's learner.
    figure.subplots_adjust(0.65 / width, 0.6 / height, 1 - 0.1 / width, 1 - 0.35 / height, 0.2, 0.3)
    for position, (title, scale, gold, predictions) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, position)
        axes.plot(scale, scale, color="0.7", linewidth=1)
        axes.plot(gold, predictions, "o", ms=3, alpha=0.35, mew=0, rasterized=True)
        axes.set_title(title, fontsize=min(10, 115 * inches / len(title)), y=1)
    figure.supxlabel("gold", fontsize=10)
    figure.supylabel("prediction", fontsize=10)
    return figure


def panels_as_png(panels: Sequence[Panel]) -> bytes:
    image = io.BytesIO()
    draw_panels(panels).savefig(image, format="png", dpi=100)
    return image.getvalue()


if TYPE_CHECKING:
    from matplotlib.figure import Figure


def scatter_figure(record: RunRecord, most_in_a_row: int = 3) -> "Figure":
    return draw_panels(scatter_panels(record), most_in_a_row)


def scatter_panels(record: RunRecord) -> list[Panel]:
    """One for each test set, or if none was tested, for each cross-validated set."""
    tested = record.predictions is not None
    scales = {each.name: each.scale for each in (record.test_sets if tested else record.train_sets)}
    panels = []
    for scored in scored_sets(record.predictions if tested else record.out_of_fold):
        low, high = scales.get(scored.name) or scales[scored.name.removeprefix(f"{POOLED}.")]
        r = pearson(scored.gold, scored.predictions)
        title = f"{scored.name}, r " + ("undefined" if math.isnan(r) else f"= {r:.3f}")
        panels.append(Panel(title, (low, high), scored.gold, scored.predictions))
    return panels
