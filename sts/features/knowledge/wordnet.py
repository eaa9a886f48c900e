"""Computes the six measures that compare words through their common subsumers in WordNet.

Each is a maximum over pairs of senses and their common subsumers, and falls as either sense lies
farther below the subsumer. So a whole text needs only one table: every subsumer of any of its
senses, with the gap to the nearest such sense. A word's best match in that text then takes one
pass over its own subsumers, however many words and senses the text has.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sts.arrays import Floats, Ints
from sts.corpora.readers import Corpus
from sts.features.knowledge.senses import WordNetGroup
from sts.features.knowledge.word_match import Word
from sts.features.numbering import Numbered, join, number
from sts.fetch.lookup import checksum
from sts.jit import kernel
from sts.lexicons.wordnet.database import Senses
from sts.lexicons.wordnet.taxonomy import (
    IC_CORPORA,
    IC_RESOURCE,
    load_information_content,
    load_taxonomy,
)
from sts.validation import check_choice


class _SubsumerGroup(WordNetGroup):
    """Finds a word's best match in a whole text at once, so two words are just two short texts."""

    def match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        """Return, for each column, each word's best score against the other text of its pair."""
        raise NotImplementedError

    def load_measure(self) -> None:
        load_taxonomy()

    def best_matches(self, texts: Numbered[Word]) -> Floats:
        return np.array(self.match(Numbered(texts.numbers, texts.starts, self.senses(texts.items))))

    def compare(self, first: Sequence[Word], second: Sequence[Word]) -> Sequence[Floats]:
        scores = self.best_matches(number([text for word in first for text in ([word], second)]))
        return list(scores.reshape(len(scores), len(first), 1 + len(second))[:, :, 1:])


class _ContentGroup(_SubsumerGroup):
    """Measures depths and gaps in information content, and not in links."""

    ic_corpus: str

    def check_settings(self) -> None:
        super().check_settings()
        check_choice(f"{type(self).__name__}.ic_corpus", self.ic_corpus, IC_CORPORA)

    def resources(self) -> dict[str, str]:
        return super().resources() | {IC_RESOURCE: checksum(IC_RESOURCE)}

    def load_measure(self) -> None:
        super().load_measure()
        load_information_content(self.ic_corpus)


@dataclass(eq=False, repr=False)
class LinJiangConrath(_ContentGroup):
    """Gives Lin's similarity, and the inverse of Jiang and Conrath's distance, up to 1.

    Args:
        ic_corpus: The corpus whose counts give each synset's information content.
        idf_corpus: The corpus by whose inverse document frequencies the words are weighted.
        tagged_senses: Whether a word has only the senses of the part of speech of its tag.
    """

    source = "Lin 1998; Jiang and Conrath 1997"

    ic_corpus: str = "semcor"
    idf_corpus: Corpus = "wikipedia"
    tagged_senses: bool = False

    def columns(self) -> Sequence[str]:
        return ("lin", "jiang_conrath")

    def match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        lin, distance, _ = content_matches(texts, self.ic_corpus)
        return lin, 1 / np.maximum(distance, 1.0)


@dataclass(eq=False, repr=False)
class Resnik(_ContentGroup):
    """Gives the information content of the best common subsumer, scaled from 0 to 1.

    Args:
        ic_corpus: The corpus whose counts give each synset's information content.
        idf_corpus: The corpus by whose inverse document frequencies the words are weighted.
        tagged_senses: Whether a word has only the senses of the part of speech of its tag.
    """

    source = "Resnik 1995"

    ic_corpus: str = "bnc"
    idf_corpus: Corpus = "wikipedia"
    tagged_senses: bool = False

    def columns(self) -> Sequence[str]:
        return ("resnik",)

    def match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        return (content_matches(texts, self.ic_corpus)[2],)


@dataclass(eq=False, repr=False)
class WordNetPath(_SubsumerGroup):
    """Gives the path similarity, Wu and Palmer's, and Leacock and Chodorow's scaled from 0 to 1.

    Args:
        idf_corpus: The corpus by whose inverse document frequencies the words are weighted.
        tagged_senses: Whether a word has only the senses of the part of speech of its tag.
    """

    source = "Wu and Palmer 1994; Leacock and Chodorow 1998"

    idf_corpus: Corpus = "wikipedia"
    tagged_senses: bool = False

    def columns(self) -> Sequence[str]:
        return ("path", "wu_palmer", "leacock_chodorow")

    def match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        wu_palmer, links, leacock_chodorow = _matches(texts, *_depths_and_ceilings(), in_links=True)
        return 1 / (1 + links), wu_palmer, leacock_chodorow


