"""The token cosine that the SemEval organisers used as their baseline."""

import re
from collections.abc import Sequence

import numpy as np

from sts.features.group import FeatureGroup
from sts.features.measures.overlap import set_cosine
from sts.support.arrays import Floats
from sts.text.sentence import SentencePair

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
