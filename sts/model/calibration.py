"""Makes conformal intervals, which are narrower at the scores where a model errs less."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from sts.arrays import Floats, State
from sts.data.pairs import Scale
from sts.errors import FormatError

FORMAT_VERSION = 1
_KNOTS = 11
# The width of the kernel that smooths the errors, as a share of the scale.
_BANDWIDTH = 0.08
# Each spread also counts this many pairs at the mean error, so few pairs give nearly one width.
_PRIOR_PAIRS = 20
_LEAST_SPREAD = 1e-9


def conformal_quantile(rising: Floats, level: float) -> float:
    """Return the value that a further one exceeds with a chance of at most 1 - `level`."""
    rank = math.ceil((len(rising) + 1) * level)
    return float(rising[rank - 1]) if rank <= len(rising) else math.inf


@dataclass(frozen=True, eq=False)
class Calibration:
    """Holds how a model's errors on unseen pairs vary with its score.

    Attributes:
        residuals: The model's `residuals`. A model with others does not use this calibration.
        knots: Scores that are spaced evenly over the scale.
        spreads: The mean absolute error near each knot.
        ratios: Each absolute error divided by the spread at its score, in rising order.
    """

    residuals: Floats
    knots: Floats
    spreads: Floats
    ratios: Floats

    @classmethod
    def fit(cls, scores: Floats, gold: Floats, scale: Scale, weights: Floats | None = None) -> Self:
        """Return the calibration for scores from cross-validation.

        Args:
            scores: Each pair's score from a model that did not learn from it.
            gold: The pairs' labels.
            scale: The model's scale.
            weights: How much each pair counts, if not all alike.
        """
        errors = np.abs(gold - scores)
        counts = np.ones(len(errors)) if weights is None else weights / weights.mean()
        knots, width = np.linspace(*scale, _KNOTS), _BANDWIDTH * (scale.high - scale.low)
        near = counts[:, None] * np.exp(-0.5 * ((scores[:, None] - knots) / width) ** 2)
        prior = max(np.average(errors, weights=counts), _LEAST_SPREAD)
        totals, sizes = errors @ near + _PRIOR_PAIRS * prior, near.sum(axis=0) + _PRIOR_PAIRS
        # A pair's own error is left out of its spread, as that of a new pair will be.
        others = (totals - errors[:, None] * near) / (sizes - near)
        shares = np.column_stack([np.interp(scores, knots, unit) for unit in np.eye(_KNOTS)])
        ratios = errors / (shares * others).sum(axis=1)
        if weights is not None:  # As many again, which now count alike.
            levels = (np.arange(len(ratios)) + 0.5) / len(ratios)
            ratios = np.quantile(ratios, levels, weights=counts, method="inverted_cdf")
        return cls(np.sort(errors), knots, totals / sizes, np.sort(ratios))

    def margins(self, scores: Floats, level: float) -> Floats:
        """Return how far the interval around each score reaches to either side."""
        return conformal_quantile(self.ratios, level) * np.interp(scores, self.knots, self.spreads)

    def export(self) -> State:
        """Return what a model stores beside its residuals."""
        arrays = {"knots": self.knots, "spreads": self.spreads, "ratios": self.ratios}
        return {"format": FORMAT_VERSION, **arrays}

    @classmethod
    def restore(cls, state: State, residuals: Floats) -> Self:
        """Return the calibration that `export` gave."""
        if state["format"] > FORMAT_VERSION:
            raise FormatError(
                f"The model's intervals are in format {state['format']}, and this release of sts "
                f"reads formats up to {FORMAT_VERSION}. Upgrade sts."
            )
        return cls(residuals, state["knots"], state["spreads"], state["ratios"])
