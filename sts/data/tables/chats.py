"""Turns a list of chat messages into a text, with one line for each turn."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from sts.data.tables.cells import Cell, as_text

# The keys of a message's speaker and content, in OpenAI's, ShareGPT's and Gemini's format.
_SHAPES = (("role", "content"), ("from", "value"), ("role", "parts"), ("role", "tool_calls"))
_CALLS = ("tool_calls", "function_call")
_LONGEST_ATTACHMENT = 1000
_SHOWN_OF_ATTACHMENT = 100


def cell_text(cell: Cell) -> str:
    """Return the text that a cell stands for: a chat turn by turn, and all else as it is spelt."""
    if isinstance(cell, str):
        return cell
    return "\n".join(map(_turn, cell)) if is_chat(cell) else as_text(cell)


def is_chat(cell: Cell) -> bool:
    """Return whether a cell is a list of messages, each with a speaker and content."""
    return _is_list(cell) and all(isinstance(each, Mapping) and _shape(each) for each in cell)


def _is_list(value: Any) -> bool:
    # pandas holds a list from Arrow as an array.
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1


def _shape(message: Mapping[str, Any]) -> tuple[str, str] | None:
    shapes = (keys for keys in _SHAPES if message.get(keys[0]) is not None and keys[1] in message)
    return next(shapes, None)


def _turn(message: Mapping[str, Any]) -> str:
    speaker, content = _shape(message) or _SHAPES[0]
    said = " ".join(_content(message.get(key)) for key in dict.fromkeys([content, *_CALLS]))
    return " ".join([f"{message[speaker]}:", *said.split()])


def _content(value: Any) -> str:
    """Return a message's content as text. An image or a tool call is JSON, as it can differ too."""
    if _is_list(value):
        return " ".join(map(_content, value))
    if not isinstance(value, Mapping):
        return as_text(value)
    if isinstance(text := value.get("text"), str):
        return text
    spelt = json.dumps(_without_nulls(value), sort_keys=True, ensure_ascii=False, default=str)
    if len(spelt) <= _LONGEST_ATTACHMENT:
        return spelt
    return f"{spelt[:_SHOWN_OF_ATTACHMENT]} {hashlib.sha256(spelt.encode()).hexdigest()[:16]}"


def _without_nulls(value: Any) -> Any:
    """Drop the nulls with which Arrow fills in the keys that only other rows have."""
    if isinstance(value, Mapping):
        return {str(key): _without_nulls(own) for key, own in value.items() if own is not None}
    return list(map(_without_nulls, value)) if _is_list(value) else value
