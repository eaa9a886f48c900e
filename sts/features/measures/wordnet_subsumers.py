"""The six measures that compare two words through their common subsumers in WordNet.

Each is a maximum over pairs of senses and their common subsumers, and falls as either sense lies
farther below the subsumer. So a word needs only one list: every subsumer of any of its senses,
with the gap to the nearest such sense. Two words then take one merge of two sorted lists, however
many pairs of senses they have.
"""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numba import njit

from sts.resources.wordnet import Senses
from sts.resources.wordnet_taxonomy import load_information_content, load_taxonomy
from sts.support.arrays import Floats, Ints


def content_similarities(
    first: Sequence[Senses], second: Sequence[Senses], corpus: str
) -> tuple[Floats, Floats, Floats]:
    """Lin's similarity, Jiang and Conrath's distance, and Resnik's similarity scaled to [0, 1].

    The distance is infinite where two words have no subsumer in common.
    """
    content, ceiling = load_information_content(corpus)
    lin, distance, resnik = _compare(
        *_profiles(first, corpus), *_profiles(second, corpus), content, ceiling, False
    )
    return lin, distance, resnik


def path_similarities(
    first: Sequence[Senses], second: Sequence[Senses]
) -> tuple[Floats, Floats, Floats]:
    """Path, Wu and Palmer's, and Leacock and Chodorow's similarity scaled to [0, 1]."""
    wu_palmer, links, leacock_chodorow = _compare(
        *_profiles(first, None), *_profiles(second, None), *_depths_and_ceilings(), True
    )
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


def _profiles(words: Sequence[Senses], corpus: str | None) -> tuple[Ints, Ints, Floats]:
    subsumers, gaps = zip(*[_profile(senses, corpus) for senses in words], strict=True)
    return np.array([*map(len, subsumers)]), np.concatenate(subsumers), np.concatenate(gaps)


@lru_cache(maxsize=50_000)
def _profile(senses: Senses, corpus: str | None) -> tuple[Ints, Floats]:
    """The sorted subsumers, each with its least gap: in links, or in a corpus's content."""
    taxonomy = load_taxonomy()
    depths, _ = load_information_content(corpus) if corpus else _depths_and_ceilings()
    rows = taxonomy.starts, taxonomy.subsumers, taxonomy.steps
    return _merge_senses(np.array(senses, np.int32), *rows, depths, not corpus)


@njit(cache=True, nogil=True)
def _merge_senses(
    senses: Ints, starts: Ints, subsumers: Ints, steps: Ints, depths: Floats, in_links: bool
) -> tuple[Ints, Floats]:
    """An insertion sort, as the lists are short and Numba takes seconds to compile its own."""
    room = 0
    for sense in senses:
        room += starts[sense + 1] - starts[sense]
    nodes, gaps, size = np.empty(room, np.int32), np.empty(room), 0
    for sense in senses:
        for cell in range(starts[sense], starts[sense + 1]):
            node, place = subsumers[cell], 0
            while place < size and nodes[place] < node:
                place += 1
            if place == size or nodes[place] != node:
                for later in range(size, place, -1):
                    nodes[later], gaps[later] = nodes[later - 1], gaps[later - 1]
                nodes[place], gaps[place] = node, math.inf
                size += 1
            gap = steps[cell] if in_links else depths[sense] - depths[node]
            gaps[place] = min(gaps[place], gap)
    return nodes[:size], gaps[:size]


@njit(cache=True, nogil=True)
def _compare(
    first_sizes: Ints,
    first_nodes: Ints,
    first_gaps: Floats,
    second_sizes: Ints,
    second_nodes: Ints,
    second_gaps: Floats,
    depths: Floats,
    ceilings: Floats,
    in_links: bool,
) -> Floats:
    """For each two words: the best ratio of depth to gap, the least gap, the best scaled score.

    Lin's measure is Wu and Palmer's with information content for depth, hence one kernel.
    """
    scores = np.empty((3, len(first_sizes), len(second_sizes)))
    first_stop = 0
    for row in range(len(first_sizes)):
        first_stop += first_sizes[row]
        second_stop = 0
        for column in range(len(second_sizes)):
            i, j = first_stop - first_sizes[row], second_stop
            second_stop += second_sizes[column]
            ratio, least_gap, scaled = 0.0, math.inf, 0.0
            while i < first_stop and j < second_stop:
                node, other = first_nodes[i], second_nodes[j]
                if node == other:
                    gap, depth = first_gaps[i] + second_gaps[j], depths[node]
                    ratio = max(ratio, 2 * depth / (2 * depth + gap) if gap > 0 else 1.0)
                    least_gap = min(least_gap, gap)
                    score = ceilings[node] - math.log(1 + gap) if in_links else depth
                    scaled = max(scaled, score / ceilings[node])
                i += node <= other
                j += other <= node
            scores[0, row, column] = ratio
            scores[1, row, column] = least_gap
            scores[2, row, column] = min(scaled, 1.0)
    return scores
