"""Gradient-boosted trees, trained by LightGBM."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from sts.learners.arguments import choice, count, number
from sts.learners.base import Learner
from sts.learners.folds import seed_of
from sts.learners.forest import Forest
from sts.support.arrays import Floats
from sts.support.errors import ConfigError
from sts.support.parallel import worker_count

# LightGBM's threads spin while they wait. On a busy machine two of them are 50 times slower than
# one, which only a large table is worth risking.
_CELLS_PER_THREAD = 10_000_000


class BoostedRegressor(Learner):
    """LightGBM under its own argument names, with the same result for any `n_jobs`.

    `monotone_constraints` is 1 (rising), -1 (falling) or 0 for each column, or one value for all.
    """

    _stored: ClassVar[Mapping[str, type]] = {"forest_": Forest}

    def __init__(
        self,
        n_estimators: int = 500,
        learning_rate: float = 0.03,
        num_leaves: int = 15,
        max_depth: int = 6,
        min_child_samples: int = 5,
        subsample: float = 0.8,
        colsample_bytree: float = 0.5,
        reg_alpha: float = 0.0,
        reg_lambda: float = 5.0,
        extra_trees: bool = True,
        monotone_constraints: int | Sequence[int] | None = None,
        n_jobs: int | None = -1,
        random_state: int | None = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves
        self.max_depth = max_depth
        self.min_child_samples = min_child_samples
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.reg_alpha = reg_alpha
        self.reg_lambda = reg_lambda
        self.extra_trees = extra_trees
        self.monotone_constraints = monotone_constraints
        self.n_jobs = n_jobs
        self.random_state = random_state

    def check_columns(self, n_columns: int, column_groups: Sequence[str] | None = None) -> None:
        """Refuse a table that `monotone_constraints` does not fit."""
        self._constraints(n_columns)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        trees = self._train(*self._training_table(X, y)).dump_model()["tree_info"]
        self.forest_ = Forest.from_dump([tree["tree_structure"] for tree in trees])
        return self

    def predict(self, X: ArrayLike) -> Floats:
        table = self._table(X)
        return self.forest_(table)

    def _train(self, table: Floats, target: Floats) -> Any:
        import lightgbm

        choice("extra_trees", self.extra_trees, (True, False))
        subsample = number("subsample", self.subsample, positive=True, most=1)
        parameters = {
            "objective": "regression",
            "learning_rate": number("learning_rate", self.learning_rate, positive=True),
            "num_leaves": count("num_leaves", self.num_leaves, least=2),
            "max_depth": count("max_depth", self.max_depth, least=-1),
            "min_child_samples": count("min_child_samples", self.min_child_samples),
            # LightGBM fails on an empty bag.
            "subsample": subsample if subsample * len(table) >= 2 else 1.0,
            "subsample_freq": 1,
            "colsample_bytree": number(
                "colsample_bytree", self.colsample_bytree, positive=True, most=1
            ),
            "reg_alpha": number("reg_alpha", self.reg_alpha),
            "reg_lambda": number("reg_lambda", self.reg_lambda),
            "extra_trees": bool(self.extra_trees),
            "monotone_constraints": self._constraints(table.shape[1]),
            "seed": seed_of(self.random_state),
            "num_threads": min(worker_count(self.n_jobs or 1), 1 + table.size // _CELLS_PER_THREAD),
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        rounds = count("n_estimators", self.n_estimators)
        return lightgbm.train(parameters, lightgbm.Dataset(table, target), rounds)

    def _constraints(self, n_columns: int) -> list[int] | None:
        if self.monotone_constraints is None:
            return None
        signs = np.asarray(self.monotone_constraints)
        if signs.shape not in ((), (n_columns,)) or not np.isin(signs, (-1, 0, 1)).all():
            raise ConfigError(
                "learner.monotone_constraints must be 1, 0 or -1, or a list of those for each of "
                f"{n_columns} columns, not {self.monotone_constraints!r}."
            )
        return [int(sign) for sign in np.broadcast_to(signs, n_columns)]
