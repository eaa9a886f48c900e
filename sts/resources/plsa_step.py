"""The expectation step of PLSA, compiled."""

import numpy as np
from numba import njit

from sts.support.arrays import Floats, Ints


@njit(cache=True, nogil=True, fastmath=True)
def expected_counts(
    starts: Ints, stems: Ints, counts: Floats, mixtures: Floats, topics: Floats
) -> tuple[Floats, Floats]:
    """Share each count among the topics by P(z | d, w), and sum by document and by stem.

    `mixtures[d, z]` is P(z | d), and `topics[w, z]` is P(w | z).
    """
    by_document, by_stem = np.zeros_like(mixtures), np.zeros_like(topics)
    for document in range(len(mixtures)):
        mixture, document_sums = mixtures[document], by_document[document]
        for cell in range(starts[document], starts[document + 1]):
            chances, stem_sums = topics[stems[cell]], by_stem[stems[cell]]
            probability = np.float32(0)
            for topic in range(len(mixture)):
                probability += mixture[topic] * chances[topic]
            scale = counts[cell] / probability
            for topic in range(len(mixture)):
                share = mixture[topic] * chances[topic] * scale
                document_sums[topic] += share
                stem_sums[topic] += share
    return by_document, by_stem
