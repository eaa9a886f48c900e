"""Computes ROUGE (Lin 2004) as a balanced F-measure, so that either text may be the reference."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from operator import add

import numpy as np

from sts.arrays import Floats, Ints
from sts.features.group import SimilarityGroup
from sts.features.numbering import number_pair
from sts.features.surface.overlap import dice
from sts.jit import kernel
from sts.text.sentence import Sentence
from sts.validation import check_flag, check_number

# ROUGE-SU4 counts single words, and ordered pairs of words with at most four others between them.
_SU4_SPAN = 5


@dataclass(eq=False, repr=False)
class Rouge(SimilarityGroup):
    """Gives ROUGE-1, ROUGE-2, ROUGE-W and ROUGE-SU4.

    Args:
        stem: Whether to compare stems, or else words.
        keep_stop_words: Whether stop words count.
        exponent: A run of k shared words is worth k ** exponent in ROUGE-W. 1 gives ROUGE-L.
    """

    source = "Lin 2004"

    stem: bool = True
    keep_stop_words: bool = True
    exponent: float = 2.0

    def columns(self) -> Sequence[str]:
        return ("rouge_1", "rouge_2", "rouge_w", "rouge_su4")

    def check_settings(self) -> None:
        check_flag("rouge.stem", self.stem)
        check_flag("rouge.keep_stop_words", self.keep_stop_words)
        check_number("rouge.exponent", self.exponent, 1, 10)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        one, other = (side.terms(self.stem, self.keep_stop_words) for side in (first, second))
        words = _overlap(one, other)
        bigrams = _overlap(_word_pairs(one, 1), _word_pairs(other, 1))
        skip_bigrams = _overlap(_word_pairs(one, _SU4_SPAN), _word_pairs(other, _SU4_SPAN))
        return (
            dice(*words),
            dice(*bigrams),
            dice(_weighted_subsequence(one, other, self.exponent), len(one), len(other)),
            dice(*map(add, words, skip_bigrams)),
        )


def _word_pairs(words: Sequence[str], span: int) -> list[tuple[str, str]]:
    """Return the ordered pairs of words that are at most `span` places apart."""
    pairs: list[tuple[str, str]] = []
    for distance in range(1, span + 1):
        pairs += zip(words, words[distance:], strict=False)
    return pairs


def _overlap(first: Sequence[Hashable], second: Sequence[Hashable]) -> tuple[int, int, int]:
    """Return how many items both hold, each occurrence counting once, and how many each holds."""
    mine, theirs = Counter(first), Counter(second)
    shared = sum([min(mine[item], theirs[item]) for item in mine.keys() & theirs.keys()])
    return shared, len(first), len(second)


def _weighted_subsequence(first: Sequence[str], second: Sequence[str], exponent: float) -> float:
    """Return the length of the one run that is worth as much as the best common subsequence."""
    # This is Python's power, since NumPy's rounds differently from one processor to another.
    worth = [run ** float(exponent) for run in range(min(len(first), len(second)) + 1)]
    return _best_worth(*number_pair(first, second), np.array(worth)) ** (1 / exponent)


@kernel()
def _best_worth(first: Ints, second: Ints, worth: Floats) -> float:
    """Run Lin's dynamic programme, row by row. A run of k matches is worth `worth[k]`."""
    scores, runs = np.zeros(len(second)), np.zeros(len(second), np.int64)
    score = 0.0
    for word in first:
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
    return score
