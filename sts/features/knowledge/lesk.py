"""Relates words by the phrases that their glosses share (Banerjee and Pedersen 2003)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats, Ints
from sts.corpora.readers import Corpus
from sts.features.knowledge.senses import WordNetGroup, best_senses
from sts.jit import kernel
from sts.lexicons.wordnet.database import Senses
from sts.lexicons.wordnet.glosses import (
    END_OF_GLOSS,
    HYPERNYMS,
    HYPONYMS,
    OWN,
    TEXTS_PER_SYNSET,
    load_gloss_texts,
)

_HALF_SCORE_OVERLAP = 500
_TEXT_PAIRS = (
    (OWN, OWN),
    (HYPERNYMS, HYPERNYMS),
    (HYPONYMS, HYPONYMS),
    (HYPERNYMS, OWN),
    (OWN, HYPERNYMS),
)


@dataclass(eq=False, repr=False)
class Lesk(WordNetGroup):
    """Gives the extended gloss overlap of two words, scaled from 0 to 1.

    Args:
        idf_corpus: The corpus by whose inverse document frequencies the words are weighted.
        tagged_senses: Whether a word has only the senses of the part of speech of its tag.
    """

    source = "Banerjee and Pedersen 2003"
    most_words = 50

    idf_corpus: Corpus = "wikipedia"
    tagged_senses: bool = False

    def columns(self) -> Sequence[str]:
        return ("lesk",)

    def load_measure(self) -> None:
        load_gloss_texts()

    def relate(self, first: Sequence[Senses], second: Sequence[Senses]) -> Floats:
        def scaled(rows: Ints, columns: Ints) -> Floats:
            overlaps = gloss_overlaps(rows, columns)
            return overlaps / (overlaps + _HALF_SCORE_OVERLAP)

        return best_senses(scaled, first, second)


def gloss_overlaps(first: Ints, second: Ints) -> Floats:
    """Return, for each two synsets, the overlaps of their glosses and of their relatives'."""
    texts = load_gloss_texts()
    rows, columns = first * TEXTS_PER_SYNSET, second * TEXTS_PER_SYNSET
    scores = np.zeros((len(first), len(second)))
    for row_text, column_text in _TEXT_PAIRS:
        scores += phrase_overlaps(rows + row_text, columns + column_text, *texts)
    return scores


@kernel()
def phrase_overlaps(first: Ints, second: Ints, starts: Ints, tokens: Ints, stems: int) -> Floats:
    """Return, for each two texts, the sum of the squared lengths of the phrases that they share.

    The longest phrase counts first, the earliest in the second text among equals, and no word
    counts twice. A phrase begins and ends with a content word, and stays within one gloss.
    """
    scores = np.zeros((len(first), len(second)))
    # Where each stem first occurs in the row's text, counting from 1, and where it occurs next.
    earliest = np.zeros(stems, np.int32)
    for row in range(len(first)):
        text = tokens[starts[first[row]] : starts[first[row] + 1]]
        following = np.zeros(len(text), np.int32)
        for i in range(len(text) - 1, -1, -1):
            if text[i] > END_OF_GLOSS:
                following[i], earliest[text[i]] = earliest[text[i]], i + 1
        for column in range(len(second)):
            start, stop = starts[second[column]], starts[second[column] + 1]
            for j in range(start, stop):
                if earliest[max(tokens[j], END_OF_GLOSS)]:
                    scores[row, column] = _overlap(text, tokens[start:stop], earliest, following)
                    break
        for token in text:
            earliest[max(token, END_OF_GLOSS)] = 0
    return scores


@kernel()
def _overlap(first: Ints, second: Ints, earliest: Ints, following: Ints) -> int:
    """Take the phrases of one length in each pass, and find the longest length that is left."""
    used = np.zeros(len(first) + len(second), np.bool_)
    score, wanted = 0, len(first) + 1
    while wanted:
        longest_left = 0
        for j in range(len(second)):
            i = earliest[max(second[j], END_OF_GLOSS)] - 1
            while i >= 0 and not used[len(first) + j]:
                run = length = 0
                while first[i + run] == second[j + run] != END_OF_GLOSS and not (
                    used[i + run] or used[len(first) + j + run]
                ):
                    run += 1
                    if first[i + run - 1] > END_OF_GLOSS:
                        length = run
                if length == wanted:
                    score += length * length
                    for step in range(length):
                        used[i + step] = used[len(first) + j + step] = True
                else:
                    longest_left = max(longest_left, length)
                i = following[i] - 1
        wanted = longest_left
    return score
