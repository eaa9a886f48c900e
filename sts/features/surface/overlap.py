"""N-grams, and the usual ways to compare two collections of them. Nothing to compare gives 0."""

import math
import re
from collections.abc import Hashable, Iterator, Sequence, Set
from typing import TypeVar

import numpy as np

from sts.arrays import Floats
from sts.features.group import FeatureGroup, SimilarityGroup
from sts.text.sentence import Sentence, SentencePair
from sts.validation import (
    check_flag,
    check_integer,
    check_list,
)

Item = TypeVar("Item", bound=Hashable)


def ngrams(items: Sequence[Item], size: int) -> Iterator[tuple[Item, ...]]:
    return zip(*[items[start:] for start in range(size)], strict=False)


def dice(shared: float, first_size: float, second_size: float) -> float:
    """The harmonic mean of precision and recall."""
    return 2 * shared / (first_size + second_size) if shared else 0.0


def jaccard(first: Set[Item], second: Set[Item]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def set_cosine(first: Set[Item], second: Set[Item]) -> float:
    shared = len(first & second)
    return shared / math.sqrt(len(first) * len(second)) if shared else 0.0


def containment(first: Set[Item], second: Set[Item]) -> float:
    """The share of the smaller set that is also in the larger."""
    shared = len(first & second)
    return shared / min(len(first), len(second)) if shared else 0.0


_WHITE_SPACE = re.compile(r"\s+", re.ASCII)


def token_cosine(first: str, second: str) -> float:
    """The cosine of two sets of tokens split at white space, with case and punctuation kept."""
    first_tokens, second_tokens = _tokens(first), _tokens(second)
    if not first_tokens or not second_tokens:
        return float(first_tokens == second_tokens)
    return set_cosine(first_tokens, second_tokens)


def _tokens(text: str) -> set[str]:
    # As in the official program, white space at the start gives an empty token; at the end, none.
    tokens = _WHITE_SPACE.split(text)
    while tokens and not tokens[-1]:
        tokens.pop()
    return set(tokens)


class TokenCosine(FeatureGroup):
    source = "Agirre et al. 2012"
    reads_raw_text = True

    def columns(self) -> Sequence[str]:
        return ("token_cosine",)

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        cosines = [token_cosine(first.raw, second.raw) for first, second in pairs]
        return np.array(cosines, dtype=float).reshape(-1, 1)


class LemmaOverlap(SimilarityGroup):
    source = "Shareghi 2013"
    needs_parse = True

    def columns(self) -> Sequence[str]:
        return ("lemma_overlap",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        return (containment(_lemmas(first), _lemmas(second)),)


def _lemmas(sentence: Sentence) -> set[str]:
    return {token.lemma for token in sentence.tokens if token.is_word} or set(sentence.words)


_MAX_SIZE = 50


class CharacterNgrams(SimilarityGroup):
    source = "Barrón-Cedeño et al. 2010"

    def __init__(self, sizes: Sequence[int] = tuple(range(2, 16))) -> None:
        self.sizes = sizes

    def columns(self) -> Sequence[str]:
        return [f"char_{size}gram" for size in _checked("char_ngrams.sizes", self.sizes)]

    def prepare(self) -> None:
        self.columns()

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        # Spaces at both ends, so that the first and last words look like any other.
        one, other = (f" {' '.join(sentence.words)} " for sentence in (first, second))
        cosines = dict.fromkeys(self.sizes, 0.0)
        for size in sorted(cosines):
            cosines[size] = set_cosine(_substrings(one, size), _substrings(other, size))
            if not cosines[size]:
                break  # Nor can any longer n-gram be shared.
        return list(cosines.values())


class WordNgrams(SimilarityGroup):
    source = "Lyon et al. 2001; Broder 1997"

    def __init__(
        self, sizes: Sequence[int] = (1, 2, 3, 4), stem: bool = True, keep_stop_words: bool = False
    ) -> None:
        self.sizes = sizes
        self.stem = stem
        self.keep_stop_words = keep_stop_words

    def columns(self) -> Sequence[str]:
        sizes = _checked("word_ngrams.sizes", self.sizes)
        return [f"word_{size}gram_{name}" for size in sizes for name in ("jaccard", "containment")]

    def prepare(self) -> None:
        self.columns()
        check_flag("word_ngrams.stem", self.stem)
        check_flag("word_ngrams.keep_stop_words", self.keep_stop_words)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        texts = [sentence.terms(self.stem, self.keep_stop_words) for sentence in (first, second)]
        values: list[float] = []
        for size in self.sizes:
            one, other = (set(ngrams(words, size)) or {words} for words in texts)
            values += (jaccard(one, other), containment(one, other))
        return values


def _substrings(text: str, size: int) -> set[str]:
    return {text[start : start + size] for start in range(len(text) - size + 1)} or {text}


def _checked(name: str, sizes: Sequence[int]) -> Sequence[int]:
    check_list(name, sizes)
    for size in sizes:
        check_integer(name, size, 1, _MAX_SIZE)
    return sizes
