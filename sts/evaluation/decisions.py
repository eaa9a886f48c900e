"""Scores as yes/no answers: the threshold, accuracy and F1."""

import math

import numpy as np

from sts.arrays import Floats, Mask


def most_accurate_threshold(is_yes: Mask, scores: Floats) -> float:
    """The cut between two neighbouring scores that answers most pairs rightly."""
    levels, level_of = np.unique(scores, return_inverse=True)
    if len(levels) == 1:
        return float(levels[0])
    # Raising the cut past a level gains its noes and loses its yeses.
    gain = np.cumsum(np.bincount(level_of, np.where(is_yes, -1, 1)))[:-1]
    best = int(np.argmax(gain))
    return float(levels[best : best + 2].mean())


def accuracy(is_yes: Mask, said_yes: Mask) -> float:
    return float(np.mean(is_yes == said_yes)) if len(is_yes) else math.nan


def f1(is_yes: Mask, said_yes: Mask) -> float:
    total = int(is_yes.sum() + said_yes.sum())
    return 2 * int((is_yes & said_yes).sum()) / total if total else math.nan
