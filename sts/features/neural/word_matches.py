"""Gives the words of a text their vectors, and finds each one's closest in another text."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import regex

from sts.arrays import Floats, Ints, Mask
from sts.cache import word_cache
from sts.text.frozen.words import UNSPACED_SCRIPTS, split_words, stem, without_stop_words

_UNSPACED = f"[{UNSPACED_SCRIPTS}]"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+"
# Unlike `split_words`, this leaves the text as it is, so that words can be found among the tokens.
_WORD = regex.compile(rf"\d+(?:[.,]\d+)+|{_UNSPACED}|{_LETTERS}(?:'{_LETTERS})*", regex.VERSION1)
_SYMBOL, _IS_UNSPACED = regex.compile(r"\S"), regex.compile(_UNSPACED)
# The small list loads sooner than the large one, and ends at this frequency.
_RAREST = 1e-6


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


def contextual_words(text: str, token_spans: Ints, last: Floats, middle: Floats) -> ContextualWords:
    """Return the words within the encoder's window, or the symbols if the text has no word."""
    seen = text[: token_spans[:, 1].max()]
    matches = list(_WORD.finditer(seen)) or list(_SYMBOL.finditer(seen))
    return _at_spans(text, [match.span() for match in matches], token_spans, last, middle)


def static_words(text: str, vectorise: Callable[[list[str]], Floats]) -> ContextualWords:
    """Return the words of a text, or else its symbols, each with the vector that it has alone."""
    words = _WORD.findall(text) or _SYMBOL.findall(text)
    vectors = vectorise(words)
    return _described(words, vectors, vectors)


def token_words(text: str, token_spans: Ints, last: Floats) -> ContextualWords:
    """Return the words of a text in any language. Without spaces, the encoder's tokens serve."""
    spans = [match.span() for match in _WORD.finditer(text) if not _IS_UNSPACED.match(match[0])]
    own = {
        (start, end) for start, end in token_spans.tolist() if _IS_UNSPACED.search(text[start:end])
    }
    return _at_spans(text, sorted([*spans, *own]), token_spans, last, last)


def _at_spans(
    text: str, spans: list[tuple[int, int]], token_spans: Ints, last: Floats, middle: Floats
) -> ContextualWords:
    """Return the words at these spans, but for those that none of the encoder's tokens covers."""
    starts, ends = token_spans.T
    bounds = np.array(spans, dtype=int).reshape(-1, 2)
    tokens_of = (starts < bounds[:, 1:]) & (ends > bounds[:, :1])
    has_tokens = tokens_of.any(axis=1)
    words = [text[start:end].strip() for start, end in bounds[has_tokens].tolist()]
    membership = tokens_of[has_tokens].astype(np.float32)
    return _described(words, membership @ last, membership @ middle)


def _described(words: list[str], last: Floats, middle: Floats) -> ContextualWords:
    facts = [_describe(word) for word in words]
    weights = np.array([weight for _, weight, _ in facts])
    is_content = np.array([content for _, _, content in facts], dtype=bool)
    return ContextualWords(
        words,
        [word_stem for word_stem, _, _ in facts],
        weights / weights.sum(),
        is_content if is_content.any() else ~is_content,
        _unit_rows(last),
        _unit_rows(middle),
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
