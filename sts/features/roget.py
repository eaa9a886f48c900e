"""Similarity in Roget's Thesaurus, which unlike WordNet links words across parts of speech."""

from collections.abc import Sequence

import numpy as np

from sts.features.group import SimilarityGroup
from sts.features.measures.roget_concepts import UNRELATED, concept_vector, word_distances
from sts.features.options import require_choice, require_flags, require_number
from sts.features.word_match import Word, WordMatchGroup
from sts.resources.corpora import Corpus
from sts.resources.fetch import checksum
from sts.resources.roget import ROGET_RESOURCE, load_roget
from sts.resources.roget_text import entry_key
from sts.support.arrays import Floats
from sts.text.sentence import SentencePair


class Roget(SimilarityGroup):
    """`idf_corpus` serves the method `best_match`; the other settings serve `concept_vector`."""

    needs_parse = True
    source = "Jarmasz and Szpakowicz 2003; Kennedy and Szpakowicz 2008"

    def __init__(
        self,
        method: str = "best_match",
        mean_level: float = 5.0,
        keep_stop_words: bool = False,
        idf_corpus: Corpus = "wikipedia",
    ) -> None:
        self.method = method
        self.mean_level = mean_level
        self.keep_stop_words = keep_stop_words
        self.idf_corpus = idf_corpus

    def columns(self) -> Sequence[str]:
        return ("roget",)

    def resources(self) -> dict[str, str]:
        matching = _BestMatch(self.idf_corpus).resources() if self.method == "best_match" else {}
        return matching | {ROGET_RESOURCE: checksum(ROGET_RESOURCE)}

    def prepare(self) -> None:
        require_choice("roget.method", self.method, ("concept_vector", "best_match"))
        require_number("roget.mean_level", self.mean_level, 1, 9)
        require_flags("roget", keep_stop_words=self.keep_stop_words)
        load_roget()
        if self.method == "best_match":
            _BestMatch(self.idf_corpus).prepare()

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        if self.method == "best_match":
            return _BestMatch(self.idf_corpus).similarities(pairs)
        vectors = {
            sentence: concept_vector(sentence.tokens, self.mean_level, self.keep_stop_words)
            for sentence in {sentence for pair in pairs for sentence in pair}
        }
        return np.array([vectors[first].cosine(vectors[second]) for first, second in pairs])


class _BestMatch(WordMatchGroup):
    def __init__(self, idf_corpus: Corpus) -> None:
        self.idf_corpus = idf_corpus

    def columns(self) -> Sequence[str]:
        return ("roget",)

    def compare(self, first: Sequence[Word], second: Sequence[Word]) -> Sequence[Floats]:
        rows, columns = ([entry_key(lemma) for lemma, _ in words] for words in (first, second))
        return (1 - word_distances(rows, columns) / UNRELATED,)
