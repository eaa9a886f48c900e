"""Machine translation metrics, each made a symmetric similarity in [0, 1]."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from sts.features.group import SimilarityGroup
from sts.features.measures.edit_rate import translation_edits
from sts.features.measures.overlap import ngrams
from sts.text.rarity import rarity_resources
from sts.text.sentence import Sentence

_NIST_ORDERS = range(1, 6)
# Halves the score of a candidate that has two thirds of the reference's length.
_NIST_BREVITY = math.log(0.5) / math.log(2 / 3) ** 2
_UNSEEN_FREQUENCY = 1e-8


def bleu(reference: Sequence[str], candidate: Sequence[str]) -> float:
    return _bleu_metric().sentence_score(" ".join(candidate), [" ".join(reference)]).score / 100


@cache
def _bleu_metric() -> Any:
    from sacrebleu.metrics import BLEU

    return BLEU(tokenize="none", smooth_method="add-k", effective_order=True)


def nist(
    reference: Sequence[str], candidate: Sequence[str], frequency: Callable[[str], float]
) -> float:
    """The information of shared n-grams for each of the candidate's, summed over n up to 5.

    A word's information comes from its relative `frequency`. A longer n-gram's is that of its last
    word after the others, as counted in the reference.
    """
    if not reference or not candidate:
        return 0.0
    score = 0.0
    contexts: Counter[tuple[str, ...]] = Counter()
    for size in _NIST_ORDERS:
        counts, found = Counter(ngrams(reference, size)), Counter(ngrams(candidate, size))
        for gram, shared in (counts & found).items():
            chance = counts[gram] / contexts[gram[:-1]] if size > 1 else frequency(gram[0])
            score -= shared * math.log2(chance) / (len(candidate) - size + 1)
        contexts = counts
    shortness = min(len(candidate) / len(reference), 1.0)
    return score * math.exp(_NIST_BREVITY * math.log(shortness) ** 2)


def _english_frequency(word: str) -> float:
    from wordfreq import word_frequency

    return word_frequency(word, "en", minimum=_UNSEEN_FREQUENCY)


class Bleu(SimilarityGroup):
    source = "Papineni et al. 2002"

    def columns(self) -> Sequence[str]:
        return ("bleu",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        return ((bleu(first.words, second.words) + bleu(second.words, first.words)) / 2,)


class Nist(SimilarityGroup):
    source = "Doddington 2002"

    def columns(self) -> Sequence[str]:
        return ("nist",)

    def resources(self) -> dict[str, str]:
        return rarity_resources()

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        texts = first.words, second.words
        mutual = nist(*texts, _english_frequency) + nist(*texts[::-1], _english_frequency)
        return (mutual / sum(nist(words, words, _english_frequency) for words in texts),)


class Ter(SimilarityGroup):
    source = "Snover et al. 2006"

    def columns(self) -> Sequence[str]:
        return ("ter",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        texts = first.words, second.words
        edits = (translation_edits(*texts) + translation_edits(*texts[::-1])) / 2
        return (1 - edits / max(map(len, texts)),)
