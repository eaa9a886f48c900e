"""What the built-in learners share: checked input, and learned attributes that can be stored."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sts.arrays import Floats, State


class Learner(RegressorMixin, BaseEstimator):
    # The attributes that `fit` learns, with their types: JSON values, arrays, or flat dataclasses.
    _stored: ClassVar[Mapping[str, type]] = {}

    def fitted_state(self) -> State:
        check_is_fitted(self)
        state: State = {"n_features_in_": self.n_features_in_}
        if hasattr(self, "feature_names_in_"):
            state["feature_names_in_"] = self.feature_names_in_.tolist()
        for name, kind in self._stored.items():
            value = getattr(self, name)
            state[name] = dict(vars(value)) if is_dataclass(kind) else value
        return state

    def load_fitted_state(self, state: State) -> None:
        self.n_features_in_: int = state["n_features_in_"]
        if "feature_names_in_" in state:
            self.feature_names_in_: Any = np.array(state["feature_names_in_"], dtype=object)
        for name, kind in self._stored.items():
            setattr(self, name, kind(**state[name]) if is_dataclass(kind) else state[name])

    def _training_table(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        table, target = validate_data(self, X, y, dtype=np.float64, order="C", y_numeric=True)
        return table, np.asarray(target, dtype=np.float64)

    def _table(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)


class FlatKernelMixin:
    """The thesis's kernel is so flat that it underfits scikit-learn's small test tables."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.regressor_tags.poor_score = True
        return tags
