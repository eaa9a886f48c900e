"""This module makes cross-validation folds that keep related rows together."""

import logging
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sts.arrays import Floats, Ints, Mask
from sts.errors import ConfigError, DataError

log = logging.getLogger(__name__)


def fold_ids(groups: ArrayLike, n_folds: int, seed: int, spread: Mask | None = None) -> Ints:
    """Return each row's fold, from 0. Rows with equal `groups` share one; sizes are balanced.

    The rows of the mask `spread`, such as those of a rare class, are dealt evenly among the folds.
    """
    if n_folds < 2:
        raise ConfigError(f"Cross-validation needs at least 2 folds, not {n_folds}.")
    _, group_of_row, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    if len(sizes) < n_folds:
        raise DataError(
            f"Cannot make {n_folds} folds from {len(sizes)} distinct rows or groups of rows. "
            "Use fewer folds or more data."
        )
    marked = np.zeros(len(sizes)) if spread is None else np.bincount(group_of_row, spread)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of_group = np.empty(len(sizes), dtype=np.int64)
    rows_in, marked_in = [0] * n_folds, [0] * n_folds
    for group in shuffled[np.lexsort((-sizes[shuffled], -marked[shuffled]))]:
        loads: list[Any] = list(zip(marked_in, rows_in, strict=True)) if marked[group] else rows_in
        fold = fold_of_group[group] = loads.index(min(loads))
        rows_in[fold] += int(sizes[group])
        marked_in[fold] += int(marked[group])
    return fold_of_group[group_of_row]


def inner_folds(table: Floats, groups: ArrayLike | None, n_folds: int, seed: int) -> Ints | None:
    """Return folds for a learner's own use, or None if no row can be held out.

    A tiny table gets fewer folds. Without `groups`, identical rows stay together.
    """
    if groups is None:
        groups = np.unique(table, axis=0, return_inverse=True)[1].ravel()
    ids = np.asarray(groups)
    if ids.shape != (len(table),):
        raise DataError(f"groups has shape {ids.shape}, but the table has {len(table)} rows.")
    distinct = len(np.unique(ids))
    if distinct < n_folds:
        log.warning("%d distinct rows or groups are too few for %d folds.", distinct, n_folds)
    return fold_ids(ids, min(n_folds, distinct), seed) if distinct > 1 else None


def seed_of(random_state: object) -> int:
    """Return an integer seed for anything that scikit-learn takes as a `random_state`."""
    from sklearn.utils import check_random_state

    return int(check_random_state(random_state).randint(2**31 - 1))
