"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sts.data.tables.decoding import TextFile
from sts.data.tables.grid import Absent, Cell, Grid, Record, as_text
from sts.errors import DataError

_ARRAY_ADVICE = " `jq -c '.[]' FILE` makes lines of an array of objects."
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


def read_jsonl(file: TextFile) -> Grid:
    names = tuple({key: None for _, content in _objects(file) for key in content})

    def records() -> Iterator[Record]:
        for number, content in _objects(file):
            yield number, [content.get(name, Absent.KEY) for name in names]

    return Grid("jsonl", records, names)


def write_jsonl(path: Path, names: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as output:
        output.writelines(f"{json_line(names, row)}\n" for row in rows)


def json_line(names: Sequence[str], row: Sequence[Cell]) -> str:
    content = {name: cell for name, cell in zip(names, row, strict=True) if cell is not Absent.KEY}
    try:
        return _encode(content)
    except ValueError:
        return _encode({name: _finite(cell) for name, cell in content.items()})


def _finite(cell: Cell) -> Cell:
    """JSON has no infinity, so a cell that holds one becomes text."""
    try:
        _encode(cell)
    except ValueError:
        return as_text(cell)
    return cell


def _objects(file: TextFile) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        try:
            content = json.loads(line)
            if "\\ud" in line.lower():
                json.dumps(content, ensure_ascii=False).encode()  # Refuses half a surrogate pair.
            if not isinstance(content, dict):
                raise ValueError(f"it is a {type(content).__name__}")
        except (ValueError, RecursionError) as error:
            advice = _ARRAY_ADVICE if line.lstrip().startswith("[") else ""
            raise DataError(
                f"{file.name}, line {number}: JSON Lines needs one whole JSON object on each line, "
                f"not {line.strip()[:40]!r} ({getattr(error, 'msg', error)}).{advice}"
            ) from error
        yield number, content
