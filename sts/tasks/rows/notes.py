"""Marks and counts the rows of a file that the reader skipped or cut."""

from typing import Any

from sts.data.tables.table import Row, Table
from sts.wording import counted


class Notes:
    """Holds the notes on a table's rows. Without any, it adds nothing to a result.

    Attributes:
        names: The name of the column of notes, if the results need one.
        rows: The rows that have a note, by their positions.
        skipped: The positions of the rows that get no score.
    """

    def __init__(self, table: Table | None = None) -> None:
        noted = enumerate(table) if table and table.has_notes else ()
        self.rows = {at: row._replace(cells=(), texts=()) for at, row in noted if row.note}
        self.names = ("note",) if self.rows else ()
        self.skipped = {at for at, row in self.rows.items() if row.skipped}

    def cells(self, row: Row) -> tuple[str | None, ...]:
        """Return the row's cells under `names`."""
        return (row.note or None,) * len(self.names)

    def at(self, position: int) -> str | None:
        """Return the note on a row, if it has one."""
        return self.rows[position].note if position in self.rows else None

    def as_json(self) -> dict[str, Any]:
        """Return the notes as a part of a JSON object."""
        rows = self.rows.values()
        notes = [{"line": row.line, "note": row.note, "skipped": row.skipped} for row in rows]
        return {"notes": notes} if notes else {}

    def summary(self) -> str:
        """Return the sentences that a closing line needs, each after a space."""
        counts = {"Skipped": len(self.skipped), "Cut": len(self.rows) - len(self.skipped)}
        return "".join(f" {verb} {counted(own, 'row')}." for verb, own in counts.items() if own)
