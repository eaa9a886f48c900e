"""Writes rows in the format of a file's ending, whole or not at all."""

import json
import logging
import math
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np

from sts.data.tables.delimited import write_delimited
from sts.data.tables.grid import Cell, as_text
from sts.data.tables.jsonl import json_line, write_jsonl
from sts.data.tables.opening import ENDINGS, input_paths
from sts.data.tables.parquet import write_parquet
from sts.data.tables.table import Row, Table
from sts.data.tables.workbook import EXACT_DIGITS, check_row_count, write_workbook
from sts.errors import ConfigError, write_error
from sts.storage.atomic import atomic_file

log = logging.getLogger(__name__)


def target_file(target: str | Path | None) -> Path | None:
    """None for standard output."""
    return None if target is None or str(target) == "-" else Path(target).expanduser()


def output_format(path: Path) -> str:
    format = {**ENDINGS, ".txt": "tsv"}.get(path.suffix.lower())
    if format is None or path.is_dir():
        raise ConfigError(f"The output {path} must be a file that ends in {', '.join(ENDINGS)}.")
    return format


def check_target(flag: str, target: str | None, source: str) -> None:
    """Refuse, before the long work, a file that cannot or must not be written."""
    if (path := target_file(target)) is None:
        return
    output_format(path)
    if path.exists() and any(each.exists() and each.samefile(path) for each in input_paths(source)):
        raise ConfigError(f"{flag} would replace the input, {target}. Choose another name.")
    above = next(parent for parent in path.resolve().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=above).close()
    except OSError as error:
        raise write_error(target, error) from error


def check_fits(target: str | None, table: Table) -> None:
    """Refuse, before the long work, a format that cannot hold all the table's rows."""
    if (path := target_file(target)) and output_format(path) == "xlsx":
        check_row_count(table.has_header + len(table))


@contextmanager
def printed_file() -> Iterator[Path]:
    """Yield a path to write UTF-8 to; it is printed if the block ends without an error."""
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:
        path = Path(folder, "output")
        yield path
        sys.stdout.flush()
        with path.open("rb") as written:
            # Whatever the locale, except to a stream that takes only text, as in a notebook.
            if hasattr(sys.stdout, "buffer"):
                sys.stdout.buffer.writelines(written)
            else:
                sys.stdout.writelines(line.decode() for line in written)
        sys.stdout.flush()


_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?", re.ASCII)


def write_table(
    target: str | Path | None,
    names: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    like: Table | None = None,
    *,
    formula_guard: bool = True,
) -> None:
    """Stream `rows` to a file, or to standard output if `target` is None or `-`.

    Where each row starts with the cells of a row of a table, pass that as `like` to keep its
    conventions. A repeated name gets a number, so a new column never replaces one of the user's.
    """
    if like:
        _warn_of_taken_names(like, names)
    rows = ([_native(cell) for cell in row] for row in rows)
    if (path := target_file(target)) is None:
        format = like.grid.format if like and like.grid.format in ("csv", "jsonl") else "tsv"
        with printed_file() as staging:
            _write(staging, format, names, rows, like, "utf-8", formula_guard)
        return
    format = output_format(path)
    # Excel takes a CSV file for UTF-8 only if it has a byte-order mark.
    encoding = "utf-8-sig" if like and like.grid.from_spreadsheet else "utf-8"
    with atomic_file(path) as staging:
        _write(staging, format, names, rows, like, encoding, formula_guard)


def print_json_array(names: Sequence[str], rows: Iterable[Sequence[Cell]], like: Table) -> None:
    """As `write_table` to standard output, but as one array with an object for each row."""
    _warn_of_taken_names(like, names)
    with printed_file() as staging, staging.open("w", encoding="utf-8") as output:
        output.write("[")
        for number, content in enumerate(_json_objects(names, rows)):
            output.write((",\n" if number else "\n") + json.dumps(content))
        output.write("\n]\n")


def json_rows(table: Table, rows: Sequence[Row]) -> list[dict[str, Cell]]:
    """Each row's line, its text, and its cells by name."""
    objects = _json_objects(table.names, (row.cells for row in rows))
    return [
        {"line": row.line, "text": row.texts[0], "columns": columns}
        for row, columns in zip(rows, objects, strict=True)
    ]


def _json_objects(
    names: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> Iterator[dict[str, Cell]]:
    """The rows as a JSON Lines file would hold them."""
    distinct = _distinct(names)
    return (json.loads(json_line(distinct, list(map(_native, row)))) for row in rows)


def _warn_of_taken_names(table: Table, names: Sequence[str]) -> None:
    if taken := [name for name in names[len(table.names) :] if name in table.names]:
        message = "%s has its own %s. The new column of that name gets a number after it."
        log.warning(message, table.name, " and ".join(taken))


def _write(
    path: Path,
    format: str,
    names: Sequence[str],
    rows: Iterable[list[Cell]],
    like: Table | None,
    encoding: str,
    guard: bool,
) -> None:
    distinct = _distinct(names)
    if format == "jsonl":
        write_jsonl(path, distinct, rows)
    elif format == "parquet":
        write_parquet(path, distinct, rows, like.grid.arrow_types if like else ())
    else:
        # These formats allow blank and repeated names, so the user's own are given back as read.
        own = [column.name for column in like.columns] if like else []
        header = [[*own, *distinct[len(own) :]]] if not like or like.has_header else []
        if format == "xlsx":
            write_workbook(path, chain(header, (_with_numbers(row, like) for row in rows)))
        else:
            own_delimiter = like.grid.delimiter if like and like.grid.format == "csv" else None
            delimiter = "\t" if format == "tsv" else own_delimiter or ","
            decimal = _decimal_mark(like) if like else "."
            write_delimited(path, chain(header, rows), delimiter, decimal, encoding, guard)


def _distinct(names: Sequence[str]) -> list[str]:
    taken: list[str] = []
    for name in names:
        numbered = (f"{name}_{number}" for number in range(2, len(names) + 2))
        free = (each for each in numbered if each not in taken and each not in names)
        taken.append(next(free) if name in taken else name)
    return taken


def _native(cell: Cell) -> Cell:
    if isinstance(cell, np.generic):
        # By way of its shortest spelling, or a 32-bit 0.1 would become 0.10000000149011612.
        cell = float(str(cell)) if isinstance(cell, np.floating) else cell.item()
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def _with_numbers(row: list[Cell], like: Table | None) -> list[Cell]:
    """A CSV file's -3 is a number in a workbook. Its 007, and any of its texts, stay text."""
    if like and like.grid.format not in ("jsonl", "parquet", "xlsx"):
        for position, cell in enumerate(row[: len(like.columns)]):
            if position not in like.text_columns and _is_plain_number(as_text(cell)):
                row[position] = json.loads(cell)
    return row


def _is_plain_number(text: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(text)) and sum(map(str.isdigit, text)) <= EXACT_DIGITS


def _decimal_mark(table: Table) -> str:
    """That of the table's own numbers. Without any, semicolons stand for decimal commas."""
    if table.layout.decimal or not table.grid.delimiter:
        return table.layout.decimal or "."
    numbers = "".join(v for column in table.columns if column.is_numeric for v in column.values)
    return "," if table.grid.delimiter == ";" and "." not in numbers else "."
