"""Computes the cosine of two texts' tf-idf vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats
from sts.corpora.esa import TF_SCALES
from sts.corpora.index import load_term_index
from sts.corpora.readers import Corpus
from sts.features.corpus.group import CorpusGroup, cosine, term_frequencies
from sts.text.sentence import SentencePair
from sts.validation import check_choice, check_flag


@dataclass(eq=False, repr=False)
class TfIdf(CorpusGroup):
    """Gives the cosine of shared stems, weighted by their rarity in a corpus.

    Args:
        corpus: The name or the file of a corpus, or a list of them.
        tf: The scale on which a stem's count is taken, such as raw or log.
        keep_stop_words: Whether stop words count.
    """

    source = "Salton and McGill 1986"

    corpus: Corpus = "wikipedia"
    tf: str = "log"
    keep_stop_words: bool = True

    def columns(self) -> Sequence[str]:
        return ("tfidf",)

    def check_settings(self) -> None:
        check_choice("tfidf.tf", self.tf, TF_SCALES)
        check_flag("tfidf.keep_stop_words", self.keep_stop_words)

    def prepare(self) -> None:
        super().prepare()
        load_term_index(self.corpus)

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        index = load_term_index(self.corpus)
        counted = (term_frequencies(pair, self.tf, self.keep_stop_words) for pair in pairs)
        return np.array([cosine(*(tf.T * index.idf(stems))) for stems, tf in counted])
