"""This module computes a run's metrics, under the names that `metrics.json` and MLflow use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sts.arrays import Floats
from sts.evaluation.bootstrap import percentile_interval, resampled_correlations
from sts.evaluation.correlation import Interval, fisher_interval, pearson, spearman, why_undefined
from sts.evaluation.scored_set import ScoredSet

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


def evaluate(sets: Sequence[ScoredSet], seed: int = 0) -> Metrics:
    """Compute the metrics of each set, and those of all together. `seed` is the bootstrap's."""
    metrics = Metrics()
    for scored in sets:
        r = pearson(scored.gold, scored.predictions)
        metrics.add(f"pearson/{scored.name}", r, why_undefined(scored.gold, scored.predictions))
        metrics.add_interval(scored.name, fisher_interval(r, len(scored)))
        metrics.add(f"spearman/{scored.name}", spearman(scored.gold, scored.predictions))

    mean, reason = weighted_mean(sets)
    metrics.add(f"pearson/{WEIGHTED_MEAN}", mean, reason)
    interval = Interval(math.nan, math.nan) if reason else _interval_of_mean(sets, seed)
    metrics.add_interval(WEIGHTED_MEAN, interval)

    gold = np.concatenate([scored.gold for scored in sets])
    predictions = np.concatenate([scored.predictions for scored in sets])
    metrics.add("pearson/pooled", pearson(gold, predictions), why_undefined(gold, predictions))
    metrics.add("spearman/pooled", spearman(gold, predictions))
    # Fitting each set to its gold scores would flatter constant predictions with the sets' means.
    normalised = math.nan if reason else _pooled_normalised(evaluable(sets))
    metrics.add("pearson/pooled_normalised", normalised, reason)
    return metrics


def evaluable(sets: Sequence[ScoredSet]) -> list[ScoredSet]:
    """Return the sets on which a correlation can exist, whatever the system."""
    return [scored for scored in sets if not why_undefined(scored.gold)]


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
        return math.nan, why_undefined(sets[0].gold)
    for scored in usable:
        if reason := why_undefined(scored.gold, scored.predictions):
            return math.nan, f"{reason} on {scored.name}"
    correlations = [pearson(scored.gold, scored.predictions) for scored in usable]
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
