"""Untrained models, whose scores follow from the texts and will never be rebuilt."""

from sts.data.pairs import SEMEVAL_SCALE
from sts.features.feature_set import FeatureSet
from sts.features.surface.overlap import TokenCosine
from sts.learners import PassThroughRegressor
from sts.model.model import Model


def measure_model(group=None, scale=SEMEVAL_SCALE, threshold=None):
    """One measure on the scale: by default, the cosine of the two sets of tokens."""
    features = FeatureSet({"measure": group or TokenCosine()})
    return Model(features, PassThroughRegressor().fit([[0.0], [1.0]], [0.0, 1.0]), scale, threshold)
