"""The bootstrap resamples distinct pairs, so that a repeated pair is one piece of evidence."""

import math
from collections.abc import Iterator

import numpy as np

from sts.arrays import Floats, Ints
from sts.evaluation.correlation import CONFIDENCE, Interval

RESAMPLES = 2_000
_DRAWS_AT_ONCE = 30_000  # They and their counts stay in the processor's cache.


def draw_counts(distinct: int, generator: np.random.Generator, resamples: int) -> Iterator[Ints]:
    """Yield, in batches, how often each resample (rows) draws each distinct pair (columns)."""
    batch = max(1, _DRAWS_AT_ONCE // distinct)
    for start in range(0, resamples, batch):
        size = min(batch, resamples - start)
        draws = generator.integers(distinct, size=(size, distinct))
        draws += distinct * np.arange(size)[:, None]
        yield np.bincount(draws.ravel(), minlength=size * distinct).reshape(size, distinct)


def percentile_interval(samples: Floats) -> Interval:
    """Return the middle 95% of the resampled values that are defined."""
    defined = samples[~np.isnan(samples)]
    if not len(defined):
        return Interval(math.nan, math.nan)
    tail = (1 - CONFIDENCE) / 2
    return Interval(*np.quantile(defined, [tail, 1 - tail]).tolist())
