"""Texts without their exact repeats, which cost nothing and crowd nothing out."""

from collections.abc import Iterable
from typing import NamedTuple

from sts.text.normalise import normalise


class Distinct(NamedTuple):
    texts: list[str]
    """As each was first spelt, in the order of first occurrence. None is empty."""
    positions: list[list[int]]
    """Of all the occurrences of each."""
    empty: list[int]
    """The positions of the empty texts, which match nothing."""


def collapse_repeats(texts: Iterable[str]) -> Distinct:
    """Texts are repeats if they differ only in white space, typography or Unicode form."""
    spellings: dict[str, str] = {}
    positions: dict[str, list[int]] = {}
    for position, text in enumerate(texts):
        key = normalise(text)
        spellings.setdefault(key, text)
        positions.setdefault(key, []).append(position)
    empty = positions.pop("", [])
    return Distinct([spellings[key] for key in positions], list(positions.values()), empty)
