"""Orders rows by which of them should rather be kept."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from sts.arrays import Floats, Ints
from sts.data.tables import grid
from sts.data.tables.labels import parse_score
from sts.errors import DataError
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
    """Return numbers, or dates as numbers, with NaN for a blank. `place` names a faulty cell."""
    values, kinds = np.full(len(cells), np.nan), set()
    for at, cell in enumerate(cells):
        if is_missing(cell) or grid.is_missing(text := grid.as_text(cell).strip()):
            continue
        values[at] = parse_score(cell, decimal)
        kinds.add(is_date := np.isnan(values[at]))
        if is_date:
            with suppress(ValueError):
                moment = datetime.fromisoformat(
                    cell.isoformat() if isinstance(cell, date) else text
                )
                values[at] = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if np.isnan(values[at]) or len(kinds) > 1:
            raise DataError(
                f"{place(at)}: {text[:40]!r} cannot be ranked. The column must hold only numbers, "
                "or only dates such as 2024-12-31."
            )
    return values
