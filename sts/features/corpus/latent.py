"""The cosine of two texts that are folded into a space of latent topics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats
from sts.corpora.lsa import load_lsa
from sts.corpora.plsa import load_plsa
from sts.corpora.readers import Corpus
from sts.corpora.spaces import DocumentSpace
from sts.corpora.wtmf import WtmfSettings, load_wtmf
from sts.features.corpus.group import CorpusGroup, cosine, count_stems
from sts.text.sentence import SentencePair
from sts.validation import (
    check_integer,
    check_limit,
    check_number,
)

_MOST_DIMENSIONS = 2000
_MOST_ITERATIONS = 10_000


class _LatentGroup(CorpusGroup):
    def space(self) -> DocumentSpace:
        """Check the arguments, and load the space that they describe."""
        raise NotImplementedError

    def prepare(self) -> None:
        self.space()

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        space = self.space()
        return np.array(
            [cosine(*(space.embed(*count_stems(side)) for side in pair)) for pair in pairs]
        )


@dataclass(eq=False, repr=False)
class Wtmf(_LatentGroup):
    source = "Guo and Diab 2012"

    corpus: Corpus = "wordnet"
    max_words: int | None = None
    dimensions: int = 100
    missing_weight: float = 0.01
    regularisation: float = 20.0
    iterations: int = 20

    def columns(self) -> Sequence[str]:
        return ("wtmf",)

    def space(self) -> DocumentSpace:
        check_limit("wtmf.max_words", self.max_words)
        check_integer("wtmf.dimensions", self.dimensions, 1, _MOST_DIMENSIONS)
        check_number("wtmf.missing_weight", self.missing_weight, 0, 1)
        check_number("wtmf.regularisation", self.regularisation, 0.01, 1000)
        check_integer("wtmf.iterations", self.iterations, 1, _MOST_ITERATIONS)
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
    source = "Landauer, Foltz and Laham 1998"

    corpus: Corpus = "wikipedia"
    max_words: int | None = None
    dimensions: int = 300

    def columns(self) -> Sequence[str]:
        return ("lsa",)

    def space(self) -> DocumentSpace:
        check_limit("lsa.max_words", self.max_words)
        check_integer("lsa.dimensions", self.dimensions, 1, _MOST_DIMENSIONS)
        return load_lsa(self.corpus, self.max_words, self.dimensions)


@dataclass(eq=False, repr=False)
class Plsa(_LatentGroup):
    source = "Hofmann 1999"

    corpus: Corpus = "wikipedia"
    max_words: int | None = None
    topics: int = 128
    iterations: int = 50

    def columns(self) -> Sequence[str]:
        return ("plsa",)

    def space(self) -> DocumentSpace:
        check_limit("plsa.max_words", self.max_words)
        check_integer("plsa.topics", self.topics, 2, _MOST_DIMENSIONS)
        check_integer("plsa.iterations", self.iterations, 1, _MOST_ITERATIONS)
        return load_plsa(self.corpus, self.max_words, self.topics, self.iterations)
