"""This module lists one system's results, each with its interval and its test against zero."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sts.evaluation.correlation import Interval, fisher_interval
from sts.evaluation.means import WEIGHTED_MEAN, pair_counts
from sts.evaluation.measures import MEASURES
from sts.evaluation.metrics import Metrics
from sts.evaluation.paired import Estimate
from sts.evaluation.scored_set import ScoredSet


@dataclass(frozen=True)
class SetResult:
    """A result is a system's value of a measure on one set, or in the weighted mean.

    The interval and the test allow for pairs that share a sentence or a group. Only Pearson's r has
    the test, which is not corrected, and on a set also `fisher`: Fisher's interval, which takes
    the pairs as independent. Where the value is NaN, `undefined` says why.
    """

    dataset: str
    pairs: int
    value: float
    interval: Interval
    p_against_zero: float | None
    undefined: str | None
    fisher: Interval | None = None

    @property
    def pearson(self) -> float:
        """Return the value, under the name of the default measure."""
        return self.value


def set_results(
    sets: Sequence[ScoredSet],
    estimated: Mapping[str, Estimate],
    metrics: Metrics | None = None,
    measure: str = "pearson",
) -> tuple[SetResult, ...]:
    """Return a result for each set and then the weighted mean, given `estimates(sets)`.

    With the sets' `metrics`, the intervals come from there, so that all tables agree.
    """
    rows = []
    for name, n in pair_counts(sets, MEASURES[measure]).items():
        found = estimated[name]
        interval, p = found.interval, found.p if measure == "pearson" else None
        has_fisher = measure == "pearson" and name != WEIGHTED_MEAN
        fisher = fisher_interval(found.value, n) if has_fisher else None
        if metrics and metrics.has_interval(name, measure):
            interval = metrics.interval(name, measure)
        rows.append(SetResult(name, n, found.value, interval, p, found.undefined, fisher))
    return tuple(rows)


def as_dict(holder: Any, measure: str = "pearson") -> dict[str, Any]:
    """Return a dataclass as nested dictionaries, with each result's value named for its measure."""
    return asdict(
        holder, dict_factory=lambda items: {measure if k == "value" else k: v for k, v in items}
    )
