"""Learners turn a feature table into scores. Each is a scikit-learn regressor."""

from sts.learners.adapted import AdaptedRegressor
from sts.learners.blended import BlendedRegressor
from sts.learners.boosted import BoostedRegressor
from sts.learners.ensemble import EnsembleRegressor
from sts.learners.linear import LinearRegressor
from sts.learners.pass_through import PassThroughRegressor
from sts.learners.selection import FeatureSelectionRegressor
from sts.learners.standard import SupportVectorRegressor
from sts.learners.two_phase import TwoPhaseRegressor
from sts.learners.with_topic import WithTopicRegressor

__all__ = [
    "AdaptedRegressor",
    "BlendedRegressor",
    "BoostedRegressor",
    "EnsembleRegressor",
    "FeatureSelectionRegressor",
    "LinearRegressor",
    "PassThroughRegressor",
    "SupportVectorRegressor",
    "TwoPhaseRegressor",
    "WithTopicRegressor",
]
