"""Explicit semantic analysis: a text is the weighted list of the documents that use its words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.features.corpus_group import CorpusGroup, require_limit, term_frequencies
from sts.features.options import require_choice, require_flags, require_number
from sts.resources.concepts import (
    TF_SCALES,
    ConceptVectors,
    ConceptWeighting,
    load_concept_vectors,
)
from sts.resources.corpora import Corpus
from sts.resources.term_index import load_term_index
from sts.resources.vocabulary import UNKNOWN
from sts.support.arrays import Floats
from sts.text.sentence import SentencePair


@dataclass(eq=False, repr=False)
class Esa(CorpusGroup):
    source = "Gabrilovich and Markovitch 2007"
    _name = "esa"

    corpus: Corpus = "wikipedia"
    max_words: int | None = 300
    concepts_per_word: int | None = None
    unit_word_vectors: bool = True
    unit_documents: bool = False
    tf: str = "log"
    idf_power: float = 0.5
    keep_stop_words: bool = True
    keep_unknown_words: bool = True

    def columns(self) -> Sequence[str]:
        return (self._name,)

    def prepare(self) -> None:
        name = self._name
        require_limit(f"{name}.max_words", self.max_words)
        require_limit(f"{name}.concepts_per_word", self.concepts_per_word)
        require_choice(f"{name}.tf", self.tf, TF_SCALES)
        require_number(f"{name}.idf_power", self.idf_power, 0, 4)
        require_flags(
            name,
            unit_word_vectors=self.unit_word_vectors,
            unit_documents=self.unit_documents,
            keep_stop_words=self.keep_stop_words,
            keep_unknown_words=self.keep_unknown_words,
        )
        self._concept_vectors()

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        from sts.features.measures.sparse_sums import sum_products

        index, vectors = load_term_index(self.corpus, self.max_words), self._concept_vectors()
        matrix = vectors.starts, vectors.concepts, vectors.weights
        scratch = np.zeros((2, index.document_count))
        products = np.empty((len(pairs), 3))
        for position, pair in enumerate(pairs):
            stems, weights = term_frequencies(pair, self.tf, self.keep_stop_words)
            rows = index.vocabulary.rows(stems)
            weights *= index.row_idf(rows)[:, None] ** self.idf_power
            known = rows != UNKNOWN
            products[position] = sum_products(*matrix, rows[known], weights[known], scratch)
            if self.keep_unknown_words:
                # Each is a concept of its own: shared, it draws the texts together.
                first, second = vectors.rare_length * weights[~known].T
                products[position] += first @ first, second @ second, first @ second
        lengths = np.sqrt(products[:, 0] * products[:, 1])
        return np.divide(products[:, 2], lengths, out=np.zeros(len(pairs)), where=lengths > 0)

    def _concept_vectors(self) -> ConceptVectors:
        weighting = ConceptWeighting(
            max_words=self.max_words,
            tf=self.tf,
            unit_documents=self.unit_documents,
            concepts_per_word=self.concepts_per_word,
            unit_word_vectors=self.unit_word_vectors,
        )
        return load_concept_vectors(self.corpus, weighting)


@dataclass(eq=False, repr=False)
class DictionaryEsa(Esa):
    """The same measure with a dictionary's entries as the concepts."""

    _name = "esa_dictionary"

    corpus: Corpus = "wordnet"
    max_words: int | None = None
    idf_power: float = 0.75
