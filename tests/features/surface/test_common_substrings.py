import pytest

from sts.features.surface.strings import longest_common_substring, tiled_length
from tests.features.random_texts import letter_pairs


def common_spans(first, second):
    """Longest first, then by position."""
    return [
        (set(range(i, i + length)), set(range(j, j + length)))
        for length in range(len(first), 0, -1)
        for i in range(len(first) - length + 1)
        for j in range(len(second))
        if first[i : i + length] == second[j : j + length]
    ]


def test_longest_common_substring_against_brute_force():
    for first, second in letter_pairs(300, 12, "ab🙂"):
        expected = max((len(span) for span, _ in common_spans(first, second)), default=0)
        assert longest_common_substring(first, second) == expected


@pytest.mark.parametrize("min_length", [1, 2, 3])
def test_tiling_against_brute_force(min_length):
    for first, second in letter_pairs(200, 20, "aab🙂"):
        tiled, other_tiled = set(), set()
        for span, other_span in common_spans(first, second):
            if len(span) >= min_length and not (span & tiled or other_span & other_tiled):
                tiled |= span
                other_tiled |= other_span
        assert tiled_length(first, second, min_length) == len(tiled)
