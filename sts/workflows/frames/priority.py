"""Orders rows by which of them should rather be kept."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sts.arrays import Floats, Ints
from sts.data.tables.ranks import exact_ranks
from sts.model.inputs import is_missing
from sts.validation import invalid
from sts.workflows.frames.records import Records, column_position


def priority_column(keep: str) -> str | None:
    """Check a choice of rows to keep, and return the column that it names, if any."""
    rule, _, column = str(keep).partition(":")
    if keep not in ("first", "last", "longest") and not (rule in ("max", "min") and column):
        raise invalid("The row to keep", keep, "first, last, longest, max:COLUMN or min:COLUMN")
    return column or None


def keeping_order(records: Records, keep: str) -> Ints:
    """Return the rows' positions, the most preferred first. The earlier row wins a tie."""
    frame, positions = records.frame, np.arange(len(records.texts))
    if column := priority_column(keep):
        cells = frame.iloc[:, column_position(frame, column)].tolist()
        values = ordered_values(cells, lambda at: f"Row {at + 1} of the column {column}")
        return np.argsort(values if keep.startswith("min") else -values, kind="stable")
    if keep == "longest":
        return np.argsort([-len(text.strip()) for text in records.texts], kind="stable")
    return positions if keep == "first" else positions[::-1]


def ordered_values(
    cells: Sequence[Any], place: Callable[[int], str], decimal: str | None = None
) -> Floats:
    """Return the exact rank of each number or date, or NaN for a blank. `place` names a cell."""
    return exact_ranks([None if is_missing(cell) else cell for cell in cells], place, decimal)
