"""ROUGE (Lin 2004). The balanced F-measure is the same whichever text is the reference."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from sts.arrays import Floats, Ints
from sts.features.group import SimilarityGroup
from sts.features.numbering import Numbered, number
from sts.features.surface.overlap import dice, ngrams
from sts.text.sentence import SentencePair
from sts.validation import (
    check_flag,
    check_number,
)


@njit(cache=True, nogil=True)
def shared_word_pairs(
    words: Ints, starts: Ints, vocabulary: int, nearest: int, farthest: int
) -> Floats:
    """How many ordered pairs of words, `nearest` to `farthest` places apart, both texts hold.

    Each occurrence counts once. Pairs 0 places apart are single words, and 1 apart are bigrams.
    The pairs that begin with one word are counted together, so the time is linear.
    """
    shared = np.zeros(len(starts) // 2)
    # Each word's positions in the current two texts, as a chain from the last to the first.
    last, previous = np.full(vocabulary, -1), np.empty(len(words), np.int64)
    unmatched = np.zeros(vocabulary, np.int64)
    for pair in range(len(shared)):
        start, middle, end = starts[2 * pair], starts[2 * pair + 1], starts[2 * pair + 2]
        for position in range(start, end):
            previous[position], last[words[position]] = last[words[position]], position
        for latest in range(middle, end):
            if last[words[latest]] != latest:
                continue
            position = latest
            while position >= middle:
                for follower in range(position + nearest, min(position + farthest + 1, end)):
                    unmatched[words[follower]] += 1
                position = previous[position]
            while position >= start:
                for follower in range(position + nearest, min(position + farthest + 1, middle)):
                    if unmatched[words[follower]]:
                        unmatched[words[follower]] -= 1
                        shared[pair] += 1
                position = previous[position]
            position = latest
            while position >= middle:
                for follower in range(position + nearest, min(position + farthest + 1, end)):
                    unmatched[words[follower]] = 0
                position = previous[position]
    return shared


@njit(cache=True, nogil=True)
def weighted_subsequences(words: Ints, starts: Ints, worth: Floats) -> Floats:
    """Lin's dynamic programme for the common subsequence, where a run of k matches is `worth[k]`.

    `worth` must reach the length of the longest text.
    """
    best = np.zeros(len(starts) // 2)
    scores, runs = np.zeros(len(worth)), np.zeros(len(worth), np.int64)
    for pair in range(len(best)):
        second = words[starts[2 * pair + 1] : starts[2 * pair + 2]]
        for column in range(len(second)):
            scores[column], runs[column] = 0.0, 0
        for word in words[starts[2 * pair] : starts[2 * pair + 1]]:
            score, diagonal_score, diagonal_run = 0.0, 0.0, 0
            for column in range(len(second)):
                above_score, above_run = scores[column], runs[column]
                if word == second[column]:
                    score = diagonal_score + (worth[diagonal_run + 1] - worth[diagonal_run])
                    runs[column] = diagonal_run + 1
                else:
                    score = max(above_score, score)
                    runs[column] = 0
                scores[column], diagonal_score, diagonal_run = score, above_score, above_run
            best[pair] = score
    return best


_MAX_GAP = 4


class RougeScore(NamedTuple):
    """How much two texts share, out of how much each holds."""

    shared: float
    reference_size: int
    candidate_size: int

    @property
    def recall(self) -> float:
        return self.shared and self.shared / self.reference_size

    @property
    def precision(self) -> float:
        return self.shared and self.shared / self.candidate_size

    @property
    def f_measure(self) -> float:
        return dice(*self)


def rouge_n(reference: Sequence[str], candidate: Sequence[str], size: int) -> RougeScore:
    texts = number([list(ngrams(reference, size)), list(ngrams(candidate, size))])
    return _only(_word_pairs(texts, 0, 0))


def rouge_su(
    reference: Sequence[str], candidate: Sequence[str], max_gap: int = _MAX_GAP
) -> RougeScore:
    """Single words, and ordered pairs of words with at most `max_gap` others between them."""
    texts = number([reference, candidate])
    return _only(_word_pairs(texts, 0, 0) + _word_pairs(texts, 1, max_gap + 1))


def rouge_w(reference: Sequence[str], candidate: Sequence[str], exponent: float) -> RougeScore:
    """The longest common subsequence, in which a run of k words is worth k ** exponent."""
    return _only(_subsequences(number([reference, candidate]), exponent))


def _word_pairs(texts: Numbered[Any], nearest: int, farthest: int) -> Floats:
    shared = shared_word_pairs(texts.numbers, texts.starts, len(texts.items), nearest, farthest)
    distances = np.arange(nearest, farthest + 1)[:, None]
    return _counts(shared, np.maximum(texts.lengths - distances, 0).sum(axis=0))


def _subsequences(texts: Numbered[Any], exponent: float) -> Floats:
    # Python's power, since NumPy's rounds differently from one processor to another.
    worth = [run ** float(exponent) for run in range(texts.lengths.max() + 1)]
    best = weighted_subsequences(texts.numbers, texts.starts, np.array(worth))
    return _counts(np.array([each ** (1 / exponent) for each in best.tolist()]), texts.lengths)


def _counts(shared: Floats, sizes: Ints) -> Floats:
    """A row for each field of `RougeScore`, and a column for each pair."""
    return np.array([shared, sizes[::2], sizes[1::2]])


def _only(counts: Floats) -> RougeScore:
    shared, reference_size, candidate_size = counts[:, 0].tolist()
    return RougeScore(shared, int(reference_size), int(candidate_size))


class Rouge(SimilarityGroup):
    source = "Lin 2004"

    def __init__(
        self, stem: bool = True, keep_stop_words: bool = True, exponent: float = 2.0
    ) -> None:
        self.stem = stem
        self.keep_stop_words = keep_stop_words
        self.exponent = exponent

    def columns(self) -> Sequence[str]:
        return ("rouge_1", "rouge_2", "rouge_w", "rouge_su4")

    def prepare(self) -> None:
        check_flag("rouge.stem", self.stem)
        check_flag("rouge.keep_stop_words", self.keep_stop_words)
        check_number("rouge.exponent", self.exponent, 1, 10)

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        texts = number(
            [side.terms(self.stem, self.keep_stop_words) for pair in pairs for side in pair]
        )
        words = _word_pairs(texts, 0, 0)
        shared, reference_sizes, candidate_sizes = np.stack(
            [
                words,
                _word_pairs(texts, 1, 1),
                _subsequences(texts, self.exponent),
                words + _word_pairs(texts, 1, _MAX_GAP + 1),
            ],
            axis=-1,
        )
        return 2 * shared / np.maximum(reference_sizes + candidate_sizes, 1)
