"""Phase one fits an SVR to each of many column subsets, and holds them all in a few arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from sts.arrays import Floats, Ints, Mask
from sts.learners.svr.kernel import row_blocks
from sts.learners.svr.solver import Settings, Solution, solve_low_rank, solve_without_matrix
from sts.parallel.cluster import current_cluster
from sts.parallel.executor import Executor, InProcess, Threads, threads, worker_count
from sts.progress import progress

_SUBSETS_PER_CHUNK = 16
_TERMS_PER_BATCH = 1024
_CELLS_IN_CACHE = 2**16
_CELLS_WORTH_THREADS = 2**23


@dataclass(frozen=True)
class SubsetModels:
    """The models' kernel terms lie end to end: model k has those from starts[k], at least one."""

    subsets: Mask
    points: Floats
    point_of_term: Ints
    weights: Floats
    starts: Ints
    intercepts: Floats
    gamma: float
    n_fallbacks: int

    def predict(self, table: Floats, n_jobs: int | None = 1) -> Floats:
        """Return a column of predictions for each model."""
        predictions = np.empty((len(table), len(self.subsets)))
        powers = np.column_stack([table * table, table, np.ones(len(table))])
        firsts = np.unique(self.starts[:-1] // _TERMS_PER_BATCH, return_index=True)[1]
        batches = list(pairwise([*firsts, len(self.subsets)]))
        executor: Executor = InProcess()
        if len(table) * len(self.weights) >= _CELLS_WORTH_THREADS:
            # A saved model's `n_jobs` was chosen for another machine, and not for a worker.
            count = None if n_jobs is None else min(worker_count(n_jobs), threads())
            executor = Threads(count, shares_memory=True)
        list(executor.map(lambda batch: self._predict_batch(powers, *batch, predictions), batches))
        return predictions

    def _predict_batch(self, powers: Floats, first: int, last: int, out: Floats) -> None:
        starts = self.starts[first : last + 1]
        terms = slice(starts[0], starts[-1])
        used = np.repeat(self.subsets[first:last], np.diff(starts), axis=0)
        points = self.points[self.point_of_term[terms]] * used
        # -gamma |x - point|^2 over each term's own columns is linear in x^2, x and 1.
        exponents = -self.gamma * np.vstack([used.T, -2 * points.T, (points * points).sum(axis=1)])
        for rows in row_blocks(len(powers), len(points), _CELLS_IN_CACHE):
            values = powers[rows] @ exponents
            np.exp(values, out=values)
            values *= self.weights[terms]
            sums = np.add.reduceat(values, starts[:-1] - starts[0], axis=1)
            out[rows, first:last] = sums + self.intercepts[first:last]


def fit_subsets(
    table: Floats,
    y: Floats,
    subsets: Mask,
    settings: Settings,
    n_jobs: int | None,
    fitted: Floats | None = None,
    description: str = "Fitting subsets",
) -> SubsetModels:
    """Fit every subset on a scaled table. `fitted`, if given, gets the models' fitted values."""
    chunks = row_blocks(len(subsets), 1, _SUBSETS_PER_CHUNK)
    solutions: list[Solution] = []
    executor = current_cluster() or Threads(n_jobs)  # The solvers release the GIL.
    work = partial(_fit_chunk, table, y, settings=settings, want_fitted=fitted is not None)
    with progress(description, len(subsets)) as advance:
        results = executor.map(work, (subsets[chunk] for chunk in chunks))
        for chunk, (solved, values) in zip(chunks, results, strict=True):
            solutions += solved
            if fitted is not None:
                fitted[:, chunk] = values
            advance(len(solved))
    rows, point_of_term = np.unique(
        np.concatenate([solution.rows for solution in solutions]), return_inverse=True
    )
    return SubsetModels(
        subsets=subsets,
        points=table[rows],
        point_of_term=point_of_term.astype(np.int32),
        weights=np.concatenate([solution.weights for solution in solutions]),
        starts=np.cumsum([0, *(len(solution.rows) for solution in solutions)]),
        intercepts=np.array([solution.intercept for solution in solutions]),
        gamma=settings.gamma,
        n_fallbacks=sum(solution.solver != "low_rank" for solution in solutions),
    )


def cross_fit(
    table: Floats,
    y: Floats,
    subsets: Mask,
    settings: Settings,
    folds: Ints,
    n_jobs: int | None,
    held_out: Floats,
) -> Iterator[SubsetModels]:
    """Yield the models fitted without each fold, and write their predictions for it."""
    n_folds = int(folds.max()) + 1
    for fold in range(n_folds):
        kept, left_out = folds != fold, np.flatnonzero(folds == fold)
        description = f"Fitting subsets, fold {fold + 1} of {n_folds}"
        models = fit_subsets(table[kept], y[kept], subsets, settings, n_jobs, None, description)
        for block in row_blocks(len(left_out), len(subsets)):
            held_out[left_out[block]] = models.predict(table[left_out[block]], n_jobs)
        yield models


def _fit_chunk(
    table: Floats, y: Floats, subsets: Mask, settings: Settings, want_fitted: bool
) -> tuple[list[Solution], Floats]:
    solutions = []
    fitted = np.empty((len(subsets), len(table) if want_fitted else 0), dtype=np.float32)
    for subset, values in zip(subsets, fitted, strict=True):
        part = table[:, subset]
        solved = solve_low_rank(part, y, settings)
        solution = solved[0] if solved else solve_without_matrix(part, y, settings)
        if not len(solution.rows):
            solution = replace(solution, rows=np.zeros(1, dtype=int), weights=np.zeros(1))
        solutions.append(solution)
        if want_fitted:
            values[:] = solved[1] if solved else solution.expansion(part, settings.gamma)(part)
    return solutions, fitted.T
