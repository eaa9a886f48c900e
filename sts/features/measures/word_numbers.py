"""Numbers the words of many texts in compiled code. Making a string of every word, and looking it
up in a dictionary, would cost several times as much as counting n-grams."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from sts.features.measures.numbering import Numbered
from sts.support.arrays import Ints
from sts.text.words import word_lines

_SPACE, _NEWLINE = b" \n"


def number_words(texts: Sequence[str]) -> Numbered[str]:
    """The same as numbering `split_words` of each normalised text."""
    numbers, starts, distinct = _number(np.frombuffer(word_lines(texts), np.uint8), len(texts))
    return Numbered(numbers, starts, distinct.tobytes().decode().split())


@njit(cache=True, nogil=True)
def _number(lines: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """The words' numbers, each line's start among them, and the distinct words, spaced."""
    most = 0
    for position in range(1, len(lines)):
        most += (lines[position] <= _SPACE) & (lines[position - 1] > _SPACE)
    size = 1
    while size < 2 * most:
        size *= 2
    table = np.full(size, -1, np.int32)  # Open addressing.
    numbers, starts = np.empty(most, np.int64), np.zeros(count + 1, np.int64)
    distinct, offsets = np.empty(len(lines), np.uint8), np.zeros(most + 1, np.int64)
    line = words = known = position = 0
    while position < len(lines):
        start, code = position, 0
        while lines[position] > _SPACE:
            code = (code ^ lines[position]) * 16777619 & 0xFFFFFFFF  # FNV-1a.
            position += 1
        length = position - start
        if length:
            slot = (code ^ code >> 15) & (size - 1)
            while table[slot] >= 0:
                offset, same = offsets[table[slot]], 0
                while same < length and distinct[offset + same] == lines[start + same]:
                    same += 1
                if same == length and distinct[offset + same] == _SPACE:
                    break
                slot = (slot + 1) & (size - 1)
            if table[slot] < 0:
                for step in range(length):
                    distinct[offsets[known] + step] = lines[start + step]
                distinct[offsets[known] + length] = _SPACE
                table[slot], offsets[known + 1] = known, offsets[known] + length + 1
                known += 1
            numbers[words] = table[slot]
            words += 1
        if lines[position] == _NEWLINE:
            line += 1
            starts[line] = words
        position += 1
    return numbers, starts, distinct[: offsets[known]]
