"""A user's rows in results: as JSON, on a terminal, and in a file that is not their own."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sts.data.formats.opening import input_paths
from sts.data.table import Row, Table
from sts.data.writing import json_objects, output_format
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
    objects = json_objects(table.names, (row.cells for row in rows))
    return [
        {"line": row.line, "text": row.texts[0], "columns": columns}
        for row, columns in zip(rows, objects, strict=True)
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
