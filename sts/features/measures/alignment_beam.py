"""Word alignment for texts too long to search exactly."""

from collections.abc import Sequence
from operator import itemgetter
from typing import TypeAlias

Cell: TypeAlias = tuple[int, int]
"""A position in the first text and one in the second."""
_Trail: TypeAlias = "tuple[Cell, _Trail] | None"

_BEAM_WIDTH = 4


def beam_search(candidates: Sequence[Sequence[int]]) -> dict[Cell, int]:
    """Match from left to right, a stage at a time, preferring matches that prolong a chunk.

    `candidates` holds, for each stage and each word of the first text, the positions of its
    possible partners as a set of bits. Returns the chosen matches with their stages' numbers.
    """
    stages: dict[Cell, int] = {}
    partner: dict[int, int] = {}
    taken = 0
    for stage, partners in enumerate(candidates):
        # Each path holds its matches and links so far, the columns it has taken, and its cells.
        beam: list[tuple[tuple[int, int], int, _Trail]] = [((0, 0), taken, None)]
        for row, bits in enumerate(partners):
            if row in partner or not bits & ~taken:
                continue
            starts_link = partners[row + 1] >> 1 if row + 1 < len(partners) else 0
            extended = []
            for (matches, links), used, trail in beam:
                if not (free := bits & ~used):
                    extended.append(((matches, links), used, trail))
                    continue
                before = trail[0][1] if trail and trail[0][0] == row - 1 else partner.get(row - 1)
                linking = [] if before is None else [before + 1]
                linking += [partner[row + 1] - 1] if partner.get(row + 1) else []
                options = {column for column in linking if free >> column & 1}
                for column in sorted(options | {_lowest_bit(free & starts_link or free)}):
                    score = (matches + 1, links + linking.count(column))
                    extended.append((score, used | 1 << column, ((row, column), trail)))
            beam = sorted(extended, key=itemgetter(0), reverse=True)[:_BEAM_WIDTH]
        _, taken, trail = beam[0]
        while trail:
            (row, column), trail = trail
            partner[row], stages[row, column] = column, stage
    return stages


def _lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1
