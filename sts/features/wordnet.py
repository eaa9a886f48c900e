"""Groups that match words by their places in WordNet's is-a hierarchy."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sts.features.measures.numbering import Numbered, number
from sts.features.options import require_choice, require_flags
from sts.features.word_match import Word, WordMatchGroup
from sts.resources.corpora import Corpus
from sts.resources.fetch import checksum
from sts.resources.wordnet import WORDNET_POS, WORDNET_RESOURCE, Senses, load_wordnet
from sts.resources.wordnet_database import PARTS_OF_SPEECH
from sts.resources.wordnet_taxonomy import (
    IC_CORPORA,
    IC_RESOURCE,
    load_information_content,
    load_taxonomy,
)
from sts.support.arrays import Floats


class WordNetGroup(WordMatchGroup):
    """`tagged_senses` limits a word to the senses of the part of speech that it was tagged as."""

    def __init__(self, idf_corpus: Corpus = "wikipedia", tagged_senses: bool = False) -> None:
        self.idf_corpus = idf_corpus
        self.tagged_senses = tagged_senses

    def resources(self) -> dict[str, str]:
        return super().resources() | {WORDNET_RESOURCE: checksum(WORDNET_RESOURCE)}

    def prepare(self) -> None:
        self.prepare_measure()
        super().prepare()

    def prepare_measure(self) -> None:
        """All that comparing words needs; the idf corpus serves only sentences."""
        require_flags(type(self).__name__, tagged_senses=self.tagged_senses)
        load_wordnet()

    def _senses(self, words: Sequence[Word]) -> list[Senses]:
        return [_senses(lemma, pos if self.tagged_senses else "") for lemma, pos in words]


@lru_cache(maxsize=100_000)
def _senses(lemma: str, pos: str) -> Senses:
    """Those of the part of speech; all, if there are none, as the tag may well be wrong."""
    part = pos if pos in PARTS_OF_SPEECH else WORDNET_POS.get(pos)
    wordnet = load_wordnet()
    return (wordnet.synsets(lemma, part) if part else ()) or wordnet.synsets(lemma)


class _SubsumerGroup(WordNetGroup):
    """Finds a word's best match in a whole text at once, so two words are just two short texts."""

    def _match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        raise NotImplementedError

    def best_matches(self, texts: Numbered[Word]) -> Floats:
        senses = Numbered(texts.numbers, texts.starts, self._senses(texts.items))
        return np.array(self._match(senses))

    def compare(self, first: Sequence[Word], second: Sequence[Word]) -> Sequence[Floats]:
        scores = self.best_matches(number([text for word in first for text in ([word], second)]))
        return list(scores.reshape(len(scores), len(first), 1 + len(second))[:, :, 1:])


class _ContentGroup(_SubsumerGroup):
    def __init__(
        self,
        ic_corpus: str = "semcor",
        idf_corpus: Corpus = "wikipedia",
        tagged_senses: bool = False,
    ) -> None:
        super().__init__(idf_corpus, tagged_senses)
        self.ic_corpus = ic_corpus

    def resources(self) -> dict[str, str]:
        return super().resources() | {IC_RESOURCE: checksum(IC_RESOURCE)}

    def prepare_measure(self) -> None:
        require_choice("ic_corpus", self.ic_corpus, IC_CORPORA)
        super().prepare_measure()
        load_taxonomy()
        load_information_content(self.ic_corpus)

    def _measure(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        from sts.features.measures.wordnet_subsumers import content_matches

        return content_matches(texts, self.ic_corpus)


class LinJiangConrath(_ContentGroup):
    source = "Lin 1998; Jiang and Conrath 1997"

    def columns(self) -> Sequence[str]:
        return ("lin", "jiang_conrath")

    def _match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        lin, distance, _ = self._measure(texts)
        return lin, 1 / np.maximum(distance, 1.0)


class Resnik(_ContentGroup):
    source = "Resnik 1995"

    def __init__(
        self, ic_corpus: str = "bnc", idf_corpus: Corpus = "wikipedia", tagged_senses: bool = False
    ) -> None:
        super().__init__(ic_corpus, idf_corpus, tagged_senses)

    def columns(self) -> Sequence[str]:
        return ("resnik",)

    def _match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        return self._measure(texts)[2:]


class WordNetPath(_SubsumerGroup):
    source = "Wu and Palmer 1994; Leacock and Chodorow 1998"

    def columns(self) -> Sequence[str]:
        return ("path", "wu_palmer", "leacock_chodorow")

    def prepare_measure(self) -> None:
        super().prepare_measure()
        load_taxonomy()

    def _match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        from sts.features.measures.wordnet_subsumers import path_matches

        return path_matches(texts)
