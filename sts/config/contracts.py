"""What a class in a config must offer, checked before the work in which a gap would show."""

from typing import Any

from sklearn.base import BaseEstimator, clone

from sts.features.group import FeatureGroup, SimilarityGroup
from sts.learners.state import can_export

_STORES_ARGUMENTS = "a constructor that stores each argument unchanged, under the same name"


def group_lacks(group: Any) -> str | None:
    if not isinstance(group, FeatureGroup):
        return "to be a subclass of sts.features.SimilarityGroup or FeatureGroup"
    if not _defines(group, "columns"):
        return "a method columns(self)"
    if isinstance(group, SimilarityGroup):
        if not any(_defines(group, name) for name in ("similarity", "similarities", "compute")):
            return "a method similarity(self, first, second)"
    elif not _defines(group, "compute"):
        return "a method compute(self, pairs)"
    try:
        group.get_params()
    except (AttributeError, RuntimeError):
        return _STORES_ARGUMENTS
    columns: Any = group.columns()
    if isinstance(columns, str) or not columns or not all(isinstance(c, str) for c in columns):
        return f"columns() to return a list of names, not {columns!r}"
    return None


def learner_lacks(learner: Any) -> str | None:
    if not isinstance(learner, BaseEstimator):
        return "to be a subclass of sklearn.base.BaseEstimator"
    methods = ["fit(self, X, y)", "predict(self, X)"]
    if can_export(learner):
        methods += ["fitted_state(self)", "load_fitted_state(self, state)"]
    for method in methods:
        if not hasattr(type(learner), method.partition("(")[0]):
            return f"a method {method}"
    try:
        clone(learner)
    except (AttributeError, RuntimeError):
        return _STORES_ARGUMENTS
    return None


def _defines(group: FeatureGroup, name: str) -> bool:
    method = getattr(type(group), name, None)
    inherited = (getattr(base, name, None) for base in (FeatureGroup, SimilarityGroup))
    return callable(method) and method not in inherited
