"""Marks the words in which two texts differ, and leaves the texts as they were typed."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

from sts.text.exact import exact_spelling
from sts.text.frozen.words import UNSPACED_SCRIPTS
from sts.verdict.comparison import unaligned

_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}\u00ad]--[{UNSPACED_SCRIPTS}]]+"
_TOKEN = regex.compile(rf"{_LETTERS}(?:(?:['’]|(?<=\d)[.,](?=\d)){_LETTERS})*|\X", regex.VERSION1)


class Piece(NamedTuple):
    """Holds a stretch of a text, which is marked if the other text differs there."""

    text: str
    is_marked: bool


class Token(NamedTuple):
    """Holds a word, a number or a mark of a text: how it is compared, and where it stands."""

    key: str
    start: int
    end: int


def tokens(text: str) -> list[Token]:
    """Return all of a text but its spaces. Only typography, such as curly quotes, is ignored."""
    found = (Token(exact_spelling(each[0]), *each.span()) for each in _TOKEN.finditer(text))
    return [token for token in found if token.key]


def marked(first: str, second: str) -> tuple[list[Piece], list[Piece]]:
    """Split both texts into pieces. Those without a mark read the same in both, in one order.

    Unlike a verdict, this counts capitals, articles and punctuation.
    """
    mine, theirs = tokens(first), tokens(second)
    edits = list(unaligned([each.key for each in mine], [each.key for each in theirs]))
    return (
        _pieces(first, mine, (edit.first for edit in edits)),
        _pieces(second, theirs, (edit.second for edit in edits)),
    )


def _pieces(text: str, own: list[Token], changed: Iterable[range]) -> list[Piece]:
    pieces, done = [], 0
    for positions in filter(None, changed):
        start, end = own[positions[0]].start, own[positions[-1]].end
        pieces += [Piece(text[done:start], False), Piece(text[start:end], True)]
        done = end
    return [piece for piece in [*pieces, Piece(text[done:], False)] if piece.text]
