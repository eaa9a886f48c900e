"""One-to-one word alignment: the most matches, stage by stage, and then the fewest chunks.

A link is two matches that are neighbours in both texts. Chunks are matches minus links, so the
search is for the most links. That is NP-hard, hence the limits below.
"""

import math
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment

from sts.support.arrays import Floats

Cell: TypeAlias = tuple[int, int]
"""A position in the first text and one in the second."""
Candidates: TypeAlias = Sequence[Sequence[int]]
"""For each stage and each word of the first text, its possible partners as a set of bits."""
_Trail: TypeAlias = "tuple[Cell, _Trail] | None"

_MAX_EXACT_WORDS = 128
_MAX_BRANCHES = 300
_BEAM_WIDTH = 4


def align_positions(candidates: Candidates, second_length: int) -> dict[Cell, int]:
    """The chosen matches, each with the number of its stage."""
    if max(len(candidates[0]), second_length) > _MAX_EXACT_WORDS:
        return beam_search(candidates)
    stages: dict[Cell, int] = {}
    earlier = [0] * len(candidates[0])
    for stage, partners in enumerate(candidates):
        for row, bits in enumerate(partners):
            if fresh := bits & ~earlier[row]:
                earlier[row] |= fresh
                while fresh:
                    column = fresh.bit_length() - 1
                    stages[row, column] = stage
                    fresh ^= 1 << column
    if len({row for row, _ in stages}) == len({column for _, column in stages}) == len(stages):
        return stages
    # A match outweighs all matches of later stages, and all links, put together.
    base = min(len(earlier), second_length) + 1
    worth = {cell: base ** (len(candidates) - stage) for cell, stage in stages.items()}
    return {cell: stages[cell] for cell in _branch_and_bound(worth, (len(earlier), second_length))}


def _branch_and_bound(worth: dict[Cell, int], shape: Cell) -> set[Cell]:
    """The matches of the greatest worth, where each link adds 1.

    Paying each match half of every link that it could be in leaves an assignment problem, whose
    optimum is an upper bound. Where half a link was paid in vain, one branch gives the link up and
    the other insists on it.
    """
    links = {(row, column) for row, column in worth if (row + 1, column + 1) in worth}
    weights = np.zeros(shape)
    for (row, column), value in worth.items():
        halves = ((row, column) in links) + ((row - 1, column - 1) in links)
        # Nearer partners win ties; the sum of these terms stays below a quarter.
        weights[row, column] = value + halves / 2 - abs(row - column) / (2 * _MAX_EXACT_WORDS) ** 2
    best: set[Cell] = set()
    best_value = 0
    branches = [(weights, links)]
    for _ in range(_MAX_BRANCHES):
        if not branches:
            break
        weights, links = branches.pop()
        rows, columns = linear_sum_assignment(weights, maximize=True)
        paid = weights[rows, columns].tolist()
        cells = zip(rows.tolist(), columns.tolist(), paid, strict=True)
        chosen = {(row, column) for row, column, weight in cells if weight}
        value = sum([worth[i, j] + ((i + 1, j + 1) in chosen) for i, j in chosen])
        if value > best_value:
            best, best_value = chosen, value
        if math.floor(sum(paid) + 0.3) > best_value:
            branches.extend(_split(weights, links, chosen))
    return best


def _split(
    weights: Floats, links: set[Cell], chosen: set[Cell]
) -> Iterator[tuple[Floats, set[Cell]]]:
    link = min((i, j) for i, j in links if ((i, j) in chosen) != ((i + 1, j + 1) in chosen))
    ends = [end for end in (link, (link[0] + 1, link[1] + 1)) if weights[end]]
    if len(ends) == 2:
        insisted = weights.copy()
        for row, column in ends:
            insisted[row, :] = insisted[:, column] = 0
            insisted[row, column] = weights[row, column]
        yield insisted, links
    given_up = weights.copy()
    for end in ends:
        given_up[end] -= 0.5
    yield given_up, links - {link}


def beam_search(candidates: Candidates) -> dict[Cell, int]:
    """A good alignment in time that grows with the length: left to right, a stage at a time."""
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
