"""Keeps a spreadsheet from running a text in a CSV or TSV file as a formula."""

import logging
import re
from collections.abc import Sequence

from sts.data.tables.cells import Cell, as_text, is_number
from sts.wording import counted

log = logging.getLogger(__name__)

_FORMULA_START = re.compile(r"\s*[=+\-@]")


def without_formula_guard(text: str) -> str:
    """Return a text without the apostrophe that `FormulaGuard` puts before a formula."""
    return text[1:] if text.startswith("'") and _FORMULA_START.match(text, 1) else text


class FormulaGuard:
    """Puts an apostrophe before each text that a spreadsheet would run, and counts those cells."""

    def __init__(self, is_on: bool) -> None:
        self._is_on, self._count = is_on, 0

    def __call__(self, row: Sequence[Cell]) -> Sequence[Cell]:
        """Return the row with its cells guarded."""
        return list(map(self._guarded, row)) if self._is_on else row

    def report(self, output: str, has_flag: bool) -> None:
        """Warn of the cells that were changed, and name the flag if the command has it."""
        if self._count:
            advice = ", and --no-formula-guard leaves it out" if has_flag else ""
            log.warning(
                f"{output}: put an apostrophe before {counted(self._count, 'cell')} starting with "
                "=, +, - or @, which a spreadsheet would run as a formula. xlsx, JSON and Parquet "
                f"need none{advice}."
            )

    def _guarded(self, cell: Cell) -> Cell:
        if isinstance(cell, float):
            return cell
        text = as_text(cell)
        if not _FORMULA_START.match(text) or is_number(text):
            return text
        self._count += 1
        return f"'{text}"
