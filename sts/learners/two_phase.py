"""Two-phase learning (Shareghi 2013) stacks one SVR on the SVRs of all column subsets."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from sts.arrays import Floats, Ints, Mask, State
from sts.errors import ConfigError
from sts.learners.base import Learner
from sts.learners.folds import inner_folds, seed_of
from sts.learners.phase_one import SubsetModels, cross_fit, fit_subsets
from sts.learners.scaling import Scaling
from sts.learners.subsets import SubsetPlan, units
from sts.learners.svr import solver
from sts.learners.svr.kernel import Expansion, row_blocks
from sts.learners.svr.solver import Settings
from sts.validation import check_choice, check_flag, check_integer

log = logging.getLogger(__name__)


def is_exact(choice: str, n_rows: int) -> bool:
    """Return whether this `phase_two_solver` uses the whole kernel matrix on so many rows."""
    if choice == "exact" and n_rows > solver.MOST_EXACT_ROWS:
        raise ConfigError(
            f"learner.phase_two_solver=exact takes at most {solver.MOST_EXACT_ROWS:,} rows, and "
            f"{n_rows:,} would need a matrix of {8e-9 * n_rows**2:,.0f} GB. Use auto."
        )
    return choice == "exact" or (choice == "auto" and n_rows <= solver.MOST_KERNEL_ROWS)


@dataclass(frozen=True)
class _PhaseTwo:
    """Phase two is stored with each support vector as the short row that it was predicted from."""

    inputs: Floats
    folds: Ints
    weights: Floats
    intercept: float
    gamma: float


@dataclass(eq=False, repr=False)
class TwoPhaseRegressor(Learner):
    """Fit an SVR to each subset of the columns, and then one SVR to their predictions.

    Args:
        C: Phase one's cost of an error, as in `SupportVectorRegressor`.
        gamma: Phase one's kernel coefficient.
        epsilon: The size of an error that costs phase one nothing.
        phase_two_C: Phase two's `C`, or None for that of phase one.
        phase_two_gamma: Phase two's `gamma`, or None for that of phase one.
        phase_two_epsilon: Phase two's `epsilon`, or None for that of phase one.
        out_of_fold: Whether phase two trains on held-out predictions. Otherwise it trains on
            those for phase one's own training rows, as in the thesis.
        folds: The number of folds for `out_of_fold`.
        subsets_of: Whether subsets are made of "columns" or of whole feature "groups".
        max_subset_size: The most columns or groups in a subset, or None for any number.
        n_subsets: The size of a random sample of the subsets, or None for all of them.
        subset_limit: The number of subsets past which the learner refuses to start.
        n_jobs: The number of threads, or -1 for all cores. It does not change the result.
        random_state: The seed of the folds and of any sample.
        phase_two_solver: "exact" uses the whole kernel matrix, "landmarks" approximates it, and
            "auto" chooses by the number of rows.
    """

    C: float = 1.0
    gamma: float = 0.01
    epsilon: float = 0.001
    phase_two_C: float | None = None
    phase_two_gamma: float | None = None
    phase_two_epsilon: float | None = None
    out_of_fold: bool = False
    folds: int = 5
    subsets_of: str = "columns"
    max_subset_size: int | None = None
    n_subsets: int | None = None
    subset_limit: int = 4095
    n_jobs: int | None = -1
    random_state: int | None = 0
    phase_two_solver: str = "auto"

    _underfits = True
    _stored: ClassVar = {
        "column_scaling_": Scaling,
        "target_scaling_": Scaling,
        "prediction_scaling_": Scaling,
        "phase_one_": SubsetModels,
        "phase_two_": _PhaseTwo,
    }

    @property
    def subsets_(self) -> Mask:
        """Return a mask of the columns for each phase-one model."""
        return self.phase_one_.subsets

    @property
    def n_fallbacks_(self) -> int:
        """Return how many subsets had too high a rank for the fast solver."""
        return self.phase_one_.n_fallbacks

    def check_settings(self) -> None:
        """Raise a `ConfigError` for an argument that is wrong whatever the table."""
        self._settings()
        check_flag("learner.out_of_fold", self.out_of_fold)
        check_integer("learner.folds", self.folds, low=2)
        solvers = ("auto", "exact", "landmarks")
        check_choice("learner.phase_two_solver", self.phase_two_solver, solvers)

    def check_columns(self, n_columns: int, column_groups: Sequence[str] | None = None) -> None:
        """Refuse a table with too many subsets."""
        self._plan(n_columns, column_groups)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        column_groups: Sequence[str] | None = None,
    ) -> Self:
        """Fit both phases, and return this learner.

        Args:
            X: The feature table, with a row for each pair.
            y: The gold scores.
            groups: A label for each row. Rows with the same label stay in one fold; by default,
                identical rows do.
            column_groups: The feature group of each column, which `subsets_of="groups"` needs.
        """
        first, second = self._settings()
        seed = seed_of(self.random_state)
        table, target = self._training_table(X, y)
        exact = is_exact(self.phase_two_solver, len(table))
        subsets = self._plan(table.shape[1], column_groups).subsets(seed)
        self.column_scaling_, self.target_scaling_ = Scaling.minmax(table), Scaling.minmax(target)
        table, target = self.column_scaling_.apply(table), self.target_scaling_.apply(target)

        folds = inner_folds(table, groups, self.folds, seed) if self.out_of_fold else None
        predictions = np.empty((len(table), len(subsets)), dtype=np.float32)
        self.fold_models_: list[SubsetModels] = []
        if folds is not None:
            self.fold_models_ += cross_fit(
                table, target, subsets, first, folds, self.n_jobs, predictions
            )
        fitted = predictions if folds is None else None
        self.phase_one_ = fit_subsets(table, target, subsets, first, self.n_jobs, fitted)
        if self.n_fallbacks_:
            log.info("%d of %d subsets needed a slower solver.", self.n_fallbacks_, len(subsets))

        scaling = self.prediction_scaling_ = Scaling.minmax(predictions)
        if exact:
            solution = solver.solve_full_rank(scaling.apply(predictions), target, second)
        else:  # The predictions are float32, and are only ever converted in blocks.
            solution = solver.solve_on_landmarks(
                lambda rows: scaling.apply(predictions[rows]), target, second, seed, "phase_two_C"
            )
        self.phase_two_ = _PhaseTwo(
            inputs=table[solution.rows],
            folds=np.zeros_like(solution.rows) if folds is None else folds[solution.rows],
            weights=solution.weights,
            intercept=solution.intercept,
            gamma=second.gamma,
        )
        self._expand_phase_two()
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike, **fit_params: Any) -> Floats:
        """Call `fit`, and then `transform` on the same table."""
        return self.fit(X, y, **fit_params).transform(X)

    def transform(self, X: ArrayLike) -> Floats:
        """Return phase one's predictions for `X` on the target's scale, a column a subset."""
        table = self._table(X)
        scaled = self.phase_one_.predict(self.column_scaling_.apply(table), self.n_jobs)
        return self.target_scaling_.invert(scaled)

    def _predict(self, table: Floats) -> Floats:
        scaled = np.empty(len(table))
        for rows in row_blocks(len(table), len(self.subsets_)):
            first = self.phase_one_.predict(self.column_scaling_.apply(table[rows]), self.n_jobs)
            scaled[rows] = self.expansion_(self.prediction_scaling_.apply(first))
        return self.target_scaling_.invert(scaled)

    def fitted_state(self) -> State:
        """Return what `fit` learned, with phase one's models for each fold."""
        state = super().fitted_state()
        return state | {"fold_models_": [dict(vars(models)) for models in self.fold_models_]}

    def load_fitted_state(self, state: State) -> None:
        super().load_fitted_state(state)
        self.fold_models_ = [SubsetModels(**models) for models in state["fold_models_"]]
        self._expand_phase_two()

    def _expand_phase_two(self) -> None:
        second = self.phase_two_
        points = np.empty((len(second.inputs), len(self.subsets_)))
        for fold, models in enumerate(self.fold_models_ or [self.phase_one_]):
            rows = second.folds == fold
            points[rows] = models.predict(second.inputs[rows], self.n_jobs)
        scaled = self.prediction_scaling_.apply(points)
        self.expansion_ = Expansion(scaled, second.weights, second.intercept, second.gamma)

    def _settings(self) -> tuple[Settings, Settings]:
        return Settings.checked(self.C, self.gamma, self.epsilon), Settings.checked(
            self.C if self.phase_two_C is None else self.phase_two_C,
            self.gamma if self.phase_two_gamma is None else self.phase_two_gamma,
            self.epsilon if self.phase_two_epsilon is None else self.phase_two_epsilon,
            prefix="phase_two_",
        )

    def _plan(self, n_columns: int, column_groups: Sequence[str] | None) -> SubsetPlan:
        parts = units(self.subsets_of, n_columns, column_groups)
        plan = SubsetPlan(parts, self.max_subset_size, self.n_subsets, self.subset_limit)
        plan.check()
        return plan
