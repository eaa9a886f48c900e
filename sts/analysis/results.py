"""A run's results as rows, each beside its published figure."""

from dataclasses import dataclass

from sts.evaluation.correlation import Interval
from sts.evaluation.metrics import WEIGHTED_MEAN
from sts.evaluation.published import PUBLISHED
from sts.runner.record import RunRecord


@dataclass(frozen=True)
class ResultRow:
    dataset: str
    pairs: int
    pearson: float
    interval: Interval
    published: float | None


def result_rows(record: RunRecord) -> list[ResultRow]:
    """A row for each test set, then the weighted mean; none if the run tested nothing."""
    if not record.test_sets:
        return []
    system = PUBLISHED.get(record.published or "")
    sizes = {summary.source: summary.scored_pairs for summary in record.test_sets}
    entries = [
        (each.name, each.scored_pairs, system.pearson.get(each.source) if system else None)
        for each in record.test_sets
    ]
    total = sum(each.scored_pairs for each in record.test_sets)
    entries.append((WEIGHTED_MEAN, total, system.weighted_mean(sizes) if system else None))
    metrics = record.metrics
    return [
        ResultRow(name, pairs, metrics.values[f"pearson/{name}"], metrics.interval(name), published)
        for name, pairs, published in entries
    ]
