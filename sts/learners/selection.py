"""Feature selection searches the subsets of the columns by cross-validation."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from sts.arrays import Floats, Ints, Mask
from sts.errors import ConfigError
from sts.learners.base import Learner
from sts.learners.folds import inner_folds, seed_of
from sts.learners.phase_one import cross_fit
from sts.learners.scaling import Scaling
from sts.learners.standard import SupportVectorRegressor
from sts.learners.subsets import SubsetPlan, units
from sts.learners.svr.kernel import row_blocks
from sts.learners.svr.solver import Settings
from sts.validation import check_choice, check_integer

log = logging.getLogger(__name__)


@dataclass(eq=False, repr=False)
class FeatureSelectionRegressor(Learner):
    """Fit an SVR to the subset of the columns with the best cross-validated correlation.

    Args:
        search: "exhaustive" tries every subset, and "forward" adds columns while that helps.
        folds: The number of folds that score a subset.
        C: The SVRs' cost of an error, as in `SupportVectorRegressor`.
        gamma: The SVRs' kernel coefficient.
        epsilon: The size of an error that costs nothing.
        subsets_of: Whether subsets are made of "columns" or of whole feature "groups".
        max_subset_size: The most columns or groups in a subset, or None for any number.
        n_subsets: The size of a random sample of the subsets, or None for all of them.
        subset_limit: The number of subsets past which the learner refuses to start.
        n_jobs: The number of threads, or -1 for all cores. It does not change the result.
        random_state: The seed of the folds and of any sample.

    Attributes:
        subsets_: A mask of columns for each subset that was tried.
        scores_: The Pearson r of each subset's pooled held-out predictions, or NaN.
        selected_: The positions of the best subset's columns, or all if no subset has a score.
    """

    search: str = "exhaustive"
    folds: int = 5
    C: float = 1.0
    gamma: float = 0.01
    epsilon: float = 0.001
    subsets_of: str = "columns"
    max_subset_size: int | None = None
    n_subsets: int | None = None
    subset_limit: int = 4095
    n_jobs: int | None = -1
    random_state: int | None = 0

    _underfits = True
    _stored: ClassVar = {
        "subsets_": np.ndarray,
        "scores_": np.ndarray,
        "selected_": np.ndarray,
        "svr_": Learner,
    }

    def check_settings(self) -> None:
        """Raise a `ConfigError` for an argument that is wrong whatever the table."""
        Settings.checked(self.C, self.gamma, self.epsilon)
        check_integer("learner.folds", self.folds, low=2)
        check_choice("learner.search", self.search, ("exhaustive", "forward"))

    def check_columns(self, n_columns: int, column_groups: Sequence[str] | None = None) -> None:
        """Refuse a table with too many subsets for an exhaustive search."""
        self._plan(n_columns, column_groups)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        column_groups: Sequence[str] | None = None,
    ) -> Self:
        """Choose the columns, fit the SVR to them, and return this learner.

        Args:
            X: The feature table, with a row for each pair.
            y: The gold scores.
            groups: A label for each row. Rows with the same label stay in one fold; by default,
                identical rows do.
            column_groups: The feature group of each column, which `subsets_of="groups"` needs.
        """
        settings = Settings.checked(self.C, self.gamma, self.epsilon)
        seed = seed_of(self.random_state)
        table, target = self._training_table(X, y)
        plan = self._plan(table.shape[1], column_groups)
        folds = inner_folds(table, groups, self.folds, seed)
        scaled, scaled_target = (Scaling.minmax(each).apply(each) for each in (table, target))
        score = partial(_cross_validate, scaled, scaled_target, settings, folds, self.n_jobs)
        if self.search == "forward":
            self.subsets_, self.scores_ = _search_forward(plan, score)
        else:
            self.subsets_ = plan.subsets(seed)
            self.scores_ = score(self.subsets_)
        if np.isnan(self.scores_).all():
            log.warning("No subset has a cross-validated correlation, so all columns are kept.")
            self.selected_ = np.arange(table.shape[1])
        else:
            self.selected_ = np.flatnonzero(self.subsets_[np.nanargmax(self.scores_)])
        self.svr_ = SupportVectorRegressor(self.C, self.gamma, self.epsilon)
        self.svr_.fit(table[:, self.selected_], target)
        return self

    def _predict(self, table: Floats) -> Floats:
        return self.svr_.predict(table[:, self.selected_])

    def _plan(self, n_columns: int, column_groups: Sequence[str] | None) -> SubsetPlan:
        parts = units(self.subsets_of, n_columns, column_groups)
        plan = SubsetPlan(parts, self.max_subset_size, self.n_subsets, self.subset_limit)
        if self.search == "exhaustive":
            plan.check(" learner.search=forward has no limit.")
        elif self.search == "forward" and self.n_subsets is not None:
            raise ConfigError("learner.n_subsets applies only to learner.search=exhaustive.")
        return plan


def _search_forward(plan: SubsetPlan, score: Callable[[Mask], Floats]) -> tuple[Mask, Floats]:
    chosen, remaining = np.zeros_like(plan.units[0]), plan.units
    tried, scores, best = [], [], -np.inf
    for _ in range(plan.max_size):
        tried.append(remaining | chosen)
        scores.append(score(tried[-1]))
        if not (scores[-1] > best).any():
            break
        winner = np.nanargmax(scores[-1])
        chosen, best = tried[-1][winner], scores[-1][winner]
        remaining = np.delete(remaining, winner, axis=0)
    return np.concatenate(tried), np.concatenate(scores)


def _cross_validate(
    table: Floats,
    y: Floats,
    settings: Settings,
    folds: Ints | None,
    n_jobs: int | None,
    subsets: Mask,
) -> Floats:
    scores = np.full(len(subsets), np.nan)
    if folds is None or not np.ptp(y):
        return scores
    held_out = np.empty((len(table), len(subsets)), dtype=np.float32)
    for _models in cross_fit(table, y, subsets, settings, folds, n_jobs, held_out):
        pass
    direction = (y - y.mean()) / np.linalg.norm(y - y.mean())
    for block in row_blocks(len(subsets), len(table)):
        centred = held_out[:, block] - held_out[:, block].mean(axis=0, dtype=np.float64)
        norms = np.linalg.norm(centred, axis=0)
        products = np.einsum("i,ij->j", direction, centred)
        np.divide(products, norms, out=scores[block], where=norms > 0)
    # Constant columns predict each fold's median, whose correlation is an artefact of the folds.
    scores[~subsets[:, np.ptp(table, axis=0) > 0].any(axis=1)] = np.nan
    return scores
