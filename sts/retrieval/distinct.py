"""Sets exact repeats aside, so that they cost nothing and crowd nothing out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sts.arrays import Ints
from sts.text.normalise import normalise

EMPTY = -1


@dataclass(frozen=True)
class Distinct:
    """Holds each text once as it was first spelt, and each row's number among them, or `EMPTY`."""

    texts: list[str]
    numbers: Ints

    @cached_property
    def counts(self) -> Ints:
        """Return how many rows each text has."""
        return np.bincount(self.numbers + 1, minlength=len(self.texts) + 1)[1:]

    def row(self, texts: Ints, repeats: Ints | int = 0) -> Ints:
        """Return the row in which each of these texts occurs after so many `repeats`."""
        return self._by_text[self._starts[texts] + repeats]

    def rows(self, texts: Ints, most: int | None = None) -> tuple[Ints, Ints]:
        """Return the rows of these texts, up to `most` each, and their texts' places in `texts`."""
        owners, repeats = spread(self.counts[texts].clip(max=most or len(self.numbers)))
        return self.row(texts[owners], repeats), owners

    @cached_property
    def _by_text(self) -> Ints:
        return np.argsort(self.numbers, kind="stable")

    @cached_property
    def _starts(self) -> Ints:
        return np.searchsorted(self.numbers[self._by_text], np.arange(len(self.texts)))


def collapse_repeats(texts: Iterable[str]) -> Distinct:
    """Group the texts that differ only in white space, typography or Unicode form."""
    spellings, known, numbers = list[str](), {"": EMPTY}, list[int]()
    for text in texts:
        numbers.append(known.setdefault(normalise(text), len(spellings)))
        if numbers[-1] == len(spellings):
            spellings.append(text)
    return Distinct(spellings, np.array(numbers, dtype=np.int32))


def spread(counts: Ints) -> tuple[Ints, Ints]:
    """Return each position as often as its count, and beside it the numbers up to that count."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
