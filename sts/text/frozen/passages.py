"""Measures the length of a text, and splits a long one into sentences by rule."""

import string
from collections.abc import Iterator
from itertools import pairwise

import regex

from sts.text.frozen.words import UNSPACED_SCRIPTS

# A piece is about one of an encoder's tokens, without the need for any encoder.
_PIECE = regex.compile(rf"[[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]{{1,8}}|\d{{1,2}}|\S", regex.V1)
_ABBREVIATION = r"\b(?:\p{L}|Mrs?|Ms|Dr|St|Prof|Jr|Sr|No|Inc|Ltd|Co|Corp|Fig|vs|al|approx)"
_SENTENCE_END = regex.compile(
    rf"(?<=(?:(?<!{_ABBREVIATION})\.|[!?؟।።])[\"'”’)\]]{{0,2}})\s+|(?<=[。！？])|\n[^\S\n]*\n"
)
# Where a sentence that is too long is cut, from the best place to the last resort.
_BREAKS = tuple(map(regex.compile, (r"\n", r"[;:]\s|；", r",\s|[，、]", r"\s", r"(?s:.)")))
_FEWEST_PIECES = 3
_LETTERS = string.ascii_letters.encode()


def length(text: str) -> int:
    """Return the number of pieces: short words, parts of long words and numbers, and marks."""
    return len(_PIECE.findall(text))


def is_longer(text: str, most: int) -> bool:
    """Tell whether a text has more than `most` pieces. This is quick for a short one."""
    if len(text) <= most:
        return False
    # Any other character ends one run of letters, and is one piece at most. A space is none.
    others = len(text.encode(errors="replace").translate(None, _LETTERS))
    bound = 1 + 2 * others - text.count(" ") + (len(text) - others) // 8
    return bound > most and length(text) > most


def split_sentences(text: str, most: int) -> list[str]:
    """Return all of a text as sentences, of which none has more than `most` pieces."""
    sentences: list[str] = []
    for part in filter(str.strip, _SENTENCE_END.split(text)):
        # The number of a list's item says nothing by itself.
        if sentences and not is_longer(sentences[-1], _FEWEST_PIECES - 1):
            part = f"{sentences.pop()} {part}"
        sentences += (each.strip() for each in _cut(part, most) if not each.isspace())
    return sentences


def windows(text: str, most: int) -> list[str]:
    """Cut a text after every `most` pieces. Words that are added to it change only the last."""
    starts = [piece.start() for piece in _PIECE.finditer(text)][most::most]
    return [text[start:end] for start, end in pairwise([0, *starts, len(text)])]


def _cut(text: str, most: int) -> Iterator[str]:
    """Halve a text at the best break near its middle, until every part is short enough."""
    if not is_longer(text, most):
        yield text
        return
    quarter, middle = len(text) // 4, len(text) // 2
    for pattern in _BREAKS:
        if ends := [each.end() for each in pattern.finditer(text, quarter, len(text) - quarter)]:
            end = min(ends, key=lambda position: abs(position - middle))
            yield from _cut(text[:end], most)
            yield from _cut(text[end:], most)
            return
