"""The bootstrap resamples distinct pairs, so that a repeated pair is one piece of evidence."""

import math
from collections.abc import Sequence

import numpy as np

from sts.arrays import Floats
from sts.evaluation.correlation import CONFIDENCE, Interval
from sts.evaluation.scored_set import ScoredSet

RESAMPLES = 2_000
_DRAWS_AT_ONCE = 30_000  # They and their counts stay in the processor's cache.


def resampled_correlations(
    sets: Sequence[ScoredSet], seed: int = 0, resamples: int = RESAMPLES
) -> Floats:
    """Return the r of each set (columns) in each resample (rows), or NaN where it is undefined.

    The draws depend on the seed and the pairs alone, so two systems' results are paired.
    """
    generator = np.random.default_rng(seed)
    return np.column_stack([_resample(scored, generator, resamples) for scored in sets])


def percentile_interval(samples: Floats) -> Interval:
    """Return the middle 95% of the resampled values that are defined."""
    defined = samples[~np.isnan(samples)]
    if not len(defined):
        return Interval(math.nan, math.nan)
    tail = (1 - CONFIDENCE) / 2
    return Interval(*np.quantile(defined, [tail, 1 - tail]).tolist())


def _resample(scored: ScoredSet, generator: np.random.Generator, resamples: int) -> Floats:
    x, y = scored.gold - scored.gold.mean(), scored.predictions - scored.predictions.mean()
    # r is a function of six sums, so a resample is one product of draw counts with those terms.
    terms = (np.ones_like(x), x, y, x * x, y * y, x * y)
    sums_by_pair = np.column_stack([np.bincount(scored.pair_ids, term) for term in terms])
    distinct = len(sums_by_pair)
    batch = max(1, _DRAWS_AT_ONCE // distinct)
    sums = []
    for start in range(0, resamples, batch):
        size = min(batch, resamples - start)
        draws = generator.integers(distinct, size=(size, distinct))
        draws += distinct * np.arange(size)[:, None]
        counts = np.bincount(draws.ravel(), minlength=size * distinct).reshape(size, distinct)
        sums.append(counts @ sums_by_pair)
    n, sum_x, sum_y, sum_xx, sum_yy, sum_xy = np.concatenate(sums).T
    spread_x, spread_y = n * sum_xx - sum_x**2, n * sum_yy - sum_y**2
    varies = (spread_x > 1e-10 * n * sum_xx) & (spread_y > 1e-10 * n * sum_yy)
    spread = np.sqrt(np.where(varies, spread_x * spread_y, np.nan))
    return np.clip((n * sum_xy - sum_x * sum_y) / spread, -1.0, 1.0)
