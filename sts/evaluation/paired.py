"""The paired bootstrap resamples all systems on the same pairs with the same draws."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats
from sts.evaluation.bootstrap import RESAMPLES, percentile_interval
from sts.evaluation.correlation import Interval
from sts.evaluation.measures import MEASURES
from sts.evaluation.metrics import WEIGHTED_MEAN, weighted_mean
from sts.evaluation.scored_set import ScoredSet, numbered

# Two systems that differ by less than this differ by rounding alone.
_NOISE = 1e-10


@dataclass(frozen=True, eq=False)
class Estimate:
    """An estimate is a measure, or a difference of two, with its value in each resample.

    Where the value is NaN, `undefined` says why.
    """

    value: float
    samples: Floats
    undefined: str | None = None

    def __sub__(self, other: "Estimate") -> "Estimate":
        both = np.append(self.samples - other.samples, self.value - other.value)
        both[np.abs(both) < _NOISE] = 0.0
        return Estimate(float(both[-1]), both[:-1], self.undefined or other.undefined)

    @property
    def interval(self) -> Interval:
        return percentile_interval(self.samples)

    @property
    def p(self) -> float:
        """Return the two-sided p-value against zero, which is at least 2 / (resamples + 1)."""
        defined = self.samples[~np.isnan(self.samples)]
        if not len(defined):
            return math.nan
        rarer_side = int(min((defined <= 0).sum(), (defined >= 0).sum()))
        return min(1.0, 2 * (rarer_side + 1) / (len(defined) + 1))


def estimates(
    sets: Sequence[ScoredSet], seed: int = 0, resamples: int = RESAMPLES, measure: str = "pearson"
) -> dict[str, Estimate]:
    """Estimate one system's measure on each set, and then its weighted mean, by name."""
    # Under `per_set` a training set is cross-validated twice, alone and pooled. Drawing the two
    # apart would count its pairs as twice the evidence.
    streams = numbered((each.gold.tobytes(), each.pair_ids.tobytes()) for each in sets)
    seeds = np.random.SeedSequence(seed).generate_state(len(sets)).tolist()
    chosen, found = MEASURES[measure], {}
    for scored, stream in zip(sets, streams, strict=True):
        samples = chosen.resampled(scored, np.random.default_rng(seeds[stream]), resamples)
        found[scored.name] = Estimate(chosen.value(scored), samples, chosen.why_undefined(scored))

    mean, reason = weighted_mean(sets, chosen)
    sizes = {each.name: len(each) for each in sets if not found[each.name].undefined}
    rows = [found[name].samples for name in sizes]
    samples = np.full(resamples, np.nan) if reason else np.average(rows, 0, list(sizes.values()))
    return found | {WEIGHTED_MEAN: Estimate(mean, samples, reason)}
