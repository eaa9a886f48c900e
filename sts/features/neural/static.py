"""Compares two texts by static token vectors, which takes microseconds and no download."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from sts.arrays import Floats
from sts.encoders.published import MINILM, TEACHER_DATA, shipped_checksum, shipped_file
from sts.encoders.static import StaticEncoder, Tokens, static_encoder
from sts.features.group import FeatureGroup
from sts.features.neural.embedding import normalised_vectors
from sts.features.neural.word_matches import WordMatch, best_matches, static_words
from sts.text.frozen.normalise import normalise
from sts.text.frozen.words import NEGATORS
from sts.text.sentence import SentencePair
from sts.validation import check_text

if TYPE_CHECKING:
    from sts.features.neural.static_alignment import TokenMatches
    from sts.features.neural.static_network import NetworkWeights

# Each is measured for both texts, and gives the lower and the higher value.
_EACH_TEXT = ("align", "matched", "same", "same_tokens", "in_order", "worst", "numbers", "length")
_MATCH_RANGE = (0.3, 0.7)
_DENIALS = NEGATORS | {"t", "cannot", "non"}  # The tokeniser leaves a t of n't.


@dataclass(eq=False, repr=False)
class StaticVectors(FeatureGroup):
    """Matches each token with the closest in the other text, by vectors distilled from MiniLM.

    The columns begin with `static_`:

    - `score`: that of a small network on the matches, which learned from a tuned cross-encoder.
    - `cosine`: that of the texts' summed vectors.
    - `negation`: 1 if one text denies an odd number of times more than the other.
    - `align`, `matched`, `same`: the weighted mean of a text's best cosines, of the same from none
      at 0.3 to all at 0.7, and of its tokens that the other has too. `same_tokens` is unweighted.
    - `in_order`: how alike the neighbours of its tokens are to those of their matches.
    - `worst`: the most weight that one of its tokens leaves unmatched.
    - `numbers`, `length`: the logarithms of its unmatched numerals, and of all its tokens.

    Those of one text come as `_low` and `_high`, for the lower and the higher of the two.

    Args:
        vectors: The name of the shipped vectors, with their network.
    """

    source = "Arora et al. 2017, Parikh et al. 2016"
    encodes_texts = aligns_words = is_compiled = True
    distilled_from = MINILM

    vectors: str = "static@1"

    def columns(self) -> Sequence[str]:
        sides = (f"{name}_{side}" for name in _EACH_TEXT for side in ("low", "high"))
        return [f"static_{name}" for name in ("score", "cosine", "negation", *sides)]

    def check_settings(self) -> None:
        shipped_file(f"{check_text('StaticVectors.vectors', self.vectors)}.npz")

    def prepare(self) -> None:
        self.check_settings()
        _network(self.vectors)

    def resources(self) -> dict[str, str]:
        return {self.vectors: shipped_checksum(f"{self.vectors}.npz")}

    def trained_on(self) -> tuple[str, ...]:
        return (TEACHER_DATA,)

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        from sts.features.neural.static_alignment import match_tokens
        from sts.features.neural.static_network import pair_scores

        encoder = static_encoder(self.vectors)
        tokens = encoder.vocabulary.encode([each.text for pair in pairs for each in pair])
        matches = match_tokens(encoder, tokens)
        scores = pair_scores(_network(self.vectors), tokens, matches)
        return np.column_stack([scores, summarise(encoder, tokens, matches)]).astype(float)

    def sentence_vectors(self, texts: Sequence[str]) -> Floats:
        """Encode texts.

        Args:
            texts: The texts.

        Returns:
            A float32 row for each, whose dot products are cosines. An empty text gets zeros.
        """
        return normalised_vectors(static_encoder(self.vectors), texts)

    def align(self, first: str, second: str) -> tuple[list[WordMatch], list[WordMatch]]:
        """Match the words of two texts, as `SoftAlignment.align` does."""
        a, b = (static_words(normalise(text), self.sentence_vectors) for text in (first, second))
        return best_matches(a, b), best_matches(b, a)


def summarise(encoder: StaticEncoder, tokens: Tokens, matches: "TokenMatches") -> Floats:
    """Return all of the group's columns but the first."""
    cosine, is_same, follows, precedes, _, share = matches.measures.T
    is_numeral, is_denial = (flags[tokens.ids] for flags in _token_flags(encoder))
    starts, lengths = tokens.starts[:-1], np.diff(tokens.starts)
    low, high = _MATCH_RANGE

    def total(values: Floats) -> Floats:
        return np.add.reduceat(values, starts)

    each_text = [
        total(share * cosine),
        total(share * ((cosine - low) / (high - low)).clip(0, 1)),
        total(share * is_same),
        total(is_same) / lengths,
        total(follows + precedes) / (2 * lengths),
        np.maximum.reduceat(share * (1 - cosine), starts),
        np.log1p(total(is_numeral * (1 - is_same))),
        np.log(lengths),
    ]
    sides = [pick(own[0::2], own[1::2]) for own in each_text for pick in (np.minimum, np.maximum)]
    denials = total(is_denial)
    return np.column_stack([matches.cosines, (denials[0::2] + denials[1::2]) % 2, *sides])


@cache
def _token_flags(encoder: StaticEncoder) -> Floats:
    """Return, for each token, whether it is a numeral and whether it denies."""
    known = encoder.vocabulary.tokens
    flags = np.zeros((2, len(encoder.weights)), dtype=np.float32)
    flags[0, : len(known)] = [token[-1].isdigit() for token in known]
    flags[1, : len(known)] = [token in _DENIALS for token in known]
    return flags


@cache
def _network(name: str) -> "NetworkWeights":
    from sts.features.neural.static_network import load_network

    with np.load(shipped_file(f"{name}.npz")) as arrays:
        return load_network(static_encoder(name), arrays)
