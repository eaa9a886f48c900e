"""This learner carries a trained regressor over to new labels, of which there may be few."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from sts.arrays import Floats, Ints, State
from sts.learners.base import Learner
from sts.learners.folds import inner_folds, seed_of
from sts.learners.linear import LinearRegressor
from sts.learners.scaling import Scaling
from sts.learners.state import export_learner, restore_learner
from sts.learners.svr.kernel import Expansion, rbf, row_blocks

_FOLDS = 5
_LANDMARKS = 500
_PENALTIES = (100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1)
# Divided by the number of columns, which is their total variance.
_GAMMA = 0.25
# The best of several penalties is flattered by chance, so one standard error would be too few.
_STANDARD_ERRORS = 1.5
# With fewer yeses or noes, a gain rests on so few rows that its standard error means nothing.
_FEWEST_OF_AN_ANSWER = 20
_JITTER = 1e-8


@dataclass(eq=False, repr=False)
class AdaptedRegressor(Learner):
    """Fit a line through a base model's prediction, and a kernel ridge correction to that line.

    Cross-validation picks the correction's penalty by a lower bound on its gain over the line.

    Args:
        base: The model to adapt. Give a trained one as a `sklearn.frozen.FrozenEstimator`, which
            survives `clone`. Any other is fitted here; the default is a `LinearRegressor`.
        base_range: The lowest and highest value to which the base's prediction is clipped.
        random_state: The seed of the folds and of the rows that carry the correction.

    Attributes:
        penalty_: The chosen penalty. It is None if no gain is certain enough, and rows then keep
            the order that `base` gives them.
    """

    base: Any = None
    base_range: Sequence[float] | None = None
    random_state: int | None = 0

    _stored: ClassVar = {
        "slope_": float,
        "penalty_": float,
        "scaling_": Scaling,
        "correction_": Expansion,
    }

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to the table `X` and the scores `y`. Rows with equal `groups` stay in one fold."""
        from sklearn.base import clone

        table, target = self._training_table(X, y)
        self.base_ = LinearRegressor() if self.base is None else clone(self.base)
        self.base_.fit(table, target)
        # On matrices this small, threads spend longer waiting for each other than working.
        with threadpool_limits(1, "blas"):
            self._adapt(table, target, groups, seed_of(self.random_state))
        return self

    def _adapt(self, table: Floats, target: Floats, groups: ArrayLike | None, seed: int) -> None:
        columns = self._with_base_column(table)
        self.scaling_ = Scaling.standard(columns)
        scaled, gamma = self.scaling_.apply(columns), _GAMMA / columns.shape[1]

        # Nyström's approximation keeps the time linear in the rows, and the model small.
        landmarks = np.random.default_rng(seed).permutation(np.unique(scaled, axis=0))[:_LANDMARKS]
        values, vectors = np.linalg.eigh(rbf(landmarks, landmarks, gamma))
        whitening = vectors[:, values > _JITTER] / np.sqrt(values[values > _JITTER])
        blocks = row_blocks(len(table), len(landmarks))
        basis = np.concatenate([rbf(scaled[rows], landmarks, gamma) @ whitening for rows in blocks])
        design = np.column_stack([np.ones(len(table)), scaled[:, 0], basis])

        labels = np.unique(table, axis=0, return_inverse=True)[1] if groups is None else groups
        self.penalty_ = _choose_penalty(design, target, np.ravel(labels), seed)
        weights = _solve(design.T @ design, design.T @ target, self.penalty_)
        self.slope_ = float(weights[1])
        kept = slice(0 if self.penalty_ is None else None)
        self.correction_ = Expansion(
            landmarks[kept], (whitening @ weights[2:])[kept], float(weights[0]), gamma
        )

    def _predict(self, table: Floats) -> Floats:
        scaled = self.scaling_.apply(self._with_base_column(table))
        return self.slope_ * scaled[:, 0] + self.correction_(scaled)

    def fitted_state(self) -> State:
        """Return what `fit` learned, with the base unless that is stored as a frozen argument."""
        state = super().fitted_state()
        return state if self.base_ is self.base else state | {"base_": export_learner(self.base_)}

    def load_fitted_state(self, state: State) -> None:
        super().load_fitted_state(state)
        self.base_ = restore_learner(state["base_"]) if "base_" in state else self.base

    def _with_base_column(self, table: Floats) -> Floats:
        start = self.base_.predict(table)
        if self.base_range is not None:
            low, high = self.base_range
            start = np.clip(start, low, high)
        return np.column_stack([start, table])


def _choose_penalty(design: Floats, target: Floats, groups: Any, seed: int) -> float | None:
    group_ids = np.unique(groups, return_inverse=True)[1]
    folds = inner_folds(design, group_ids, min(_FOLDS, group_ids.max() + 1), seed)
    counts = np.unique(target, return_counts=True)[1]
    if folds is None or (len(counts) == 2 and counts.min() < _FEWEST_OF_AN_ANSWER):
        return None
    candidates = (None, *_PENALTIES)
    gram, moments = design.T @ design, design.T @ target
    errors = np.empty((len(candidates), len(target)))
    for fold in np.unique(folds):
        held, truth = design[folds == fold], target[folds == fold]
        rest = gram - held.T @ held, moments - held.T @ truth
        errors[:, folds == fold] = [
            (held @ _solve(*rest, each) - truth) ** 2 for each in candidates
        ]
    gains = errors[0] - errors
    bounds = [gain.sum() - _STANDARD_ERRORS * _error_of_sum(gain, group_ids) for gain in gains]
    return candidates[int(np.argmax(bounds))]


def _error_of_sum(values: Floats, group_ids: Ints) -> float:
    """Return the standard error by rows or by groups, whichever is larger.

    Rows of a group err together, but a few groups can also agree by chance.
    """
    centred = values - values.mean()
    by_group = np.bincount(group_ids, centred)
    return float(np.sqrt(max(centred @ centred, by_group @ by_group)))


def _solve(gram: Floats, moments: Floats, penalty: float | None) -> Floats:
    """Solve a ridge regression in which the first two weights, the line's, go unpenalised."""
    size = 2 if penalty is None else len(gram)
    ridge = np.diag([0.0, _JITTER, *[penalty] * (size - 2)])
    weights = np.zeros(len(gram))
    weights[:size] = np.linalg.solve(gram[:size, :size] + ridge, moments[:size])
    return weights
