"""Nested state as JSON plus one file of arrays, neither of which can hold code."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ARRAY_MARK = "$array"


def pack(value: Any, arrays: dict[str, NDArray[Any]]) -> Any:
    """`value` as JSON, with each array moved into `arrays` and a reference left in its place."""
    if isinstance(value, np.ndarray):
        name = f"array_{len(arrays)}"
        arrays[name] = value
        return {_ARRAY_MARK: name}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {key: pack(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [pack(item, arrays) for item in value]
    return value


def unpack(value: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if isinstance(value, dict):
        if set(value) == {_ARRAY_MARK}:
            return arrays[value[_ARRAY_MARK]]
        return {key: unpack(item, arrays) for key, item in value.items()}
    if isinstance(value, list):
        return [unpack(item, arrays) for item in value]
    return value


def without_folders(value: Any) -> Any:
    """Settings with each absolute path cut to its last part, as a model travels to other people."""
    if isinstance(value, str):
        return PurePath(value).name if PurePath(value).is_absolute() else value
    if isinstance(value, Mapping):
        shortened = {without_folders(key): item for key, item in value.items()}
        if len(shortened) < len(value):  # Files of one name in two folders.
            numbered = enumerate(value.items(), start=1)
            shortened = {f"{without_folders(key)} #{n}": item for n, (key, item) in numbered}
        return {key: without_folders(item) for key, item in shortened.items()}
    if isinstance(value, list | tuple):
        return [without_folders(item) for item in value]
    return value
