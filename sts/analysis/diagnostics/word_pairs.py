"""This analysis counts the similar words of two texts (Vo and Popescu, section 3.2)."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from sts.arrays import Floats, Ints
from sts.data.pairs import SEMEVAL_SCALE, Pair, Scale
from sts.features.corpus.esa import Esa
from sts.features.extraction import Extractor
from sts.features.knowledge.word_match import Word, content_tokens
from sts.features.knowledge.words import word_similarities
from sts.progress import track
from sts.text.sentence import Sentence, analyse

# From these scores on, two words are similar. The paper gives no thresholds.
THRESHOLDS = {"WordNet": 0.8, "Wikipedia": 0.1, "substring": 0.6}
MOST_WORDS = 50


def gold_classes(gold: Floats, scale: Scale) -> Ints:
    """Return class 0 for [0, 1) and so on, up to class 5 for the top of the scale alone."""
    return np.floor(scale.convert(gold, to=SEMEVAL_SCALE) + 1e-9).astype(int)


def similar_word_pairs(pairs: Sequence[Pair]) -> pd.DataFrame:
    """Count, for each pair of texts, the pairs of content words that each measure finds similar.

    The measures are Lin's in WordNet, the cosine of Wikipedia concepts (ESA), and the longest
    common substring as a share of the longer word. A lemma is similar to itself.
    """
    from sts.features.surface.strings import longest_common_substring

    words = [(_words(first), _words(second)) for first, second in analyse(pairs, parse=True)]
    lemma_pairs = [[(a, b) for (a, _), (b, _) in product(*sides)] for sides in words]
    distinct = list({each for listed in lemma_pairs for each in listed})
    cosines = Extractor(cache=False).extract({"esa": Esa()}, distinct)["esa"][:, 0]
    cosine = dict(zip(distinct, cosines.tolist(), strict=True))

    counts = []
    for sides, listed in track(zip(words, lemma_pairs, strict=True), "Comparing words", len(words)):
        scores = {
            "WordNet": word_similarities(*sides, measure="lin"),
            "Wikipedia": np.array([cosine[each] for each in listed]),
            "substring": np.array(
                [longest_common_substring(a, b) / max(len(a), len(b), 1) for a, b in listed]
            ),
        }
        counts.append([int((scores[name] >= least).sum()) for name, least in THRESHOLDS.items()])
    return pd.DataFrame(counts, columns=list(THRESHOLDS))


def _words(sentence: Sentence) -> list[Word]:
    return list({token.lemma: token.pos for token in content_tokens(sentence)}.items())[:MOST_WORDS]
