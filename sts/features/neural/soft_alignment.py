"""Matches contextual word vectors, as BERTScore does, and looks for signs of a small change."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import regex

from sts.arrays import Floats, Ints, Mask
from sts.cache import word_cache
from sts.encoders.network import missing_layers
from sts.encoders.sentence_encoder import Encoded, sentence_encoder
from sts.features.neural.embedding import SentenceEncoderGroup
from sts.text.frequencies import rarity_resources
from sts.text.normalise import normalise
from sts.text.words import UNSPACED_SCRIPTS, split_words, stem, without_stop_words

_UNSPACED = f"[{UNSPACED_SCRIPTS}]"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+"
# Unlike `split_words`, this leaves the text as it is, so that words can be found among the tokens.
_WORD = regex.compile(rf"\d+(?:[.,]\d+)+|{_UNSPACED}|{_LETTERS}(?:'{_LETTERS})*", regex.VERSION1)
_SYMBOL = regex.compile(r"\S")
# The small list loads sooner than the large one, and ends at this frequency.
_RAREST = 1e-6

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


class WordMatch(NamedTuple):
    """Names a word's closest partner in the other text, if that has any word."""

    word: str
    partner: str | None
    partner_position: int | None
    similarity: float
    weight: float  # The word's share of its text's weight.


class ContextualWords(NamedTuple):
    """Holds a text's words, with a row of length 1 for each from two layers of the encoder."""

    words: list[str]
    stems: list[str]
    shares: Floats  # Each word's share of the text's weight.
    is_content: Mask  # In a text of stop words alone, all count as content.
    last: Floats
    middle: Floats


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

    def _words(self, text: str, encoded: Encoded) -> ContextualWords:
        if encoded.middle is None:
            raise missing_layers(self.model)
        return contextual_words(text, encoded.spans, encoded.last, encoded.middle)


def contextual_words(text: str, token_spans: Ints, last: Floats, middle: Floats) -> ContextualWords:
    """Return the words within the encoder's window, or the symbols if the text has no word."""
    starts, ends = token_spans.T
    seen = text[: ends.max()]
    matches = list(_WORD.finditer(seen)) or list(_SYMBOL.finditer(seen))
    spans = np.array([match.span() for match in matches], dtype=int).reshape(-1, 2)
    tokens_of = (starts < spans[:, 1:]) & (ends > spans[:, :1])
    has_tokens = tokens_of.any(axis=1)
    words = [match[0] for match, kept in zip(matches, has_tokens, strict=True) if kept]
    membership = tokens_of[has_tokens].astype(np.float32)
    facts = [_describe(word) for word in words]
    weights = np.array([weight for _, weight, _ in facts])
    is_content = np.array([content for _, _, content in facts], dtype=bool)
    return ContextualWords(
        words,
        [word_stem for word_stem, _, _ in facts],
        weights / weights.sum(),
        is_content if is_content.any() else ~is_content,
        _unit_rows(membership @ last),
        _unit_rows(membership @ middle),
    )


@word_cache
def _describe(word: str) -> tuple[str, float, bool]:
    """Return a word's stem, its log inverse frequency, and whether it is a content word."""
    from wordfreq import word_frequency

    parts = split_words(word)
    frequency = word_frequency(word, "en", wordlist="small", minimum=_RAREST)
    return " ".join(map(stem, parts)), -math.log(frequency), bool(without_stop_words(parts))


def _unit_rows(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[:, None]


def best_matches(own: ContextualWords, other: ContextualWords) -> list[WordMatch]:
    """Match by the last layer. The weighted mean is one direction of the alignment score."""
    shares = own.shares.tolist()
    matches = []
    for word, share, cosines in zip(own.words, shares, own.last @ other.last.T, strict=True):
        if other.words:
            best = int(cosines.argmax())
            matches.append(WordMatch(word, other.words[best], best, float(cosines[best]), share))
        else:
            matches.append(WordMatch(word, None, None, 0.0, share))
    return matches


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
