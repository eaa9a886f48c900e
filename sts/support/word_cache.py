"""Remembers a function's value for each word, in memory that a growing vocabulary cannot fill."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

MOST_WORDS = 100_000
LONGEST_WORD = 40


class WordCache(dict[str, Value]):
    """Starts afresh when full. The common words are soon back, and a hit needs no bookkeeping,
    which makes it much cheaper than one of `lru_cache`."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self._function = function

    def __missing__(self, word: str) -> Value:
        value = self._function(word)
        if len(word) <= LONGEST_WORD:
            if len(self) >= MOST_WORDS:
                self.clear()
            self[word] = value
        return value


def word_cache(function: Callable[[str], Value]) -> Callable[[str], Value]:
    """For a function of one word. One with more arguments takes a bounded `lru_cache`."""
    return WordCache(function).__getitem__
