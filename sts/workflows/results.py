"""Shows scores and rows alike in the results of the commands that read a user's file."""

from collections.abc import Iterable
from typing import Any

from sts.data.tables.table import Row, Table
from sts.text.display import one_line

_DECIMALS = 4


def rounded(score: float) -> float:
    """Round a score as results show it."""
    return round(score, _DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.


def shown_text(row: Row) -> str:
    """Return a row's text as a printed table shows it, with its note if it has one."""
    return one_line(row.texts[0]) + (f" [{row.note}]" if row.note else "")


def rows_at(table: Table, positions: Iterable[int]) -> dict[int, Row]:
    """Return some rows by their positions, from one pass through the table."""
    wanted = set(positions)
    rows = zip(range(max(wanted, default=-1) + 1), table, strict=False)
    return {position: row for position, row in rows if position in wanted}


def listed(values: Any) -> list[Any]:
    """Return a column of a data frame as a list, with None where a value is missing."""
    # Beside a gap, pandas would give the integers of some types of column as floats.
    gaps = values.isna().to_numpy()
    present = iter(values.take((~gaps).nonzero()[0]).tolist())
    return [None if is_gap else next(present) for is_gap in gaps.tolist()]


class Notes:
    """Marks and counts the rows that the reader skipped or cut. Without any, it adds nothing.

    Attributes:
        names: The name of the column of notes, if the results need one.
        skipped: The positions of the rows that get no score.
    """

    def __init__(self, table: Table | None = None) -> None:
        noted = table if table and table.has_notes else ()
        self.names = ("note",) if noted else ()
        self.skipped: set[int] = set()
        self._by_line: dict[int, tuple[str, bool]] = {}
        for position, row in enumerate(noted):
            if row.note:
                self._by_line[row.line] = row.note, row.skipped
            if row.skipped:
                self.skipped.add(position)

    def cells(self, row: Row) -> tuple[str | None, ...]:
        """Return the row's cells under `names`."""
        return (row.note or None,) * len(self.names)

    def as_json(self) -> dict[str, Any]:
        """Return the notes as a part of a JSON object."""
        notes = [
            {"line": line, "note": note, "skipped": skipped}
            for line, (note, skipped) in self._by_line.items()
        ]
        return {"notes": notes} if notes else {}

    def summary(self) -> str:
        """Return the sentences that a closing line needs, each after a space."""
        counts = {"Skipped": len(self.skipped), "Cut": len(self._by_line) - len(self.skipped)}
        return "".join(f" {verb} {count:,} row(s)." for verb, count in counts.items() if count)
