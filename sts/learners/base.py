"""The built-in learners share a base class that checks their input and stores what they learn."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sts.arrays import Floats, State
from sts.estimator import Estimator
from sts.learners.state import export_learner, restore_learner


class Learner(Estimator):
    """A learner is a regressor whose fitted attributes can be saved without pickle."""

    # What `fit` learns, with the types: JSON values, arrays, flat dataclasses or other learners.
    _stored: ClassVar[Mapping[str, type]] = {}
    # The thesis's kernel, for one, is too flat for the small tables of scikit-learn's checks.
    _underfits: ClassVar[bool] = False

    def check_settings(self) -> None:
        """Raise a `ConfigError` for an argument that is wrong whatever the table."""

    def predict(self, X: ArrayLike) -> Floats:
        """Return a score for each row of `X`, which has the columns of the training table."""
        return self._predict(self._table(X))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the R² of the predictions for `X` against `y`, as any regressor's `score` does."""
        from sklearn.metrics import r2_score

        return float(r2_score(y, self.predict(X), sample_weight=sample_weight))

    def fitted_state(self) -> State:
        """Return what `fit` learned, as nested JSON values and arrays."""
        self._check_fitted()
        state: State = {"n_features_in_": self.n_features_in_}
        if hasattr(self, "feature_names_in_"):
            state["feature_names_in_"] = self.feature_names_in_.tolist()
        for name, kind in self._stored.items():
            value = getattr(self, name)
            if kind is Learner:
                value = export_learner(value)
            state[name] = dict(vars(value)) if is_dataclass(kind) else value
        return state

    def load_fitted_state(self, state: State) -> None:
        """Restore the `state` that `fitted_state` returned."""
        self.n_features_in_: int = state["n_features_in_"]
        if "feature_names_in_" in state:
            self.feature_names_in_: Any = np.array(state["feature_names_in_"], dtype=object)
        for name, kind in self._stored.items():
            value = restore_learner(state[name]) if kind is Learner else state[name]
            setattr(self, name, kind(**value) if is_dataclass(kind) else value)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.target_tags.required = "regressor", True
        tags.regressor_tags = RegressorTags(poor_score=self._underfits)
        return tags

    def _predict(self, table: Floats) -> Floats:
        raise NotImplementedError

    def _training_table(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        from sklearn.utils.validation import validate_data

        self.check_settings()
        table, target = validate_data(self, X, y, dtype=np.float64, order="C", y_numeric=True)
        return table, np.asarray(target, dtype=np.float64)

    def _table(self, X: ArrayLike) -> Floats:
        """Return `X` as a table. A model's own tables are valid already, and skip scikit-learn."""
        self._check_fitted()
        if (
            type(X) is np.ndarray
            and X.dtype == np.float64
            and X.shape[1:] == (self.n_features_in_,)
            and X.size
            and np.isfinite(X).all()
            and not hasattr(self, "feature_names_in_")
        ):
            return np.ascontiguousarray(X)
        from sklearn.utils.validation import validate_data

        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    def _check_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            from sklearn.utils.validation import check_is_fitted

            check_is_fitted(self)
