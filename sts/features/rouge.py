"""ROUGE (Lin 2004). The balanced F-measure is the same whichever text is the reference."""

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import NamedTuple

from sts.features.group import SimilarityGroup
from sts.features.measures.overlap import as_numbers, dice, ngrams, shared_count
from sts.features.options import require_flags, require_number, terms
from sts.text.sentence import Sentence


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
    if size == 1:
        return _compare(reference, candidate)
    return _compare(list(ngrams(reference, size)), list(ngrams(candidate, size)))


def rouge_su(reference: Sequence[str], candidate: Sequence[str], max_gap: int = 4) -> RougeScore:
    """Single words, and ordered pairs of words with at most `max_gap` others between them."""
    return _compare(_skip_grams(reference, max_gap), _skip_grams(candidate, max_gap))


def rouge_w(reference: Sequence[str], candidate: Sequence[str], exponent: float) -> RougeScore:
    """The longest common subsequence, in which a run of k words is worth k ** exponent."""
    from sts.features.measures.weighted_subsequence import weighted_subsequence

    worth = weighted_subsequence(*as_numbers(reference, candidate), float(exponent))
    return RougeScore(worth ** (1 / exponent), len(reference), len(candidate))


def _skip_grams(words: Sequence[str], max_gap: int) -> list[Hashable]:
    pairs = [zip(words, words[gap + 1 :], strict=False) for gap in range(max_gap + 1)]
    return list(chain(words, *pairs))


def _compare(reference: Sequence[Hashable], candidate: Sequence[Hashable]) -> RougeScore:
    return RougeScore(shared_count(reference, candidate), len(reference), len(candidate))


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

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        reference = terms(first, self.stem, self.keep_stop_words)
        candidate = terms(second, self.stem, self.keep_stop_words)
        return (
            rouge_n(reference, candidate, 1).f_measure,
            rouge_n(reference, candidate, 2).f_measure,
            rouge_w(reference, candidate, self.exponent).f_measure,
            rouge_su(reference, candidate).f_measure,
        )
