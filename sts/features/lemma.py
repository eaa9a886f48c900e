"""The overlap of two texts' dictionary forms."""

from collections.abc import Sequence

from sts.features.group import SimilarityGroup
from sts.features.measures.overlap import containment
from sts.text.sentence import Sentence


class LemmaOverlap(SimilarityGroup):
    source = "Shareghi 2013"
    needs_parse = True

    def columns(self) -> Sequence[str]:
        return ("lemma_overlap",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        return (containment(_lemmas(first), _lemmas(second)),)


def _lemmas(sentence: Sentence) -> set[str]:
    return {token.lemma for token in sentence.tokens if token.is_word} or set(sentence.words)
