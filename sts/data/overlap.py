"""Finds the pairs that a test set shares with training data."""

import unicodedata
from collections.abc import Iterable
from itertools import chain

import regex

from sts.data.pairs import Pair, PairSet

# Marks are kept, as many scripts write their vowels with them.
_NOT_OF_A_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}]+|\p{Variation_Selector}")
_ASCII_NOT_OF_A_WORD = bytes(code for code in range(128) if not chr(code).isalnum())


def pair_key(pair: Pair) -> Pair:
    """Return a key that pairs share if they differ only in order, case, spacing and punctuation."""
    first, second = sorted(map(sentence_key, pair))
    return first, second


def count_overlap(test_pairs: Iterable[Pair], train_pairs: Iterable[Pair]) -> int:
    """Count the test pairs that also occur among the training pairs.

    Args:
        test_pairs: The pairs to count, repeats included.
        train_pairs: The pairs to look among, in either order and whatever their case, spacing and
            punctuation.

    Returns:
        The number of test pairs found.
    """
    seen = set(map(pair_key, train_pairs))
    return sum(pair_key(pair) in seen for pair in test_pairs)


def count_seen(test: PairSet, train: Iterable[PairSet], more: Iterable[Pair] = ()) -> int:
    """Count the pairs of `test` that are in `train` or among `more`, in any known translation."""
    trained_on = (pair for each in train for pair in (*each.pairs, *(each.originals or ())))
    seen = set(map(pair_key, chain(trained_on, more)))
    versions = zip(test.pairs, test.originals, strict=True) if test.originals else zip(test.pairs)
    return sum(not seen.isdisjoint(map(pair_key, each)) for each in versions)


def sentence_key(text: str) -> str:
    """Return a key that texts share if they differ only in case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    if folded.isascii():  # The same, ten times as fast.
        kept = folded.encode().translate(None, _ASCII_NOT_OF_A_WORD).decode()
    else:
        kept = _NOT_OF_A_WORD.sub("", folded)
    # A text of symbols alone has nothing else to be known by.
    return kept or "".join(folded.split())
