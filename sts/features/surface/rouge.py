"""Computes ROUGE (Lin 2004) as a balanced F-measure, so that either text may be the reference."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import add

from sts.features.group import SimilarityGroup
from sts.features.surface.overlap import dice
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
    rows, columns = _with_gaps(first, set(second)), _with_gaps(second, set(first))
    worth = [run ** float(exponent) for run in range(min(len(rows), len(columns)) + 1)]
    # This is Lin's dynamic programme, row by row. A run of k matches is worth `worth[k]`.
    scores, runs, score = [0.0] * len(columns), [0] * len(columns), 0.0
    for word in rows:
        score, diagonal_score, diagonal_run = 0.0, 0.0, 0
        for column, other in enumerate(columns):
            above_score, above_run = scores[column], runs[column]
            if word == other:
                score = diagonal_score + (worth[diagonal_run + 1] - worth[diagonal_run])
                runs[column] = diagonal_run + 1
            else:
                score = above_score if above_score > score else score
                runs[column] = 0
            scores[column], diagonal_score, diagonal_run = score, above_score, above_run
    return float(score ** (1 / exponent))


def _with_gaps(words: Sequence[str], others: set[str]) -> list[str]:
    """Cut each stretch of words that the other text lacks to one, which breaks a run as well."""
    stretches = groupby(words, others.__contains__)
    return [word for is_shared, own in stretches for word in (own if is_shared else [next(own)])]
