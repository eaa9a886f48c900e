"""ROUGE (Lin 2004). The balanced F-measure is the same whichever text is the reference."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from sts.features.group import SimilarityGroup
from sts.features.measures.numbering import Numbered, number
from sts.features.measures.overlap import dice, ngrams
from sts.features.options import require_flags, require_number, terms
from sts.support.arrays import Floats, Ints
from sts.text.sentence import Sentence, SentencePair
from sts.text.words import stem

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
    from sts.features.measures.rouge_counts import shared_word_pairs

    shared = shared_word_pairs(texts.numbers, texts.starts, len(texts.items), nearest, farthest)
    distances = np.arange(nearest, farthest + 1)[:, None]
    return _counts(shared, np.maximum(texts.lengths - distances, 0).sum(axis=0))


def _subsequences(texts: Numbered[Any], exponent: float) -> Floats:
    from sts.features.measures.rouge_counts import weighted_subsequences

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
        require_flags("rouge", stem=self.stem, keep_stop_words=self.keep_stop_words)
        require_number("rouge.exponent", self.exponent, 1, 10)

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        texts = self._terms(list(chain.from_iterable(pairs)))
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

    def _terms(self, sentences: Sequence[Sentence]) -> Numbered[str]:
        from sts.features.measures.word_numbers import number_words

        if not self.keep_stop_words:
            return number([terms(each, self.stem, keep_stop_words=False) for each in sentences])
        words = number_words([each.text for each in sentences])
        return words.merged_by(stem) if self.stem else words
