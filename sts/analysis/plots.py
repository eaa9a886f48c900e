"""A run's predictions against its gold scores."""

import math
from typing import TYPE_CHECKING

from sts.analysis.scatter import Panel, draw_panels
from sts.evaluation.correlation import pearson
from sts.evaluation.scored_set import scored_sets
from sts.runner.protocol import POOLED
from sts.runner.record import RunRecord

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
