"""Groups that match words by WordNet's other links and its glosses, across parts of speech."""

from collections.abc import Callable, Sequence

import numpy as np

from sts.arrays import Floats, Ints
from sts.corpora.readers import Corpus
from sts.features.knowledge.word_match import Word
from sts.features.knowledge.wordnet import WordNetGroup
from sts.lexicons.wordnet.database import Senses
from sts.lexicons.wordnet.glosses import load_gloss_texts, load_gloss_vectors
from sts.text.words import split_words


class _RelatednessGroup(WordNetGroup):
    """For measures that search or read far more of WordNet for each word."""

    most_words = 50

    def _relate(self, first: Sequence[Senses], second: Sequence[Senses]) -> Floats:
        """Scores in [0, 1] between words that all have senses."""
        raise NotImplementedError

    def compare(self, first: Sequence[Word], second: Sequence[Word]) -> Sequence[Floats]:
        sides = self._senses(first), self._senses(second)
        known = [[i for i, senses in enumerate(side) if senses] for side in sides]
        scores = np.zeros((len(first), len(second)))
        if all(known):
            scores[np.ix_(*known)] = self._relate(*([*filter(None, side)] for side in sides))
        return (scores,)


class HirstStOnge(_RelatednessGroup):
    source = "Hirst and St-Onge 1998"
    most_words = 300

    def columns(self) -> Sequence[str]:
        return ("hirst_st_onge",)

    def _relate(self, first: Sequence[Senses], second: Sequence[Senses]) -> Floats:
        from sts.features.knowledge.chains import STRONG, chain_weights

        return chain_weights(first, second) / STRONG

    def compare(self, first: Sequence[Word], second: Sequence[Word]) -> Sequence[Floats]:
        from sts.features.knowledge.chains import ONE_VERTICAL_LINK, STRONG

        (scores,) = super().compare(first, second)
        # Any link is strong between a word and a compound of it: `school`, `private school`.
        for row, column in np.argwhere(scores == ONE_VERTICAL_LINK / STRONG):
            one, other = (set(split_words(lemma)) for lemma, _ in (first[row], second[column]))
            if one < other or other < one:
                scores[row, column] = 1.0
        return (scores,)


class Lesk(_RelatednessGroup):
    source = "Banerjee and Pedersen 2003"
    _HALF_SCORE_OVERLAP = 500

    def columns(self) -> Sequence[str]:
        return ("lesk",)

    def prepare_measure(self) -> None:
        super().prepare_measure()
        load_gloss_texts()

    def _relate(self, first: Sequence[Senses], second: Sequence[Senses]) -> Floats:
        from sts.features.knowledge.glosses import gloss_overlaps

        def bounded(rows: Ints, columns: Ints) -> Floats:
            overlaps = gloss_overlaps(rows, columns)
            return overlaps / (overlaps + self._HALF_SCORE_OVERLAP)

        return _best_senses(bounded, first, second)


class GlossVector(_RelatednessGroup):
    source = "Patwardhan and Pedersen 2006"

    def __init__(self, idf_corpus: Corpus = "wikipedia", tagged_senses: bool = True) -> None:
        super().__init__(idf_corpus, tagged_senses)

    def columns(self) -> Sequence[str]:
        return ("gloss_vector",)

    def prepare_measure(self) -> None:
        super().prepare_measure()
        load_gloss_vectors()

    def _relate(self, first: Sequence[Senses], second: Sequence[Senses]) -> Floats:
        from sts.features.knowledge.glosses import gloss_cosines

        return _best_senses(gloss_cosines, first, second)


def _best_senses(
    measure: Callable[[Ints, Ints], Floats], first: Sequence[Senses], second: Sequence[Senses]
) -> Floats:
    """For each two words, the best score of any two senses. A shared sense scores 1."""
    rows, columns = np.concatenate(first), np.concatenate(second)
    scores = np.where(np.equal.outer(rows, columns), 1.0, np.minimum(measure(rows, columns), 1.0))
    for axis, words in enumerate((first, second)):
        scores = np.maximum.reduceat(scores, np.cumsum([0, *map(len, words[:-1])]), axis)
    return scores
