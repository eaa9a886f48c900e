"""Estimates the area under the ROC curve, with a bootstrap that pairs any two systems."""

import numpy as np
from sklearn.metrics import roc_auc_score

from sts.arrays import Floats, Ints
from sts.evaluation.bootstrap import draw_counts
from sts.evaluation.paired import Estimate

_RESAMPLES = 1_000


def auc(labels: Floats, scores: Floats, units: Ints) -> Estimate:
    """Return the chance that a yes outscores a no. Pairs of one unit are resampled together."""
    counts = np.vstack(list(draw_counts(units.max() + 1, np.random.default_rng(0), _RESAMPLES)))
    samples = [roc_auc_score(labels, scores, sample_weight=each[units]) for each in counts]
    return Estimate(roc_auc_score(labels, scores), np.array(samples))


def shown(estimate: Estimate, sign: str = "") -> str:
    """Return an estimate with its 95% interval."""
    low, high = estimate.interval
    return f"{estimate.value:{sign}.3f} [{low:{sign}.3f}, {high:{sign}.3f}]"
