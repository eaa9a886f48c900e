"""Compares the sets of tokens, lemmas or n-grams of two texts. Sharing nothing gives 0."""

import math
import re
from collections.abc import Hashable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from sts.arrays import Floats
from sts.features.group import FeatureGroup, SimilarityGroup
from sts.text.sentence import Sentence, SentencePair
from sts.validation import check_flag, check_integer, check_list

Item = TypeVar("Item", bound=Hashable)

_WHITE_SPACE = re.compile(r"\s+", re.ASCII)
_MAX_SIZE = 50


def ngrams(items: Sequence[Item], size: int) -> Iterator[tuple[Item, ...]]:
    return zip(*[items[start:] for start in range(size)], strict=False)


def dice(shared: float, first_size: float, second_size: float) -> float:
    """Return the harmonic mean of precision and recall."""
    return 2 * shared / (first_size + second_size) if shared else 0.0


def jaccard(first: Set[Item], second: Set[Item]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def set_cosine(first: Set[Item], second: Set[Item]) -> float:
    shared = len(first & second)
    return shared / math.sqrt(len(first) * len(second)) if shared else 0.0


def containment(first: Set[Item], second: Set[Item]) -> float:
    """Return the share of the smaller set that is also in the larger."""
    shared = len(first & second)
    return shared / min(len(first), len(second)) if shared else 0.0


class TokenCosine(FeatureGroup):
    """Gives SemEval's baseline: the cosine of tokens split at white space, as they are written."""

    source = "Agirre et al. 2012"
    value_range = (0.0, 1.0)
    reads_raw_text = True

    def columns(self) -> Sequence[str]:
        return ("token_cosine",)

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        tokens = [(_tokens(first.raw), _tokens(second.raw)) for first, second in pairs]
        return np.array([[1.0 if a == b else set_cosine(a, b)] for a, b in tokens])


def _tokens(text: str) -> set[str]:
    # As in the official program, white space at the start gives an empty token; at the end, none.
    tokens = _WHITE_SPACE.split(text)
    while tokens and not tokens[-1]:
        tokens.pop()
    return set(tokens)


class LemmaOverlap(SimilarityGroup):
    """Gives the share of the lemmas of the text with fewer that are also in the other."""

    source = "Shareghi 2013"
    needs_parse = True

    def columns(self) -> Sequence[str]:
        return ("lemma_overlap",)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        return (containment(_lemmas(first), _lemmas(second)),)


def _lemmas(sentence: Sentence) -> set[str]:
    return {token.lemma for token in sentence.tokens if token.is_word} or set(sentence.words)


@dataclass(eq=False, repr=False)
class CharacterNgrams(SimilarityGroup):
    """Gives the cosine of the sets of character n-grams.

    Args:
        sizes: The values of n, each of which has a column.
    """

    source = "Barrón-Cedeño et al. 2010"

    sizes: Sequence[int] = tuple(range(2, 16))

    def columns(self) -> Sequence[str]:
        self.check_settings()
        return [f"char_{size}gram" for size in self.sizes]

    def check_settings(self) -> None:
        for size in check_list("char_ngrams.sizes", self.sizes):
            check_integer("char_ngrams.sizes", size, 1, _MAX_SIZE)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        # With spaces at both ends, the first and last words look like any other.
        one, other = (f" {' '.join(sentence.words)} " for sentence in (first, second))
        cosines = dict.fromkeys(self.sizes, 0.0)
        for size in sorted(cosines):
            cosines[size] = set_cosine(_substrings(one, size), _substrings(other, size))
            if not cosines[size]:
                break  # Nor can any longer n-gram be shared.
        return list(cosines.values())


def _substrings(text: str, size: int) -> set[str]:
    return {text[start : start + size] for start in range(len(text) - size + 1)} or {text}


@dataclass(eq=False, repr=False)
class WordNgrams(SimilarityGroup):
    """Gives the Jaccard index and the containment of the sets of word n-grams.

    Args:
        sizes: The values of n, each of which has two columns.
        stem: Whether to compare stems, or else words.
        keep_stop_words: Whether stop words count.
    """

    source = "Lyon et al. 2001; Broder 1997"

    sizes: Sequence[int] = (1, 2, 3, 4)
    stem: bool = True
    keep_stop_words: bool = False

    def columns(self) -> Sequence[str]:
        self.check_settings()
        return [f"word_{n}gram_{name}" for n in self.sizes for name in ("jaccard", "containment")]

    def check_settings(self) -> None:
        for size in check_list("word_ngrams.sizes", self.sizes):
            check_integer("word_ngrams.sizes", size, 1, _MAX_SIZE)
        check_flag("word_ngrams.stem", self.stem)
        check_flag("word_ngrams.keep_stop_words", self.keep_stop_words)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        texts = [sentence.terms(self.stem, self.keep_stop_words) for sentence in (first, second)]
        values: list[float] = []
        for size in self.sizes:
            one, other = (set(ngrams(words, size)) or {words} for words in texts)
            values += (jaccard(one, other), containment(one, other))
        return values
