"""Matches contextual word vectors, as BERTScore does, and looks for signs of a small change."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from sts.arrays import Floats, Mask
from sts.encoders.network import Encoded, missing_layers
from sts.encoders.sentence_encoder import sentence_encoder
from sts.features.neural.embedding import SentenceEncoderGroup
from sts.features.neural.word_matches import (
    ContextualWords,
    WordMatch,
    best_matches,
    contextual_words,
)
from sts.text.frozen.frequencies import rarity_resources
from sts.text.frozen.normalise import normalise

_EACH_LAYER = ("align_low", "align_high", "align_worst", "new_words", "roles")
_MEASURES = (
    *_EACH_LAYER,
    *(f"mid_{measure}" for measure in _EACH_LAYER),
    *("content_worst_low", "content_worst_high", "matched_low", "matched_high"),
    *("same_word_worst", "same_word_mean", "word_order"),
)
# A word's best cosine counts as no match up to the first value, and as a full one from the second.
_MATCH_RANGE = (0.3, 0.7)
# A vector that has barely moved has no direction worth the name.
_LEAST_SQUARED_MOVE = 1e-3


class SoftAlignment(SentenceEncoderGroup):
    """Gives how well each word's contextual vector is matched in the other text.

    It takes the arguments of `SentenceEncoderGroup`. After `name`, the columns are:

    - `align_low`, `align_high`, `align_worst`: the weighted mean of the best cosines in the lower
      and the higher direction, and the worst of them.
    - `new_words`: the mean best cosine of the content words whose stem the other text lacks.
    - `roles`: nearer 0 the more two shared words' vectors move in opposite directions.
    - `mid_...`: the same five from the layer two thirds up.
    - `content_worst_low`, `_high`: each text's worst-matched content word.
    - `matched_low`, `_high`: each text's matched share, from none at cosine 0.3 to all at 0.7.
    - `same_word_worst`, `_mean`: the cosine of a content word with itself in the other text.
    - `word_order`: the share of the pairs of shared words that keep their order.
    """

    source = "Zhang et al. 2020"
    aligns_words = True

    def columns(self) -> Sequence[str]:
        return [f"{self.name}_{measure}" for measure in _MEASURES]

    def resources(self) -> dict[str, str]:
        return super().resources() | rarity_resources()

    def compare(self, texts: tuple[str, str], first: Encoded, second: Encoded) -> Sequence[float]:
        return _measure(self._words(texts[0], first), self._words(texts[1], second))

    def align(self, first: str, second: str) -> tuple[list[WordMatch], list[WordMatch]]:
        """Match the words of two texts.

        Args:
            first: One text.
            second: The other.

        Returns:
            For each text, its words in order with their best matches in the other.
        """
        texts = [normalise(first), normalise(second)]
        a, b = map(self._words, texts, sentence_encoder(self.choice()).encode(texts))
        return best_matches(a, b), best_matches(b, a)

    def has_token_vectors(self) -> bool:
        """Tell whether the model gives the two layers that this group reads."""
        return sentence_encoder(self.choice()).encode(["A text."])[0].middle is not None

    def _words(self, text: str, encoded: Encoded) -> ContextualWords:
        if encoded.middle is None:
            raise missing_layers(self.model)
        return contextual_words(text, encoded.spans, encoded.last, encoded.middle)


def _measure(a: ContextualWords, b: ContextualWords) -> list[float]:
    if not a.words or not b.words:
        return [0.0] * len(_MEASURES)
    same = np.array(a.stems)[:, None] == np.array(b.stems)
    same_content = same & a.is_content[:, None] & b.is_content
    in_b, in_a = same.sum(1), same.sum(0)
    # Words that occur once on each side pair up beyond doubt, whatever the rounding of cosines.
    rows, columns = np.nonzero(same_content & (in_b == 1)[:, None] & (in_a == 1))
    is_new = np.concatenate([a.is_content & (in_b == 0), b.is_content & (in_a == 0)])

    values, layers = [], []
    for own, other in ((a.last, b.last), (a.middle, b.middle)):
        cosines = own @ other.T
        sides = ((cosines.max(axis=1), a), (cosines.max(axis=0), b))
        both = np.concatenate([best for best, _ in sides])
        values += sorted(best @ text.shares for best, text in sides)
        values += [both.min(), both[is_new].mean() if is_new.any() else 1.0]
        values.append(_roles_kept(own[rows] - other[columns]))
        layers.append((cosines, sides))

    cosines, sides = layers[0]
    values += sorted(best[text.is_content].min() for best, text in sides)
    values += sorted(np.interp(best, _MATCH_RANGE, (0, 1)) @ text.shares for best, text in sides)
    values += _same_word_cosines(cosines, same_content)
    in_order = [earlier < later for earlier, later in combinations(columns.tolist(), 2)]
    values.append(sum(in_order) / len(in_order) if in_order else 1.0)
    return values


def _roles_kept(moves: Floats) -> float:
    """Return nearly 0 if two shared words moved in opposite directions, as in trading roles."""
    directions = moves / np.sqrt((moves**2).sum(axis=1, keepdims=True) + _LEAST_SQUARED_MOVE)
    return 1.0 + float((directions @ directions.T).min(initial=0.0))


def _same_word_cosines(cosines: Floats, same: Mask) -> list[float]:
    """Return the lowest and the mean cosine of a word with itself in the other text."""
    own = np.where(same, cosines, -np.inf)
    best = np.concatenate([own.max(axis=1), own.max(axis=0)])
    best = best[best > -np.inf]
    return [best.min(), best.mean()] if len(best) else [0.0, 0.0]
