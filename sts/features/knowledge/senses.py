"""Finds the senses of words, which every WordNet measure compares."""

from collections.abc import Callable, Sequence

import numpy as np

from sts.arrays import Floats, Ints
from sts.cache import bounded_cache
from sts.features.knowledge.word_match import Word, WordMatchGroup
from sts.fetch.lookup import checksum
from sts.lexicons.wordnet.compiler import PARTS_OF_SPEECH
from sts.lexicons.wordnet.database import WORDNET_POS, WORDNET_RESOURCE, Senses, load_wordnet
from sts.validation import check_flag


class WordNetGroup(WordMatchGroup):
    """Matches words by their senses in WordNet."""

    tagged_senses: bool

    def check_settings(self) -> None:
        check_flag(f"{type(self).__name__}.tagged_senses", self.tagged_senses)

    def resources(self) -> dict[str, str]:
        return super().resources() | {WORDNET_RESOURCE: checksum(WORDNET_RESOURCE)}

    def prepare(self) -> None:
        super().prepare()
        self.load_measure()

    def load_measure(self) -> None:
        """Load all that comparing words needs. The idf corpus serves only sentences."""
        load_wordnet()

    def senses(self, words: Sequence[Word]) -> list[Senses]:
        return [_senses((lemma, pos if self.tagged_senses else "")) for lemma, pos in words]

    def relate(self, first: Sequence[Senses], second: Sequence[Senses]) -> Floats:
        """Return scores from 0 to 1 between words that all have senses."""
        raise NotImplementedError

    def compare(self, first: Sequence[Word], second: Sequence[Word]) -> Sequence[Floats]:
        sides = self.senses(first), self.senses(second)
        known = [[i for i, senses in enumerate(side) if senses] for side in sides]
        scores = np.zeros((len(first), len(second)))
        if all(known):
            scores[np.ix_(*known)] = self.relate(*([*filter(None, side)] for side in sides))
        return (scores,)


@bounded_cache(100_000)
def _senses(word: Word) -> Senses:
    """Return the senses of the part of speech, or else all, as the tag may well be wrong."""
    lemma, pos = word
    part = pos if pos in PARTS_OF_SPEECH else WORDNET_POS.get(pos)
    wordnet = load_wordnet()
    return (wordnet.synsets(lemma, part) if part else ()) or wordnet.synsets(lemma)


def best_senses(
    measure: Callable[[Ints, Ints], Floats], first: Sequence[Senses], second: Sequence[Senses]
) -> Floats:
    """Return, for each two words, the best score of any two senses. A shared sense scores 1."""
    rows, columns = np.concatenate(first), np.concatenate(second)
    scores = np.where(np.equal.outer(rows, columns), 1.0, np.minimum(measure(rows, columns), 1.0))
    for axis, words in enumerate((first, second)):
        scores = np.maximum.reduceat(scores, np.cumsum([0, *map(len, words[:-1])]), axis)
    return scores
