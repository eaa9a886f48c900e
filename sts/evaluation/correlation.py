"""This module computes Pearson's and Spearman's correlations, and Fisher's interval."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from sts.arrays import Floats

CONFIDENCE = 0.95
FEWEST_PAIRS = 4  # Fisher's standard error is 1 / sqrt(n - 3).
# Past this, sums of squares can overflow and leave an r of 0. A plain float would be cast to the
# predictions' type, which may be too narrow for it.
_LARGEST = np.float64(1e100)


class Interval(NamedTuple):
    """An interval holds the bounds of 95% confidence, which are NaN if it is undefined."""

    low: float
    high: float


def why_undefined(gold: Floats, predictions: Floats | None = None) -> str | None:
    """Say why there is no correlation, or without `predictions` why no system could have one."""
    if len(gold) < FEWEST_PAIRS:
        return f"fewer than {FEWEST_PAIRS} scored pairs"
    if _is_constant(gold):
        return "the gold scores are constant"
    if predictions is None:
        return None
    if not (np.abs(predictions) <= _LARGEST).all():
        return f"some predictions are NaN or beyond {_LARGEST:g}"
    return "the predictions are constant" if _is_constant(predictions) else None


def pearson(gold: Floats, predictions: Floats) -> float:
    """Return Pearson's r, or NaN where `why_undefined` gives a reason."""
    if why_undefined(gold, predictions):
        return math.nan
    return float(np.corrcoef(gold, predictions)[0, 1])


def spearman(gold: Floats, predictions: Floats) -> float:
    """Return Spearman's correlation, or NaN where `why_undefined` gives a reason."""
    if why_undefined(gold, predictions):
        return math.nan
    return pearson(rankdata(gold), rankdata(predictions))


def fisher_interval(r: float, n: int) -> Interval:
    """Return the interval of a correlation over `n` pairs, by Fisher's transformation."""
    if math.isnan(r) or n < FEWEST_PAIRS:
        return Interval(math.nan, math.nan)
    if abs(r) >= 1:
        return Interval(r, r)
    margin = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) / math.sqrt(n - 3)
    return Interval(math.tanh(math.atanh(r) - margin), math.tanh(math.atanh(r) + margin))


def _is_constant(values: Floats) -> bool:
    # Rounding noise on a constant would otherwise pass for a signal.
    return bool(np.ptp(values) <= 1e-12 * max(1.0, float(np.abs(values).max())))
