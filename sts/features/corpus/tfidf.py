"""The cosine of two texts' tf-idf vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats
from sts.corpora.esa import TF_SCALES
from sts.corpora.index import load_term_index
from sts.corpora.readers import Corpus
from sts.features.corpus.group import CorpusGroup, cosine, term_frequencies
from sts.text.sentence import SentencePair
from sts.validation import (
    check_choice,
    check_flag,
)


@dataclass(eq=False, repr=False)
class TfIdf(CorpusGroup):
    source = "Salton and McGill 1986"

    corpus: Corpus = "wikipedia"
    tf: str = "log"
    keep_stop_words: bool = True

    def columns(self) -> Sequence[str]:
        return ("tfidf",)

    def prepare(self) -> None:
        check_choice("tfidf.tf", self.tf, TF_SCALES)
        check_flag("tfidf.keep_stop_words", self.keep_stop_words)
        load_term_index(self.corpus)

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        index = load_term_index(self.corpus)
        counted = (term_frequencies(pair, self.tf, self.keep_stop_words) for pair in pairs)
        return np.array([cosine(*(tf.T * index.idf(stems))) for stems, tf in counted])
