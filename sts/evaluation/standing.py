"""One system's correlations, each with its interval and its test against zero."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sts.evaluation.correlation import Interval, fisher_interval
from sts.evaluation.metrics import WEIGHTED_MEAN, Metrics, evaluable
from sts.evaluation.paired import Estimate
from sts.evaluation.scored_set import ScoredSet
from sts.evaluation.significance import against_zero


@dataclass(frozen=True)
class Standing:
    dataset: str
    pairs: int
    pearson: float
    interval: Interval
    """Fisher's for a set, the bootstrap's for the weighted mean."""
    p_against_zero: float
    """From Student's t for a set, from the bootstrap for the weighted mean. Not corrected."""
    undefined: str | None


def standings(
    sets: Sequence[ScoredSet], found: Mapping[str, Estimate], metrics: Metrics | None = None
) -> tuple[Standing, ...]:
    """A row for each set, then the weighted mean. `found` is `estimates(sets)`.

    Given the sets' `metrics`, the mean keeps its interval from there, so that all tables agree.
    """
    rows = []
    for name, n in pair_counts(sets).items():
        r = found[name]
        if name == WEIGHTED_MEAN:
            interval, p = metrics.interval(name) if metrics else r.interval, r.p
        else:
            interval, p = fisher_interval(r.value, n), against_zero(r.value, n).p
        rows.append(Standing(name, n, r.value, interval, p, r.undefined))
    return tuple(rows)


def pair_counts(sets: Sequence[ScoredSet]) -> dict[str, int]:
    """The scored pairs of each set, then those behind the weighted mean."""
    counts = {scored.name: len(scored) for scored in sets}
    return counts | {WEIGHTED_MEAN: sum(map(len, evaluable(sets)))}
