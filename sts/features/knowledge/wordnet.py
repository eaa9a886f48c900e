"""Groups that match words by their places in WordNet's is-a hierarchy."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numba import njit

from sts.arrays import Floats, Ints
from sts.corpora.readers import Corpus
from sts.features.knowledge.word_match import Word, WordMatchGroup
from sts.features.numbering import Numbered, join, number
from sts.fetch.lookup import checksum
from sts.lexicons.wordnet.compiler import PARTS_OF_SPEECH
from sts.lexicons.wordnet.database import WORDNET_POS, WORDNET_RESOURCE, Senses, load_wordnet
from sts.lexicons.wordnet.taxonomy import (
    IC_CORPORA,
    IC_RESOURCE,
    load_information_content,
    load_taxonomy,
)
from sts.validation import (
    check_choice,
    check_flag,
)

# The six measures that compare two words through their common subsumers in WordNet.
#
# Each is a maximum over pairs of senses and their common subsumers, and falls as either sense lies
# farther below the subsumer. So a whole text needs only one table: every subsumer of any of its
# senses, with the gap to the nearest such sense. A word's best match in that text then takes one
# pass over its own subsumers, however many words and senses the text has.
#
# Both functions take a batch of pairs whose words are given by their senses, and give each word's
# best scores against the other text of its pair.


def content_matches(texts: Numbered[Senses], corpus: str) -> tuple[Floats, Floats, Floats]:
    """Lin's similarity, Jiang and Conrath's distance, and Resnik's similarity scaled to [0, 1].

    The distance is infinite where a word has no subsumer in common with the other text.
    """
    lin, distance, resnik = _matches(texts, *load_information_content(corpus), in_links=False)
    return lin, distance, resnik


def path_matches(texts: Numbered[Senses]) -> tuple[Floats, Floats, Floats]:
    """Path, Wu and Palmer's, and Leacock and Chodorow's similarity scaled to [0, 1]."""
    wu_palmer, links, leacock_chodorow = _matches(texts, *_depths_and_ceilings(), in_links=True)
    return 1 / (1 + links), wu_palmer, leacock_chodorow


@cache
def _depths_and_ceilings() -> tuple[Floats, Floats]:
    """Each synset's depth, and Leacock and Chodorow's top score in its hierarchy."""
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


@njit(cache=True, nogil=True)
def _list_subsumers(
    senses: Ints,
    sense_starts: Ints,
    starts: Ints,
    subsumers: Ints,
    steps: Ints,
    depths: Floats,
    in_links: bool,
) -> tuple[Ints, Floats, Ints]:
    """All words' subsumers, their least gaps in links or content, and each word's start."""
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


@njit(cache=True, nogil=True)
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
    """For each word: the best ratio of depth to gap, the least gap, and the best scaled score.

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


class WordNetGroup(WordMatchGroup):
    """`tagged_senses` limits a word to the senses of the part of speech that it was tagged as."""

    def __init__(self, idf_corpus: Corpus = "wikipedia", tagged_senses: bool = False) -> None:
        self.idf_corpus = idf_corpus
        self.tagged_senses = tagged_senses

    def resources(self) -> dict[str, str]:
        return super().resources() | {WORDNET_RESOURCE: checksum(WORDNET_RESOURCE)}

    def prepare(self) -> None:
        self.prepare_measure()
        super().prepare()

    def prepare_measure(self) -> None:
        """All that comparing words needs; the idf corpus serves only sentences."""
        check_flag(f"{type(self).__name__}.tagged_senses", self.tagged_senses)
        load_wordnet()

    def _senses(self, words: Sequence[Word]) -> list[Senses]:
        return [_senses(lemma, pos if self.tagged_senses else "") for lemma, pos in words]


@lru_cache(maxsize=100_000)
def _senses(lemma: str, pos: str) -> Senses:
    """Those of the part of speech; all, if there are none, as the tag may well be wrong."""
    part = pos if pos in PARTS_OF_SPEECH else WORDNET_POS.get(pos)
    wordnet = load_wordnet()
    return (wordnet.synsets(lemma, part) if part else ()) or wordnet.synsets(lemma)


class _SubsumerGroup(WordNetGroup):
    """Finds a word's best match in a whole text at once, so two words are just two short texts."""

    def _match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        raise NotImplementedError

    def best_matches(self, texts: Numbered[Word]) -> Floats:
        senses = Numbered(texts.numbers, texts.starts, self._senses(texts.items))
        return np.array(self._match(senses))

    def compare(self, first: Sequence[Word], second: Sequence[Word]) -> Sequence[Floats]:
        scores = self.best_matches(number([text for word in first for text in ([word], second)]))
        return list(scores.reshape(len(scores), len(first), 1 + len(second))[:, :, 1:])


class _ContentGroup(_SubsumerGroup):
    def __init__(
        self,
        ic_corpus: str = "semcor",
        idf_corpus: Corpus = "wikipedia",
        tagged_senses: bool = False,
    ) -> None:
        super().__init__(idf_corpus, tagged_senses)
        self.ic_corpus = ic_corpus

    def resources(self) -> dict[str, str]:
        return super().resources() | {IC_RESOURCE: checksum(IC_RESOURCE)}

    def prepare_measure(self) -> None:
        check_choice("ic_corpus", self.ic_corpus, IC_CORPORA)
        super().prepare_measure()
        load_taxonomy()
        load_information_content(self.ic_corpus)

    def _measure(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        return content_matches(texts, self.ic_corpus)


class LinJiangConrath(_ContentGroup):
    source = "Lin 1998; Jiang and Conrath 1997"

    def columns(self) -> Sequence[str]:
        return ("lin", "jiang_conrath")

    def _match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        lin, distance, _ = self._measure(texts)
        return lin, 1 / np.maximum(distance, 1.0)


class Resnik(_ContentGroup):
    source = "Resnik 1995"

    def __init__(
        self, ic_corpus: str = "bnc", idf_corpus: Corpus = "wikipedia", tagged_senses: bool = False
    ) -> None:
        super().__init__(ic_corpus, idf_corpus, tagged_senses)

    def columns(self) -> Sequence[str]:
        return ("resnik",)

    def _match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        return self._measure(texts)[2:]


class WordNetPath(_SubsumerGroup):
    source = "Wu and Palmer 1994; Leacock and Chodorow 1998"

    def columns(self) -> Sequence[str]:
        return ("path", "wu_palmer", "leacock_chodorow")

    def prepare_measure(self) -> None:
        super().prepare_measure()
        load_taxonomy()

    def _match(self, texts: Numbered[Senses]) -> Sequence[Floats]:
        return path_matches(texts)
