"""A user's rows in results: as JSON, on a terminal, and in a file that is not their own."""

import json
import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sts.data.formats.opening import input_paths
from sts.data.table import Row, Table
from sts.data.writing import output_format, write_table
from sts.support.errors import ConfigError
from sts.support.terminal import printable

log = logging.getLogger(__name__)

_LONGEST_SHOWN = 200


def shown(text: str) -> str:
    """On one line of bounded length, with control characters spelt out."""
    line = " ".join(text.split())
    line = line if len(line) <= _LONGEST_SHOWN else f"{line[:_LONGEST_SHOWN]}..."
    return printable(line)


def rounded(score: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(score, 4) + 0.0


def json_rows(table: Table, rows: Sequence[Row]) -> list[dict[str, Any]]:
    """By way of the JSON Lines writer, which settles repeated names, dates and missing cells."""
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:
        path = Path(folder, "rows.jsonl")
        write_table(path, table.names, (row.cells for row in rows), like=table)
        with path.open("rb") as lines:
            return [
                {"line": row.line, "text": row.texts[0], "columns": json.loads(line)}
                for row, line in zip(rows, lines, strict=True)
            ]


def check_target(flag: str, target: str | None, source: str) -> None:
    """Refuse, before the long work, a file that cannot or must not be written."""
    if target is None or target == "-":
        return
    path = Path(target).expanduser()
    output_format(path)
    if path.exists() and any(each.exists() and each.samefile(path) for each in input_paths(source)):
        raise ConfigError(f"{flag} would replace the input, {target}. Choose another name.")
    above = next(parent for parent in path.resolve().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=above).close()
    except OSError as error:
        raise ConfigError(f"Cannot write {target}: {error.strerror}.") from error


def warn_of_taken_names(table: Table, added: Sequence[str]) -> None:
    if taken := [name for name in added if name in table.names]:
        message = "%s has its own %s. The new column of that name gets a number after it."
        log.warning(message, table.name, " and ".join(taken))
