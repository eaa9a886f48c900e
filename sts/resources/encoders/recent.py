"""Lets the feature groups of one model share a forward pass."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    """Keeps all that the last request gave, and earlier values up to `most_bytes` in all."""

    def __init__(self, most_bytes: int, size: Callable[[Value], int]) -> None:
        self._most_bytes = most_bytes
        self._size = size
        self._values: OrderedDict[Key, Value] = OrderedDict()
        self._bytes = 0

    def get(
        self, keys: Sequence[Key], compute: Callable[[list[Key]], Mapping[Key, Value]]
    ) -> list[Value]:
        distinct = dict.fromkeys(keys)
        if missing := [key for key in distinct if key not in self._values]:
            computed = compute(missing)
            self._values.update(computed)
            self._bytes += sum(map(self._size, computed.values()))
        for key in distinct:
            self._values.move_to_end(key)
        while self._bytes > self._most_bytes and len(self._values) > len(distinct):
            self._bytes -= self._size(self._values.popitem(last=False)[1])
        return [self._values[key] for key in keys]
