"""Computes the cosine of two texts that are folded into a space of latent topics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats
from sts.corpora.lsa import load_lsa
from sts.corpora.plsa import load_plsa
from sts.corpora.readers import Corpus
from sts.corpora.spaces import DocumentSpace
from sts.corpora.wtmf import WtmfSettings, load_wtmf
from sts.features.corpus.group import CorpusGroup, cosine
from sts.text.sentence import Sentence, SentencePair
from sts.validation import check_integer, check_limit, check_number

_MOST_DIMENSIONS = 2000
_MOST_ITERATIONS = 10_000


class _LatentGroup(CorpusGroup):
    def space(self) -> DocumentSpace:
        """Return the space that the settings describe, which is built at first use."""
        raise NotImplementedError

    def prepare(self) -> None:
        super().prepare()
        self.space()

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        space = self.space()

        def embed(sentence: Sentence) -> Floats:
            counts = Counter(sentence.content_stems)
            return space.embed(tuple(counts), np.fromiter(counts.values(), np.int64))

        return np.array([cosine(embed(first), embed(second)) for first, second in pairs])


@dataclass(eq=False, repr=False)
class Wtmf(_LatentGroup):
    """Gives the cosine in a factorisation that also learns from the words that a text lacks.

    Args:
        corpus: The name or the file of a corpus, or a list of them.
        max_words: How many words of each document count, or None for all.
        dimensions: The size of the space.
        missing_weight: The weight of a word that a document lacks, beside 1 for one that it has.
        regularisation: The penalty on the squared lengths of the vectors.
        iterations: The rounds of alternating least squares.
    """

    source = "Guo and Diab 2012"

    corpus: Corpus = "wordnet"
    max_words: int | None = None
    dimensions: int = 100
    missing_weight: float = 0.01
    regularisation: float = 20.0
    iterations: int = 20

    def columns(self) -> Sequence[str]:
        return ("wtmf",)

    def check_settings(self) -> None:
        check_limit("wtmf.max_words", self.max_words)
        check_integer("wtmf.dimensions", self.dimensions, 1, _MOST_DIMENSIONS)
        check_number("wtmf.missing_weight", self.missing_weight, 0, 1)
        check_number("wtmf.regularisation", self.regularisation, 0.01, 1000)
        check_integer("wtmf.iterations", self.iterations, 1, _MOST_ITERATIONS)

    def space(self) -> DocumentSpace:
        settings = WtmfSettings(
            max_words=self.max_words,
            dimensions=self.dimensions,
            missing_weight=float(self.missing_weight),
            regularisation=float(self.regularisation),
            iterations=self.iterations,
        )
        return load_wtmf(self.corpus, settings)


@dataclass(eq=False, repr=False)
class Lsa(_LatentGroup):
    """Gives the cosine in the space of latent semantic analysis.

    Args:
        corpus: The name or the file of a corpus, or a list of them.
        max_words: How many words of each document count, or None for all.
        dimensions: The size of the space.
    """

    source = "Landauer, Foltz and Laham 1998"

    corpus: Corpus = "wikipedia"
    max_words: int | None = None
    dimensions: int = 300

    def columns(self) -> Sequence[str]:
        return ("lsa",)

    def check_settings(self) -> None:
        check_limit("lsa.max_words", self.max_words)
        check_integer("lsa.dimensions", self.dimensions, 1, _MOST_DIMENSIONS)

    def space(self) -> DocumentSpace:
        return load_lsa(self.corpus, self.max_words, self.dimensions)


@dataclass(eq=False, repr=False)
class Plsa(_LatentGroup):
    """Gives the cosine of two texts' topics in probabilistic latent semantic analysis.

    Args:
        corpus: The name or the file of a corpus, or a list of them.
        max_words: How many words of each document count, or None for all.
        topics: The number of topics.
        iterations: The rounds of expectation maximisation.
    """

    source = "Hofmann 1999"

    corpus: Corpus = "wikipedia"
    max_words: int | None = None
    topics: int = 128
    iterations: int = 50

    def columns(self) -> Sequence[str]:
        return ("plsa",)

    def check_settings(self) -> None:
        check_limit("plsa.max_words", self.max_words)
        check_integer("plsa.topics", self.topics, 2, _MOST_DIMENSIONS)
        check_integer("plsa.iterations", self.iterations, 1, _MOST_ITERATIONS)

    def space(self) -> DocumentSpace:
        return load_plsa(self.corpus, self.max_words, self.topics, self.iterations)
