"""This module lists one system's correlations, each with its interval and its test against zero."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sts.evaluation.correlation import Interval, fisher_interval
from sts.evaluation.metrics import WEIGHTED_MEAN, Metrics, pair_counts
from sts.evaluation.paired import Estimate
from sts.evaluation.scored_set import ScoredSet
from sts.evaluation.significance import against_zero


@dataclass(frozen=True)
class SetResult:
    """A result is a system's r on one set, or in the weighted mean.

    A set has Fisher's interval and Student's t test, and the mean has the bootstrap's. The p-value
    is not corrected. Where r is NaN, `undefined` says why.
    """

    dataset: str
    pairs: int
    pearson: float
    interval: Interval
    p_against_zero: float
    undefined: str | None


def set_results(
    sets: Sequence[ScoredSet], estimated: Mapping[str, Estimate], metrics: Metrics | None = None
) -> tuple[SetResult, ...]:
    """Return a result for each set and then the weighted mean, given `estimates(sets)`.

    With the sets' `metrics`, the mean keeps its interval from there, so that all tables agree.
    """
    rows = []
    for name, n in pair_counts(sets).items():
        r = estimated[name]
        if name == WEIGHTED_MEAN:
            interval, p = metrics.interval(name) if metrics else r.interval, r.p
        else:
            interval, p = fisher_interval(r.value, n), against_zero(r.value, n).p
        rows.append(SetResult(name, n, r.value, interval, p, r.undefined))
    return tuple(rows)
