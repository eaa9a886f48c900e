"""What the groups that learn from a corpus share."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sts.arrays import Floats, Ints
from sts.corpora.esa import TF_SCALES
from sts.corpora.readers import Corpus, corpus_checksums
from sts.features.group import SimilarityGroup
from sts.text.sentence import Sentence, SentencePair


class CorpusGroup(SimilarityGroup):
    corpus: Corpus

    def resources(self) -> dict[str, str]:
        return corpus_checksums(self.corpus)


def count_stems(sentence: Sentence) -> tuple[Sequence[str], Ints]:
    """The distinct content stems, and how often each occurs."""
    counts = Counter(sentence.content_stems)
    return tuple(counts), np.fromiter(counts.values(), dtype=np.int64)


def term_frequencies(
    pair: SentencePair, tf: str, keep_stop_words: bool
) -> tuple[Sequence[str], Floats]:
    """The stems of either sentence, with a row for each: its scaled count in the two."""
    counted = [Counter(sentence.terms(True, keep_stop_words)) for sentence in pair]
    stems = sorted(counted[0].keys() | counted[1].keys())
    counts = np.array([[side[stem] for side in counted] for stem in stems]).reshape(-1, 2)
    frequencies = np.zeros(counts.shape)
    frequencies[counts > 0] = TF_SCALES[tf](counts[counts > 0])
    return stems, frequencies


def cosine(first: Floats, second: Floats) -> float:
    """0 if either vector is zero."""
    lengths = np.sqrt((first @ first) * (second @ second))
    return float(first @ second / lengths) if lengths > 0 else 0.0
