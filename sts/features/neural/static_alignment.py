"""Aligns the tokens of many pairs by their static vectors, in one compiled loop."""

from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Ints
from sts.encoders.static import StaticEncoder, Tokens
from sts.jit import kernel

TOKEN_MEASURES = ("cosine", "is_same", "follows", "precedes", "moved", "share")
# Among equally close tokens, the one at the nearest place wins.
_PULL_OF_PLACE = 0.02


class TokenMatches(NamedTuple):
    """Holds, for each token of texts that come two by two, its closest token in the other text.

    Attributes:
        partners: That token's position in its text.
        partner_ids: Its id.
        measures: A row of `TOKEN_MEASURES`: the cosine, whether it is the same token, whether the
            tokens before and after both are alike too, how far apart their places are, and the
            token's share of its text's weight.
        cosines: For each pair, the cosine of the two texts' vectors.
    """

    partners: Ints
    partner_ids: Ints
    measures: Floats
    cosines: Floats


def match_tokens(encoder: StaticEncoder, tokens: Tokens) -> TokenMatches:
    """Align texts 0 and 1, 2 and 3, and so on. Each must have a token."""
    count = len(tokens.ids)
    found = TokenMatches(
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.empty((count, len(TOKEN_MEASURES)), np.float32),
        np.empty(len(tokens.starts) // 2, np.float32),
    )
    _match(encoder.directions, encoder.weights, tokens.ids, tokens.starts, *found)
    return found


@kernel(fastmath=True)
def _match(
    directions: Floats,
    weights: Floats,
    ids: Ints,
    starts: Ints,
    partners: Ints,
    partner_ids: Ints,
    measures: Floats,
    cosines: Floats,
) -> None:
    for pair in range(len(cosines)):
        start, middle, end = starts[2 * pair], starts[2 * pair + 1], starts[2 * pair + 2]
        first, second = ids[start:middle], ids[middle:end]
        table = np.empty((len(first), len(second)), np.float32)
        for row in range(len(first)):
            for column in range(len(second)):
                table[row, column] = _dot(directions[first[row]], directions[second[column]])
        a, b = _total(directions, weights, first), _total(directions, weights, second)
        cosines[pair] = _dot(a, b) / max(np.sqrt(_dot(a, a) * _dot(b, b)), 1e-12)
        _choose(table, False, first, second, weights, start, partners, partner_ids, measures)
        _choose(table, True, second, first, weights, middle, partners, partner_ids, measures)


@kernel(fastmath=True)
def _choose(
    table: Floats,
    is_turned: bool,
    own: Ints,
    other: Ints,
    weights: Floats,
    start: int,
    partners: Ints,
    partner_ids: Ints,
    measures: Floats,
) -> None:
    """Fill in the matches of the text in the table's rows, or if it is turned, in its columns."""
    cosines = table.T if is_turned else table[:, :]
    total = 0.0
    for token in own:
        total += weights[token]
    for row in range(len(own)):
        best, best_value, best_moved = 0, -9.0, 0.0
        for column in range(len(other)):
            moved = abs((row + 0.5) / len(own) - (column + 0.5) / len(other))
            value = cosines[row, column] - _PULL_OF_PLACE * moved
            if value > best_value:
                best, best_value, best_moved = column, value, moved
        is_last, is_others_last = row == len(own) - 1, best == len(other) - 1
        found = measures[start + row]
        found[0], found[1] = cosines[row, best], own[row] == other[best]
        found[2] = cosines[row - 1, best - 1] if row and best else row == best
        found[3] = (
            is_last == is_others_last if is_last or is_others_last else cosines[row + 1, best + 1]
        )
        found[4], found[5] = best_moved, weights[own[row]] / total
        partners[start + row], partner_ids[start + row] = best, other[best]


@kernel(fastmath=True)
def _total(directions: Floats, weights: Floats, ids: Ints) -> Floats:
    total = np.zeros(directions.shape[1], np.float32)
    for token in ids:
        direction, weight = directions[token], weights[token]
        for position in range(len(total)):
            total[position] += weight * direction[position]
    return total


@kernel(fastmath=True)
def _dot(a: Floats, b: Floats) -> float:
    total = np.float32(0)
    for position in range(len(a)):
        total += a[position] * b[position]
    return total  # type: ignore[return-value]
