"""Takes words as alike if they occur together, or among the same words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Ints
from sts.corpora.index import TermIndex, load_term_index
from sts.corpora.pmi import Cooccurrence, SecondOrderPmi, load_cooccurrence, load_soc_pmi
from sts.corpora.readers import Corpus
from sts.corpora.spaces import WordSpace
from sts.corpora.vocabulary import UNKNOWN
from sts.corpora.word_vectors import DEFAULT_CORPUS, load_word_vectors
from sts.features.corpus.group import CorpusGroup, cosine, term_frequencies
from sts.features.matching import best_match
from sts.text.sentence import SentencePair
from sts.validation import check_integer, check_number

_WIDEST_WINDOW = 20


class _Words(NamedTuple):
    """Holds a pair's distinct content stems, and where those of each sentence are among them."""

    stems: Sequence[str]
    weights: Floats  # The tf-idf of each stem in the two sentences.
    first: Ints
    second: Ints

    def best_match(self, similarity: Floats) -> float:
        """Return the best match, in which a stem matches itself even if the corpus lacks it."""
        similarity = np.maximum(similarity, self.first[:, None] == self.second)
        return best_match(similarity, self.weights[self.first, 0], self.weights[self.second, 1])


def _words(pair: SentencePair, index: TermIndex) -> _Words:
    stems, counts = term_frequencies(pair, "raw", keep_stop_words=False)
    first, second = map(np.flatnonzero, counts.T)
    return _Words(stems, counts * index.idf(stems)[:, None], first, second)


class _AssociationGroup(CorpusGroup):
    def measure(self) -> Cooccurrence | SecondOrderPmi:
        """Return the word measure that the settings describe, which is built at first use."""
        raise NotImplementedError

    def prepare(self) -> None:
        super().prepare()
        self.measure()
        load_term_index(self.corpus)

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        measure, index = self.measure(), load_term_index(self.corpus)
        values = []
        for pair in pairs:
            words = _words(pair, index)
            rows = measure.vocabulary.rows(words.stems)
            first, second = rows[words.first], rows[words.second]
            similarity = np.zeros((len(first), len(second)))
            similarity[np.ix_(first != UNKNOWN, second != UNKNOWN)] = measure.similarity(
                first[first != UNKNOWN], second[second != UNKNOWN]
            )
            values.append(words.best_match(similarity))
        return np.array(values)


@dataclass(eq=False, repr=False)
class Pmi(_AssociationGroup):
    """Gives the best match of words by their pointwise mutual information.

    Args:
        corpus: The name or the file of a corpus, or a list of them.
        window: How many words apart two words may be to occur together.
    """

    source = "Turney 2001"

    corpus: Corpus = "wikipedia"
    window: int = 5

    def columns(self) -> Sequence[str]:
        return ("pmi",)

    def check_settings(self) -> None:
        check_integer("pmi.window", self.window, 1, _WIDEST_WINDOW)

    def measure(self) -> Cooccurrence:
        return load_cooccurrence(self.corpus, self.window)


@dataclass(eq=False, repr=False)
class SocPmi(_AssociationGroup):
    """Gives the best match of words by the neighbours that they share.

    Args:
        corpus: The name or the file of a corpus, or a list of them.
        window: How many words apart two words may be to occur together.
        delta: The larger it is, the fewer neighbours of a word count.
        gamma: The power to which a shared neighbour's mutual information is raised.
    """

    source = "Islam and Inkpen 2006"

    corpus: Corpus = "wikipedia"
    window: int = 5
    delta: float = 6.5
    gamma: float = 3.0

    def columns(self) -> Sequence[str]:
        return ("soc_pmi",)

    def check_settings(self) -> None:
        check_integer("soc_pmi.window", self.window, 1, _WIDEST_WINDOW)
        check_number("soc_pmi.delta", self.delta, 0.1, 100)
        check_number("soc_pmi.gamma", self.gamma, 1, 10)

    def measure(self) -> SecondOrderPmi:
        return load_soc_pmi(self.corpus, self.window, float(self.delta), float(self.gamma))


@dataclass(eq=False, repr=False)
class WordVectors(CorpusGroup):
    """Gives the cosine of the texts' mean word vectors, and the best match of words by theirs.

    Args:
        corpus: The name or the file of a corpus, or a list of them.
        window: How many words apart two words may be to occur together.
        dimensions: The length of a vector.
    """

    source = "Levy, Goldberg and Dagan 2015"

    corpus: Corpus = DEFAULT_CORPUS
    window: int = 2
    dimensions: int = 300

    def columns(self) -> Sequence[str]:
        return ("word_vectors_centroid", "word_vectors_best_match")

    def check_settings(self) -> None:
        check_integer("word_vectors.window", self.window, 1, _WIDEST_WINDOW)
        check_integer("word_vectors.dimensions", self.dimensions, 1, 2000)

    def prepare(self) -> None:
        super().prepare()
        self._space()
        load_term_index(self.corpus)

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        space, index = self._space(), load_term_index(self.corpus)
        values = []
        for pair in pairs:
            words = _words(pair, index)
            vectors = space.lookup(words.stems)
            # A stem without a vector gets a dimension of its own.
            centroids = np.vstack([vectors.T @ words.weights, words.weights[~vectors.any(axis=1)]])
            similarity = vectors[words.first] @ vectors[words.second].T
            values.append((cosine(*centroids.T), words.best_match(similarity)))
        return np.array(values)

    def _space(self) -> WordSpace:
        return load_word_vectors(self.corpus, self.window, self.dimensions)
