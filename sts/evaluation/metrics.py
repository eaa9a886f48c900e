"""This module computes a run's metrics, under the names that `metrics.json` and MLflow use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import Scale
from sts.evaluation.bootstrap import percentile_interval, resampled_correlations
from sts.evaluation.correlation import Interval, fisher_interval, pearson, spearman, why_undefined
from sts.evaluation.scored_set import ScoredSet, warn_of_repeats

WEIGHTED_MEAN = "weighted_mean"
AGGREGATES = (WEIGHTED_MEAN, "pooled", "pooled_normalised")


@dataclass
class Metrics:
    """Metrics are figures by name. Where one is NaN, `undefined` has the reason."""

    values: dict[str, float] = field(default_factory=dict)
    undefined: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, value: float, reason: str | None = None) -> None:
        self.values[name] = value
        if reason:
            self.undefined[name] = reason

    def add_interval(self, set_name: str, interval: Interval) -> None:
        self.add(f"pearson_ci_low/{set_name}", interval.low)
        self.add(f"pearson_ci_high/{set_name}", interval.high)

    def interval(self, set_name: str) -> Interval:
        return Interval(
            self.values[f"pearson_ci_low/{set_name}"], self.values[f"pearson_ci_high/{set_name}"]
        )


def evaluate(
    sets: Sequence[ScoredSet], seed: int = 0, scales: Sequence[Scale] | None = None
) -> Metrics:
    """Compute the metrics of each set, and those of all together.

    `seed` is the bootstrap's. `scales` has each set's scale, and is needed where they differ.
    """
    warn_of_repeats(sets)
    metrics = Metrics()
    for scored in sets:
        metrics.add(f"pearson/{scored.name}", scored.pearson, scored.undefined)
        metrics.add_interval(scored.name, fisher_interval(scored.pearson, len(scored)))
        rho = math.nan if scored.undefined else spearman(scored.gold, scored.predictions)
        metrics.add(f"spearman/{scored.name}", rho)

    mean, reason = weighted_mean(sets)
    metrics.add(f"pearson/{WEIGHTED_MEAN}", mean, reason)
    interval = Interval(math.nan, math.nan) if reason else _interval_of_mean(sets, seed)
    metrics.add_interval(WEIGHTED_MEAN, interval)
    pooled = pooled_metrics(sets, scales)
    return Metrics(metrics.values | pooled.values, metrics.undefined | pooled.undefined)


def pooled_metrics(sets: Sequence[ScoredSet], scales: Sequence[Scale] | None = None) -> Metrics:
    """Compute the correlations over the pairs of all sets together, on the first set's scale."""
    if scales:
        # Otherwise a system would be credited with knowing which scale each pair is on.
        sets = [
            replace(
                each,
                gold=scale.convert(each.gold, to=scales[0]),
                predictions=scale.convert(each.predictions, to=scales[0]),
            )
            for each, scale in zip(sets, scales, strict=True)
        ]
    gold = np.concatenate([scored.gold for scored in sets])
    predictions = np.concatenate([scored.predictions for scored in sets])
    # One set is its own pool, and may have too few distinct pairs.
    reason = sets[0].undefined if len(sets) == 1 else why_undefined(gold, predictions)
    metrics = Metrics()
    metrics.add("pearson/pooled", math.nan if reason else pearson(gold, predictions), reason)
    metrics.add("spearman/pooled", math.nan if reason else spearman(gold, predictions))
    # Fitting each set to its gold scores would flatter constant predictions with the sets' means.
    _, reason = weighted_mean(sets)
    normalised = math.nan if reason else _pooled_normalised(evaluable(sets))
    metrics.add("pearson/pooled_normalised", normalised, reason)
    return metrics


def evaluable(sets: Sequence[ScoredSet]) -> list[ScoredSet]:
    """Return the sets on which a correlation can exist, whatever the system."""
    return [scored for scored in sets if not scored.unusable]


def pair_counts(sets: Sequence[ScoredSet]) -> dict[str, int]:
    """Return the number of scored pairs in each set, and then behind the weighted mean."""
    counts = {scored.name: len(scored) for scored in sets}
    return counts | {WEIGHTED_MEAN: sum(map(len, evaluable(sets)))}


def weighted_mean(sets: Sequence[ScoredSet]) -> tuple[float, str | None]:
    """Return the sets' r averaged by their number of pairs, or NaN with the reason.

    A set on which no system has an r is left out. A set on which this system has none makes the
    mean undefined: leaving it out would reward the system for failing there.
    """
    usable = evaluable(sets)
    if not usable:
        return math.nan, sets[0].unusable
    for scored in usable:
        if scored.undefined:
            return math.nan, f"{scored.undefined} on {scored.name}"
    correlations = [scored.pearson for scored in usable]
    return float(np.average(correlations, weights=[len(scored) for scored in usable])), None


def _interval_of_mean(sets: Sequence[ScoredSet], seed: int) -> Interval:
    usable = evaluable(sets)
    sizes = [len(scored) for scored in usable]
    return percentile_interval(np.average(resampled_correlations(usable, seed), 1, sizes))


def _pooled_normalised(sets: Sequence[ScoredSet]) -> float:
    """Return SemEval's ALLnrm: the pooled r after a line is fitted to each set's gold scores."""

    def fitted(scored: ScoredSet) -> Floats:
        centred = scored.predictions - scored.predictions.mean()
        return scored.gold.mean() + centred * (centred @ scored.gold) / (centred @ centred)

    gold = np.concatenate([scored.gold for scored in sets])
    return pearson(gold, np.concatenate([fitted(scored) for scored in sets]))
