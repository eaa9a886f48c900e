"""Weighs a word alignment and penalises what it leaves out, after the winners of 2013-2015."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats
from sts.corpora.index import TermIndex, load_term_index
from sts.corpora.readers import Corpus, corpus_checksums
from sts.corpora.spaces import WordSpace
from sts.corpora.word_vectors import DEFAULT_CORPUS, load_word_vectors
from sts.features.alignment.aligner import AlignerGroup, ContentWords, WordLinks, align
from sts.features.alignment.weighted_overlap import word_weight
from sts.features.matching import Coverage, best_matches, coverage
from sts.text.frozen.frequencies import rarity_resources
from sts.text.frozen.words import stem
from sts.text.sentence import SentencePair

_WORD_CLASSES = {
    "noun": ("NOUN",),
    "name": ("PROPN",),
    "verb": ("VERB",),
    "modifier": ("ADJ", "ADV"),
}
_CLOSE_MATCH = 0.8
# Cosines of word vectors under the first say nothing, and none counts for more than the second.
_UNRELATED_COSINE, _MOST_FOR_A_COSINE = 0.15, 0.8


@dataclass(eq=False, repr=False)
class WordAlignment(AlignerGroup):
    """Gives the weighted shares of words that are aligned or related, and of their contexts.

    `aligned_share` counts the content words that are aligned at 0.8 or more. `aligned_lower`,
    `_higher` and `_both` are coverages, as in `WeightedOverlap` but with squared weights. The
    `related_` columns take each word's best match instead, also by idf and by word class.
    `aligned_in_context` and `aligned_dependencies` measure aligned neighbours and shared
    dependencies, and `unaligned_cosine` compares the vectors of what is left over.

    Args:
        vector_corpus: The corpus of the word vectors that relate words which no lexicon does.
        idf_corpus: The corpus whose inverse document frequencies weigh the `related_idf` columns.
    """

    source = "Han et al. 2013; Sultan et al. 2014, 2015"

    vector_corpus: Corpus = DEFAULT_CORPUS
    idf_corpus: Corpus = "wordnet"

    def columns(self) -> Sequence[str]:
        return (
            "aligned_share",
            *(f"aligned_{name}" for name in Coverage._fields[:3]),
            *(f"related_{name}" for name in Coverage._fields),
            *(f"related_idf_{name}" for name in Coverage._fields[:3]),
            *(f"related_{name}s" for name in _WORD_CLASSES),
            "aligned_in_context",
            "aligned_dependencies",
            "unaligned_cosine",
        )

    def resources(self) -> dict[str, str]:
        corpora = corpus_checksums(self.vector_corpus) | corpus_checksums(self.idf_corpus)
        return super().resources() | rarity_resources() | corpora

    def prepare(self) -> None:
        super().prepare()
        load_word_vectors(self.vector_corpus)
        load_term_index(self.idf_corpus)

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        space, index = load_word_vectors(self.vector_corpus), load_term_index(self.idf_corpus)
        return np.array([_measure(align(*pair), space, index) for pair in pairs])


def _measure(alignment: WordLinks, space: WordSpace, index: TermIndex) -> list[float]:
    sides = alignment.first, alignment.second
    stems = [[stem(token.lemma) for token in side.tokens] for side in sides]
    weights = _weights(sides[0]), _weights(sides[1])
    idf = index.idf(stems[0]) ** 2, index.idf(stems[1]) ** 2
    vectors = [space.lookup(side) for side in stems]

    matched = alignment.matched
    related = best_matches(_with_vectors(alignment, vectors[0] @ vectors[1].T))
    close = np.concatenate(matched) >= _CLOSE_MATCH
    leftovers = [
        (weight * (1 - match)) @ side
        for weight, match, side in zip(weights, matched, vectors, strict=True)
    ]
    overall = coverage(related, weights)
    return [
        float(close.mean()) if close.size else 1.0,
        *coverage(matched, weights)[:3],
        *overall,
        *coverage(related, idf)[:3],
        *_by_word_class(sides, related, weights, absent=overall.both),
        *_context_agreement(alignment, weights),
        _cosine(*leftovers),
    ]


def _weights(side: ContentWords) -> Floats:
    """Return the words' weights, squared so that one rare word outweighs several common ones."""
    return np.array([word_weight(token.lemma or token.text) for token in side.tokens]) ** 2 / 16


def _with_vectors(alignment: WordLinks, cosines: Floats) -> Floats:
    """Fill in cosines where the lexicons know no relation. They would find antonyms alike."""
    similarity, opposed = alignment.relations
    graded = np.clip((cosines - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE), 0, _MOST_FOR_A_COSINE)
    return np.maximum(similarity, graded * (1 - opposed))


def _by_word_class(
    sides: Sequence[ContentWords],
    related: Sequence[Floats],
    weights: Sequence[Floats],
    absent: float,
) -> list[float]:
    """Return the matched share of each class, or `absent` if neither sentence has the class."""
    tags = np.array([token.pos for side in sides for token in side.tokens], dtype=str)
    match, weight = np.concatenate(related), np.concatenate(weights)
    members = [np.isin(tags, classes) for classes in _WORD_CLASSES.values()]
    return [
        float(np.average(match[rows], weights=weight[rows])) if rows.any() else absent
        for rows in members
    ]


def _context_agreement(alignment: WordLinks, weights: tuple[Floats, Floats]) -> tuple[float, float]:
    """Return the weight aligned beside an aligned neighbour, and the share of dependencies kept."""
    first, second = alignment.first, alignment.second
    rows, columns = alignment.rows, alignment.columns
    mine, theirs = np.ix_(rows, rows), np.ix_(columns, columns)
    neighbours = np.maximum(first.nearby, first.linked)[mine]
    neighbours = neighbours * np.maximum(second.nearby, second.linked)[theirs]
    supported = np.minimum(neighbours.sum(axis=1), 2) / 2
    total = weights[0].sum() + weights[1].sum()
    in_context = supported @ (weights[0][rows] + weights[1][columns]) / total if total else 0.0
    links = first.linked.sum() + second.linked.sum()
    kept = 2 * (first.linked[mine] * second.linked[theirs]).sum() / links if links else 0.0
    return float(in_context), float(kept)


def _cosine(first: Floats, second: Floats) -> float:
    norms = np.linalg.norm(first) * np.linalg.norm(second)
    return float(first @ second / norms) if norms > 1e-9 else 0.0
