"""Makes further training pairs by rule from training sentences.

The STS sets hold few pairs that share nearly every word and still differ in meaning, so a model
that sees only them takes "X sued Y" and "Y sued X" for paraphrases.
"""

import random
from collections.abc import Iterator
from typing import NamedTuple

from sts.data.pairs import SEMEVAL_SCALE, Pair, PairSet
from sts.storage.digests import text_key
from sts.text.frozen.insertions import INSERTIONS
from sts.text.frozen.normalise import normalise
from sts.text.frozen.rewriting import CHANGES, PARAPHRASES

# By SemEval's guidelines: 2 shares details but is not equivalent, and 5 is the same meaning.
_CHANGED_SCORE, _PARAPHRASE_SCORE = 2.2, 4.8
# In a longer sentence, people take one changed detail for a minor difference.
_MOST_WORDS = 15


class Rewrite(NamedTuple):
    """Holds a new pair, its score on 0-5, and the position of its original in the set."""

    origin: int
    pair: Pair
    score: float


def rewrite_set(pair_set: PairSet, share: float, symbols_share: float = 0.0) -> list[Rewrite]:
    """Return the rewrites of about `share` of a set's pairs, and `symbols_share` more with marks.

    What becomes of a pair depends on its texts alone, so all runs share the cached features.
    """
    made: dict[Pair, Rewrite] = {}
    for origin, pair in enumerate(pair_set.pairs if share else ()):
        for new_pair, score in _rewrites(pair, share):
            made.setdefault(new_pair, Rewrite(origin, new_pair, score))
    scores = pair_set.scale.convert(pair_set.gold, to=SEMEVAL_SCALE).tolist()
    for origin, pair in enumerate(pair_set.pairs if symbols_share else ()):
        chance = random.Random(text_key("symbols", *sorted(pair)))
        if chance.random() < symbols_share:
            (rule,) = chance.choices(list(INSERTIONS), list(INSERTIONS.values()))
            first, second, score = rule(
                normalise(min(pair)), normalise(max(pair)), scores[origin], chance
            )
            made.setdefault((first, second), Rewrite(origin, (first, second), score))
    return list(made.values())


def _rewrites(pair: Pair, share: float) -> Iterator[tuple[Pair, float]]:
    chance = random.Random(text_key(*sorted(pair)))
    sentence = normalise(chance.choice(sorted(pair)))
    if len(sentence.split()) > _MOST_WORDS:
        return
    for rules, score in ((CHANGES, _CHANGED_SCORE), (PARAPHRASES, _PARAPHRASE_SCORE)):
        for rule in rules:
            # Both drawn every time, so that a larger share only adds to a smaller one's pairs.
            draw, seed = chance.random(), chance.random()
            if draw < share * rule.weight:
                rewritten = rule.apply(sentence, random.Random(seed))
                if rewritten and rewritten != sentence:
                    yield (sentence, rewritten), score
