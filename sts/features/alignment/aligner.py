"""Aligns content words one to one, by their likeness and that of their contexts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from sts.arrays import Floats, Ints
from sts.features.alignment.word_relations import Relations, relate
from sts.features.group import FeatureGroup
from sts.features.knowledge.word_match import content_tokens
from sts.fetch.lookup import checksum, fetch
from sts.lexicons.ppdb import PPDB_RESOURCE
from sts.lexicons.wordnet.database import WORDNET_RESOURCE, load_wordnet
from sts.text.parsing import Token
from sts.text.sentence import Sentence

_MOST_WORDS = 400  # Of a longer text only the start is aligned, which bounds the work.
_CONTEXT_WEIGHT = 0.1  # Sultan et al. (2014): context chooses among equally good words.
_WINDOW = 3


class AlignerGroup(FeatureGroup):
    """Reads its columns off an alignment."""

    needs_parse = True

    def resources(self) -> dict[str, str]:
        return {name: checksum(name) for name in (WORDNET_RESOURCE, PPDB_RESOURCE)}

    def prepare(self) -> None:
        super().prepare()
        load_wordnet()
        fetch(PPDB_RESOURCE)


class ContentWords:
    """Holds a sentence's content words, and which of them depends on which."""

    def __init__(self, sentence: Sentence) -> None:
        self.parse = sentence.tokens
        kept = {id(token) for token in content_tokens(sentence)}
        self.positions = [at for at, token in enumerate(self.parse) if id(token) in kept]
        del self.positions[_MOST_WORDS:]
        self.tokens: Sequence[Token] = [self.parse[at] for at in self.positions]

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def governors(self) -> Ints:
        """Return for each word the nearest content word above it in the tree, or -1."""
        index_of = {position: index for index, position in enumerate(self.positions)}
        governors = np.full(len(self), -1)
        for index, position in enumerate(self.positions):
            while (head := self.parse[position].head) != position and governors[index] < 0:
                governors[index], position = index_of.get(head, -1), head
        return governors

    @cached_property
    def linked(self) -> Floats:
        """Return 1 for each two words of which one governs the other."""
        links = (self.governors[:, None] == np.arange(len(self))).astype(float)
        return np.maximum(links, links.T)

    @cached_property
    def nearby(self) -> Floats:
        distance = np.abs(np.subtract.outer(np.arange(len(self)), np.arange(len(self))))
        return ((distance > 0) & (distance <= _WINDOW)).astype(float)


@dataclass(frozen=True)
class WordLinks:
    """Pairs the word `rows[i]` of the first sentence with the word `columns[i]` of the second."""

    first: ContentWords
    second: ContentWords
    relations: Relations
    rows: Ints
    columns: Ints

    @property
    def matched(self) -> tuple[Floats, Floats]:
        """Return each word's similarity to its partner, or 0 if it has none."""
        mine, theirs = np.zeros(len(self.first)), np.zeros(len(self.second))
        mine[self.rows] = theirs[self.columns] = self.relations.similarity[self.rows, self.columns]
        return mine, theirs


def align(one: Sentence, other: Sentence) -> WordLinks:
    """Align two sentences, taken in a fixed order since that breaks ties between alignments."""
    first, second = map(ContentWords, sorted((one, other), key=lambda sentence: sentence.text))
    relations = relate(first.tokens, second.tokens)
    similarity = relations.similarity
    context = first.linked @ similarity @ second.linked + first.nearby @ similarity @ second.nearby
    gain = np.where(similarity > 0, similarity + _CONTEXT_WEIGHT * np.tanh(context / 4), 0.0)
    rows, columns = linear_sum_assignment(gain, maximize=True)
    related = similarity[rows, columns] > 0
    return WordLinks(first, second, relations, rows[related], columns[related])
