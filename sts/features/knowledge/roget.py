"""Compares texts in Roget's Thesaurus, which unlike WordNet links different parts of speech."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Ints
from sts.cache import bounded_cache
from sts.corpora.readers import Corpus
from sts.features.knowledge.word_match import Word, WordMatchGroup
from sts.fetch.lookup import checksum
from sts.lexicons.roget import LEVELS, ROGET_RESOURCE, entry_key, load_roget
from sts.text.parsing import Token
from sts.text.sentence import SentencePair
from sts.validation import check_choice, check_flag, check_number

# The distance between words of different classes, and to a word that is not listed.
UNRELATED = 2 * len(LEVELS)

_ROGET_POS = {"NOUN": "N", "PROPN": "N", "VERB": "V", "AUX": "V", "ADJ": "Adj", "ADV": "Adv"}
_LONGEST_PHRASE = 6
_LEVEL_COUNT = len(LEVELS) + 1


@dataclass(eq=False, repr=False)
class Roget(WordMatchGroup):
    """Gives how close the words of two texts lie in the thesaurus's nine levels.

    Args:
        method: `best_match` of single words, or the cosine of the texts' `concept_vector`.
        mean_level: The level, from 1 to 9, at which a concept vector has most weight.
        keep_stop_words: Whether stop words count in a concept vector.
        idf_corpus: The corpus by whose inverse document frequencies best matches are weighted.
    """

    source = "Jarmasz and Szpakowicz 2003; Kennedy and Szpakowicz 2008"

    method: str = "best_match"
    mean_level: float = 5.0
    keep_stop_words: bool = False
    idf_corpus: Corpus = "wikipedia"

    def columns(self) -> Sequence[str]:
        return ("roget",)

    def check_settings(self) -> None:
        check_choice("roget.method", self.method, ("concept_vector", "best_match"))
        check_number("roget.mean_level", self.mean_level, 1, 9)
        check_flag("roget.keep_stop_words", self.keep_stop_words)

    def resources(self) -> dict[str, str]:
        idf = super().resources() if self.method == "best_match" else {}
        return idf | {ROGET_RESOURCE: checksum(ROGET_RESOURCE)}

    def prepare(self) -> None:
        self.check_settings()
        load_roget()
        if self.method == "best_match":
            super().prepare()

    def compare(self, first: Sequence[Word], second: Sequence[Word]) -> Sequence[Floats]:
        rows, columns = ([entry_key(lemma) for lemma, _ in words] for words in (first, second))
        return (1 - word_distances(rows, columns) / UNRELATED,)

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        if self.method == "best_match":
            return super().similarities(pairs)
        vectors = {
            sentence: concept_vector(sentence.tokens, self.mean_level, self.keep_stop_words)
            for sentence in {sentence for pair in pairs for sentence in pair}
        }
        return np.array([vectors[first].cosine(vectors[second]) for first, second in pairs])


def word_distances(first: Sequence[str], second: Sequence[str]) -> Ints:
    """Return twice the levels that the closest entries of each two words do not share."""
    roget = load_roget()
    distances = np.full((len(first), len(second)), UNRELATED)
    listed = [[i for i, word in enumerate(words) if word in roget] for words in (first, second)]
    if not all(listed):
        return distances
    rows, row_starts = _paths([first[i] for i in listed[0]])
    columns, column_starts = _paths([second[i] for i in listed[1]])
    between_entries = np.full((len(rows), len(columns)), UNRELATED, np.int8)
    for level in reversed(range(len(LEVELS))):
        between_entries[np.equal.outer(rows[:, level], columns[:, level])] = 2 * level
    between_words = np.minimum.reduceat(between_entries, row_starts)
    distances[np.ix_(*listed)] = np.minimum.reduceat(between_words, column_starts, axis=1)
    return distances


def _paths(words: Sequence[str]) -> tuple[Ints, Ints]:
    roget = load_roget()
    entries = [roget.entries(word) for word in words]
    return roget.paths[np.concatenate(entries)], np.cumsum([0, *map(len, entries[:-1])])


class ConceptVector(NamedTuple):
    """Weighs the nodes of the thesaurus, and each word too, so that unlisted ones count."""

    nodes: Ints
    weights: Floats
    words: Counter[str]
    word_weight: float

    def dot(self, other: "ConceptVector") -> float:
        _, mine, theirs = np.intersect1d(self.nodes, other.nodes, True, return_indices=True)
        shared = sum(count * other.words[word] for word, count in self.words.items())
        from_words = shared * self.word_weight * other.word_weight
        return float(self.weights[mine] @ other.weights[theirs]) + from_words

    def cosine(self, other: "ConceptVector") -> float:
        lengths = (self.dot(self) * other.dot(other)) ** 0.5
        return self.dot(other) / lengths if lengths else 0.0


def concept_vector(
    tokens: Sequence[Token], mean_level: float, keep_stop_words: bool
) -> ConceptVector:
    """Spread each word's or phrase's weight over its entries, and each entry's up its path."""
    words = [token for token in tokens if token.is_word] or tokens
    levels = np.arange(1, _LEVEL_COUNT + 1)
    density = np.exp(-((levels - mean_level) ** 2) / 2) / np.sqrt(2 * np.pi)
    nodes, shares = [np.empty((0, _LEVEL_COUNT), int)], [0.0]
    for phrase, pos, weight in _terms(words, keep_stop_words):
        nodes.append(_nodes((phrase, pos)))
        shares.append(weight / len(nodes[-1]))
    weights = np.outer(np.repeat(shares, [*map(len, nodes)]), density)
    distinct, positions = np.unique(np.concatenate(nodes).ravel(), return_inverse=True)
    kept = words if keep_stop_words else [token for token in words if token.is_content] or words
    lemmas = Counter(token.lemma for token in kept)
    totals = np.bincount(positions, weights.ravel()).astype(float)
    return ConceptVector(distinct, totals, lemmas, density[0])


def _terms(words: Sequence[Token], keep_stop_words: bool) -> Iterator[tuple[str, str | None, int]]:
    """Yield the spelling, tag and weight of the listed phrases, longest first, and words."""
    roget = load_roget()
    spellings = [word.lemma for word in words], [word.text.lower() for word in words]
    free = [keep_stop_words or word.is_content for word in words]
    for length in range(_LONGEST_PHRASE, 0, -1):
        for start in range(len(words) - length + 1):
            span = slice(start, start + length)
            pos = _ROGET_POS.get(words[start].pos) if length == 1 else None
            if not all(free[span]) or (length == 1 and not pos):
                continue
            for spelling in spellings:
                if (phrase := " ".join(spelling[span])) in roget:
                    free[span] = [False] * length
                    yield phrase, pos, length
                    break


@bounded_cache(50_000)
def _nodes(term: tuple[str, str | None]) -> Ints:
    """Return the nine nodes of each entry of the part of speech, or failing that of any."""
    roget, (phrase, pos) = load_roget(), term
    entries = roget.entries(phrase, pos)
    if not len(entries):
        entries = roget.entries(phrase)
    return np.column_stack([entries, roget.paths[entries]]) * _LEVEL_COUNT + range(_LEVEL_COUNT)
