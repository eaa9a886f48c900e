"""Tells the least cosine at which a model still gives a score, so that a search can skip pairs."""

from collections.abc import Sequence

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import UNIT_SCALE, Scale
from sts.encoders.published import MINILM, MINILM_WEIGHTS, MPNET, MULTILINGUAL_MINILM
from sts.model.model import Model

FLOORS_KEY = "cosine_floors"

# These are the least cosines worth scoring, for thresholds at these shares of the model's scale.
# On close pairs of sentences from sts2012-train, these lose up to about 1% of the duplicates.
_SHARES = (0.0, 0.4, 0.6, 0.8)
_FLOORS = {"embedding": (-1.0, 0.15, 0.4, 0.6), "tfidf": (0.0, 0.04, 0.15, 0.3)}
# They hold for these encoders. Another's cosines may lie anywhere.
_LIKE_MINILM = (MINILM, MINILM_WEIGHTS, MPNET, MULTILINGUAL_MINILM)
_NO_FLOORS = (-1.0,) * len(_SHARES)
# A fitted floor is this quantile of the cosines that reach a score, less so many standard
# deviations of all cosines, as other kinds of text may go lower.
_QUANTILE, _MARGIN = 0.001, 0.5


def cosine_floor(model: Model, method: str, threshold: float) -> float:
    """Return the cosine below which the model is not expected to give `threshold`."""
    low, high = model.scale
    return float(np.interp((threshold - low) / (high - low), _SHARES, _floors(model, method)))


def fit_floors(scores: Floats, cosines: Floats, scale: Scale) -> list[float]:
    """Return the floors of a model that gives these scores to pairs with these cosines."""
    shares, floors = scale.convert(scores, to=UNIT_SCALE), [-1.0]
    for share in _SHARES[1:]:
        above = cosines[shares >= share]
        lowest = np.quantile(above, _QUANTILE) if len(above) else floors[-1]
        floors.append(max(floors[-1], float(lowest - _MARGIN * cosines.std())))
    return floors


def _floors(model: Model, method: str) -> Sequence[float]:
    if method != "embedding":
        return _FLOORS[method]
    encoder = model.features.group_that("encodes_texts")
    is_known = getattr(encoder, "model", MINILM) in _LIKE_MINILM
    return model.training.get(FLOORS_KEY, _FLOORS[method] if is_known else _NO_FLOORS)
