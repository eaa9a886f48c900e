"""Holds what the groups that learn from a corpus share."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sts.arrays import Floats
from sts.corpora.esa import TF_SCALES
from sts.corpora.readers import Corpus, corpus_checksums
from sts.features.group import SimilarityGroup
from sts.text.sentence import SentencePair


class CorpusGroup(SimilarityGroup):
    """Compares texts by what it learned from a corpus: a named one, a file, or a list of those."""

    corpus: Corpus

    def resources(self) -> dict[str, str]:
        return corpus_checksums(self.corpus)


def term_frequencies(
    pair: SentencePair, tf: str, keep_stop_words: bool
) -> tuple[Sequence[str], Floats]:
    """Return the stems of either sentence, and a row of its scaled counts in the two for each."""
    counted = [Counter(sentence.terms(True, keep_stop_words)) for sentence in pair]
    stems = sorted(counted[0].keys() | counted[1].keys())
    counts = np.array([[side[stem] for side in counted] for stem in stems]).reshape(-1, 2)
    frequencies = np.zeros(counts.shape)
    frequencies[counts > 0] = TF_SCALES[tf](counts[counts > 0])
    return stems, frequencies


def cosine(first: Floats, second: Floats) -> float:
    """Return the cosine of two vectors, or 0 if it is negative or either vector is zero."""
    lengths = np.sqrt((first @ first) * (second @ second))
    return min(max(float(first @ second / lengths), 0.0), 1.0) if lengths > 0 else 0.0
