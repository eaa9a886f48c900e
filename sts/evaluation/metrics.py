"""This module computes a run's metrics, under the names that `metrics.json` and MLflow use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import Scale
from sts.evaluation.bootstrap import percentile_interval
from sts.evaluation.correlation import Interval, fisher_interval, pearson, spearman, why_undefined
from sts.evaluation.measures import MEASURES, PEARSON, Measure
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

    def add_interval(self, set_name: str, interval: Interval, measure: str = "pearson") -> None:
        self.add(f"{measure}_ci_low/{set_name}", interval.low)
        self.add(f"{measure}_ci_high/{set_name}", interval.high)

    def interval(self, set_name: str, measure: str = "pearson") -> Interval:
        return Interval(*(self.values[f"{measure}_ci_{end}/{set_name}"] for end in ("low", "high")))

    def has_interval(self, set_name: str, measure: str) -> bool:
        return f"{measure}_ci_low/{set_name}" in self.values


def evaluate(
    sets: Sequence[ScoredSet],
    seed: int = 0,
    scales: Sequence[Scale] | None = None,
    usual: str = "pearson",
) -> Metrics:
    """Compute the metrics of each set, and those of all together.

    Args:
        sets: The predictions. A yes/no or ranking set gets every measure that it can have.
        seed: The seed of the bootstrap.
        scales: Each set's scale, which is needed where they differ.
        usual: The measure that papers report. Spearman has a mean and intervals only if it is that.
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
    generator, usable = np.random.default_rng(seed), evaluable(sets)
    samples = [PEARSON.resampled(scored, generator) for scored in usable]
    metrics.add_interval(WEIGHTED_MEAN, _interval_of_mean(usable, samples))

    for scored in sets:
        if scored.threshold is not None:
            metrics.add(f"threshold/{scored.name}", scored.threshold)
    for name in MEASURES:
        if name != "pearson" and (name != "spearman" or name == usual):
            _add_measure(metrics, name, sets, seed)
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


def evaluable(sets: Sequence[ScoredSet], measure: Measure = PEARSON) -> list[ScoredSet]:
    """Return the sets on which the measure can exist, whatever the system."""
    return [scored for scored in sets if not measure.why_unusable(scored)]


def pair_counts(sets: Sequence[ScoredSet], measure: Measure = PEARSON) -> dict[str, int]:
    """Return the number of scored pairs in each set, and then behind the weighted mean."""
    counts = {scored.name: len(scored) for scored in sets}
    return counts | {WEIGHTED_MEAN: sum(map(len, evaluable(sets, measure)))}


def weighted_mean(
    sets: Sequence[ScoredSet], measure: Measure = PEARSON
) -> tuple[float, str | None]:
    """Return the sets' values averaged by their number of pairs, or NaN with the reason.

    A set on which no system has a value is left out. A set on which this system has none makes the
    mean undefined: leaving it out would reward the system for failing there.
    """
    usable = evaluable(sets, measure)
    if not usable:
        return math.nan, measure.why_unusable(sets[0])
    for scored in usable:
        if reason := measure.why_undefined(scored):
            return math.nan, f"{reason} on {scored.name}"
    values = [measure.value(scored) for scored in usable]
    return float(np.average(values, weights=[len(scored) for scored in usable])), None


def _add_measure(metrics: Metrics, name: str, sets: Sequence[ScoredSet], seed: int) -> None:
    """Add a measure with its bootstrap interval, for the sets that have it and for their mean."""
    measure, generator = MEASURES[name], np.random.default_rng(seed)
    defined = [scored for scored in sets if not measure.why_undefined(scored)]
    samples = [measure.resampled(scored, generator) for scored in defined]
    for scored, own in zip(defined, samples, strict=True):
        metrics.add(f"{name}/{scored.name}", measure.value(scored))
        metrics.add_interval(scored.name, percentile_interval(own), name)
    mean, reason = weighted_mean(sets, measure)
    if not reason:
        metrics.add(f"{name}/{WEIGHTED_MEAN}", mean)
        metrics.add_interval(WEIGHTED_MEAN, _interval_of_mean(defined, samples), name)


def _interval_of_mean(sets: Sequence[ScoredSet], samples: Sequence[Floats]) -> Interval:
    if not sets:
        return Interval(math.nan, math.nan)
    return percentile_interval(np.average(np.column_stack(samples), 1, list(map(len, sets))))


def _pooled_normalised(sets: Sequence[ScoredSet]) -> float:
    """Return SemEval's ALLnrm: the pooled r after a line is fitted to each set's gold scores."""

    def fitted(scored: ScoredSet) -> Floats:
        centred = scored.predictions - scored.predictions.mean()
        return scored.gold.mean() + centred * (centred @ scored.gold) / (centred @ centred)

    gold = np.concatenate([scored.gold for scored in sets])
    return pearson(gold, np.concatenate([fitted(scored) for scored in sets]))
