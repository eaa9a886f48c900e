"""Reads and writes JSON objects: one a line, or in one array, whose items then count as lines."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeAlias

from sts.data.tables.cells import Absent, Cell, RawTable, Record, as_text
from sts.data.tables.chats import is_chat
from sts.data.tables.decoding import TextFile
from sts.data.tables.spool import spooled_rows
from sts.errors import DataError

_Objects: TypeAlias = Iterator[tuple[int, dict[str, Any]]]

_OPENING_BYTES = 1 << 12
_SHAPES = "Give one object for each row, in lines or in an array (pandas: orient='records')."
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


def starts_as_json(file: TextFile) -> bool:
    """Return whether a file opens with an object, or with an array of them."""
    return _opening(file).startswith(('{"', '[{"'))


def read_json(file: TextFile, resources: ExitStack) -> RawTable:
    """Read a file of objects, with a column for each key that any of them has."""
    objects: Callable[[], _Objects] = partial(_line_items, file)
    if _opening(file).startswith("["):
        objects = resources.enter_context(spooled_rows(_array_items(file)))
    keys: dict[str, None] = {}
    for _, content in objects():
        if not keys and content and all(map(_is_nested, content.values())):
            raise DataError(f"{file.name} has its texts nested within an object. {_SHAPES}")
        if not content.keys() <= keys.keys():
            # The object with the most keys sets their order.
            keys = dict.fromkeys(
                [*content, *keys] if len(content) > len(keys) else [*keys, *content]
            )
    names = tuple(keys)

    def records() -> Iterator[Record]:
        for number, content in objects():
            yield number, [content.get(name, Absent.KEY) for name in names]

    return RawTable("jsonl", records, names)


def json_object(names: Sequence[str], row: Sequence[Cell]) -> str:
    """Return a row as a JSON object, on one line."""
    content = {name: cell for name, cell in zip(names, row, strict=True) if cell is not Absent.KEY}
    try:
        return _encode(content)
    except ValueError:
        return _encode({name: _finite(cell) for name, cell in content.items()})


def json_array(objects: Iterable[str]) -> Iterator[str]:
    """Yield the parts of an array of JSON objects, with one object a line."""
    yield "["
    yield from ((",\n" if number else "\n") + each for number, each in enumerate(objects))
    yield "\n]\n"


def _is_nested(cell: Cell) -> bool:
    return isinstance(cell, dict | list) and not is_chat(cell)


def _finite(cell: Cell) -> Cell:
    """Return a cell as text if it holds an infinity, which JSON lacks."""
    try:
        _encode(cell)
    except ValueError:
        return as_text(cell)
    return cell


def _opening(file: TextFile) -> str:
    """Return the start of a file without its white space."""
    with file.path.open("rb") as stream:
        start = stream.read(_OPENING_BYTES).decode(file.encoding, errors="replace")
    return "".join(start.removeprefix("\ufeff").split())


def _line_items(file: TextFile) -> _Objects:
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        try:
            yield number, _as_object(json.loads(line), _escapes_surrogates(line))
        except (ValueError, RecursionError) as error:
            raise DataError(
                f"{file.name}, line {number}: JSON Lines needs one whole JSON object on each line, "
                f"not {line.strip()[:40]!r} ({getattr(error, 'msg', error)}). {_SHAPES}"
            ) from error


def _array_items(file: TextFile) -> _Objects:
    text = "".join(file.lines(longest=-1))  # An array is often one long line.
    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{file.name} is not valid JSON ({error}). {_SHAPES}") from error
    has_surrogates = _escapes_surrogates(text)
    for number, item in enumerate(items, 1):
        try:
            yield number, _as_object(item, has_surrogates)
        except ValueError as error:
            raise DataError(
                f"{file.name}, item {number}: a JSON array needs one whole object for each row "
                f"({error})."
            ) from error


def _escapes_surrogates(source: str) -> bool:
    return "\\ud" in source or "\\uD" in source


def _as_object(content: Any, has_surrogates: bool) -> dict[str, Any]:
    if not isinstance(content, dict):
        raise ValueError(f"it is a {type(content).__name__}")
    if has_surrogates:
        json.dumps(content, ensure_ascii=False).encode()  # Refuses half a surrogate pair.
    return content
