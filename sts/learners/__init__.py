"""Regressors from a table of numbers to a score, with scikit-learn's interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sts.learners.adapted import AdaptedRegressor
    from sts.learners.boosted import BoostedRegressor
    from sts.learners.ensemble import EnsembleRegressor
    from sts.learners.linear import LinearRegressor
    from sts.learners.pass_through import PassThroughRegressor
    from sts.learners.selection import FeatureSelectionRegressor
    from sts.learners.standard import SupportVectorRegressor
    from sts.learners.two_phase import TwoPhaseRegressor

__all__ = [
    "AdaptedRegressor",
    "BoostedRegressor",
    "EnsembleRegressor",
    "FeatureSelectionRegressor",
    "LinearRegressor",
    "PassThroughRegressor",
    "SupportVectorRegressor",
    "TwoPhaseRegressor",
]

_MODULES = {
    "AdaptedRegressor": "adapted",
    "BoostedRegressor": "boosted",
    "EnsembleRegressor": "ensemble",
    "FeatureSelectionRegressor": "selection",
    "LinearRegressor": "linear",
    "PassThroughRegressor": "pass_through",
    "SupportVectorRegressor": "svr",
    "TwoPhaseRegressor": "two_phase",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
