"""Splits a prediction among the feature groups, by their Shapley values."""

from collections.abc import Callable, Sequence
from math import comb

import numpy as np

from sts.arrays import Floats, Ints

Predict = Callable[[Floats], Floats]

_BACKGROUND_ROWS = 16
# One explanation may take this many predictions, which covers every subset of nine groups.
_BUDGET = 8_192


def typical_rows(gold: Floats) -> Ints:
    """Return a few rows whose labels are spread as all are."""
    count = min(_BACKGROUND_ROWS, len(gold))
    ranks = (2 * np.arange(count) + 1) * len(gold) // max(1, 2 * count)
    return np.argsort(gold, kind="stable")[ranks]


def shapley_values(
    predict: Predict, row: Floats, background: Floats, column_groups: Sequence[str]
) -> tuple[float, dict[str, float]]:
    """Return the background's mean prediction, and what each group adds to reach the row's.

    A group that is left out takes its values from the background rows.
    """
    names = list(dict.fromkeys(column_groups))
    group_of = np.array([names.index(name) for name in column_groups])
    method = _exact if len(background) << len(names) <= _BUDGET else _sampled
    values = method(predict, row, background, group_of, len(names))
    return float(predict(background).mean()), dict(zip(names, values.tolist(), strict=True))


def _exact(predict: Predict, row: Floats, background: Floats, group_of: Ints, count: int) -> Floats:
    subsets = np.arange(1 << count)
    has = (subsets[:, None] >> np.arange(count) & 1).astype(bool)
    mixed = np.where(has[:, None, group_of], row, background)
    worth = predict(mixed.reshape(-1, len(row))).reshape(len(subsets), -1).mean(axis=1)
    weight_by_size = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    values = np.empty(count)
    for group in range(count):
        without = subsets[~has[:, group]]
        gains = worth[without | 1 << group] - worth[without]
        values[group] = gains @ weight_by_size[has[without].sum(axis=1)]
    return values


def _sampled(
    predict: Predict, row: Floats, background: Floats, group_of: Ints, count: int
) -> Floats:
    """Walk from each background row to `row` a group at a time, in seeded orders and in reverse.

    Each walk's steps add up to the whole way, and so do their means.
    """
    orders = max(1, _BUDGET // (2 * len(background) * (count + 1)))
    in_order = np.tile(np.arange(count), (orders * len(background), 1))
    turns = np.random.default_rng(0).permuted(in_order, axis=1)
    turns = np.concatenate([turns, count - 1 - turns])
    starts = np.tile(background, (2 * orders, 1))
    taken = turns[:, None, group_of] < np.arange(count + 1)[:, None]
    mixed = np.where(taken, row, starts[:, None])
    steps = np.diff(predict(mixed.reshape(-1, len(row))).reshape(len(turns), -1), axis=1)
    return np.take_along_axis(steps, turns, axis=1).mean(axis=0)