def content_matches(texts: Numbered[Senses], corpus: str) -> Floats:
    """Return each word's best Lin score, Jiang-Conrath distance and scaled Resnik score.

    The distance is infinite where a word has no subsumer in common with the other text.
    """
    return _matches(texts, *load_information_content(corpus), in_links=False)


@cache
def _depths_and_ceilings() -> tuple[Floats, Floats]:
    """Return each synset's depth, and Leacock and Chodorow's top score in its hierarchy."""
    taxonomy = load_taxonomy()
    depths = taxonomy.depths.astype(float)
    links = np.where(taxonomy.is_verb, depths[taxonomy.is_verb].max(), depths.max()) - 1
    ceilings = np.log(2 * links)
    # Read-only like the stored arrays, so that one compiled kernel serves both.
    depths.flags.writeable = ceilings.flags.writeable = False
    return depths, ceilings


def _matches(texts: Numbered[Senses], depths: Floats, ceilings: Floats, in_links: bool) -> Floats:
    taxonomy = load_taxonomy()
    rows = taxonomy.starts, taxonomy.subsumers, taxonomy.steps
    subsumers = _list_subsumers(*join(texts.items), *rows, depths, in_links)
    return _best_scores(texts.numbers, texts.starts, *subsumers, depths, ceilings, in_links)


@kernel()
def _list_subsumers(
    senses: Ints,
    sense_starts: Ints,
    starts: Ints,
    subsumers: Ints,
    steps: Ints,
    depths: Floats,
    in_links: bool,
) -> tuple[Ints, Floats, Ints]:
    """Return all words' subsumers, their least gaps in links or content, and each word's start."""
    room = 0
    for sense in senses:
        room += starts[sense + 1] - starts[sense]
    nodes, gaps, size = np.empty(room, np.int32), np.empty(room), 0
    bounds, place = np.zeros(len(sense_starts), np.int64), np.full(len(depths), -1)
    for word in range(len(bounds) - 1):
        for sense in senses[sense_starts[word] : sense_starts[word + 1]]:
            for cell in range(starts[sense], starts[sense + 1]):
                node = subsumers[cell]
                if place[node] < bounds[word]:
                    place[node], nodes[size], gaps[size] = size, node, math.inf
                    size += 1
                gap = steps[cell] if in_links else depths[sense] - depths[node]
                gaps[place[node]] = min(gaps[place[node]], gap)
        bounds[word + 1] = size
    return nodes, gaps, bounds


@kernel()
def _best_scores(
    words: Ints,
    starts: Ints,
    nodes: Ints,
    gaps: Floats,
    bounds: Ints,
    depths: Floats,
    ceilings: Floats,
    in_links: bool,
) -> Floats:
    """Return each word's best ratio of depth to gap, least gap, and best scaled score.

    Lin's measure is Wu and Palmer's with information content for depth, hence one kernel.
    """
    scores = np.empty((3, len(words)))
    nearest, held_by = np.empty(len(depths)), np.full(len(depths), -1)
    for text in range(len(starts) - 1):
        other = text ^ 1
        for word in words[starts[other] : starts[other + 1]]:
            for cell in range(bounds[word], bounds[word + 1]):
                node = nodes[cell]
                if held_by[node] != other or gaps[cell] < nearest[node]:
                    held_by[node], nearest[node] = other, gaps[cell]
        for position in range(starts[text], starts[text + 1]):
            ratio, least_gap, scaled = 0.0, math.inf, 0.0
            for cell in range(bounds[words[position]], bounds[words[position] + 1]):
                node = nodes[cell]
                if held_by[node] == other:
                    gap, depth = gaps[cell] + nearest[node], depths[node]
                    ratio = max(ratio, 2 * depth / (2 * depth + gap) if gap > 0 else 1.0)
                    least_gap = min(least_gap, gap)
                    score = ceilings[node] - math.log(1 + gap) if in_links else depth
                    scaled = max(scaled, score / ceilings[node])
            scores[0, position] = ratio
            scores[1, position] = least_gap
            scores[2, position] = min(scaled, 1.0)
    return scores
