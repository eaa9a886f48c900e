"""Sets exact repeats aside, so that they cost nothing and crowd nothing out."""

from collections.abc import Iterable
from typing import NamedTuple

from sts.text.normalise import normalise


class Distinct(NamedTuple):
    """Holds each text once as it was first spelt, where it occurs, and where texts are empty."""

    texts: list[str]
    positions: list[list[int]]
    empty: list[int]


def collapse_repeats(texts: Iterable[str]) -> Distinct:
    """Group the texts that differ only in white space, typography or Unicode form."""
    spellings: dict[str, str] = {}
    positions: dict[str, list[int]] = {}
    for position, text in enumerate(texts):
        key = normalise(text)
        spellings.setdefault(key, text)
        positions.setdefault(key, []).append(position)
    empty = positions.pop("", [])
    return Distinct([spellings[key] for key in positions], list(positions.values()), empty)
