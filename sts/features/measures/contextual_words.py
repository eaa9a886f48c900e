"""An encoded text as words, each with its weight and the mean vector of its tokens."""

import math
from typing import NamedTuple

import numpy as np
import regex

from sts.support.arrays import Floats, Ints, Mask
from sts.support.word_cache import word_cache
from sts.text.words import UNSPACED_SCRIPTS, split_words, stem, without_stop_words

_UNSPACED = f"[{UNSPACED_SCRIPTS}]"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+"
# Unlike `split_words`, this leaves the text as it is, so that words can be found among the tokens.
_WORD = regex.compile(rf"\d+(?:[.,]\d+)+|{_UNSPACED}|{_LETTERS}(?:'{_LETTERS})*", regex.VERSION1)
_SYMBOL = regex.compile(r"\S")
# The small list loads sooner than the large one, and ends at this frequency.
_RAREST = 1e-6


class ContextualWords(NamedTuple):
    words: list[str]
    stems: list[str]
    shares: Floats
    """Each word's share of the text's weight."""
    is_content: Mask
    """All words count as content in a text of stop words alone."""
    last: Floats
    middle: Floats
    """A row of length 1 for each word."""


def contextual_words(text: str, token_spans: Ints, last: Floats, middle: Floats) -> ContextualWords:
    """The words within the encoder's window; the symbols, if the text has no word."""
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
    """Its stem, its inverse frequency on a log scale, and whether it is a content word."""
    from wordfreq import word_frequency

    parts = split_words(word)
    frequency = word_frequency(word, "en", wordlist="small", minimum=_RAREST)
    return " ".join(map(stem, parts)), -math.log(frequency), bool(without_stop_words(parts))


def _unit_rows(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[:, None]
