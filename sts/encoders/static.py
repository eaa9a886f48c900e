"""Gives each token one fixed vector, from a table that ships with the package."""

import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from sts.arrays import Floats, Ints
from sts.cache import word_cache
from sts.encoders.published import shipped_file

# Text that the vocabulary lacks, such as an emoji, is hashed to one of so many random vectors.
HASHED_TOKENS = 2_048
_UNKNOWN = "[UNK]"


class Tokens(NamedTuple):
    """Holds the tokens of several texts end to end. Text n has those from `starts[n]` on."""

    ids: Ints
    starts: Ints


class Vocabulary:
    """Cuts texts into the tokens of a WordPiece tokeniser, which is given as JSON."""

    def __init__(self, tokeniser: str) -> None:
        from tokenizers import Tokenizer

        self._tokeniser = Tokenizer.from_str(tokeniser)
        self._tokeniser.no_padding()
        self._tokeniser.no_truncation()
        self._tokeniser.encode_special_tokens = True
        known = self._tokeniser.get_vocab()
        self.tokens = sorted(known, key=known.__getitem__)
        self._nothing = known[_UNKNOWN]
        # No token spans a space, and a look-up is ten times as quick as the tokeniser.
        self._ids_of = word_cache(self._ids)

    def encode(self, texts: Sequence[str]) -> Tokens:
        """Return the tokens of normalised texts. One that has none gets a token for that."""
        ids: list[int] = []
        starts = [0]
        for text in texts:
            ids += chain.from_iterable(map(self._ids_of, text.split()))
            if len(ids) == starts[-1]:
                ids.append(self._nothing)
            starts.append(len(ids))
        return Tokens(np.array(ids, dtype=np.int64), np.array(starts, dtype=np.int64))

    def _ids(self, word: str) -> tuple[int, ...]:
        found = self._tokeniser.encode(word, add_special_tokens=False)
        return tuple(
            len(self.tokens) + zlib.crc32(word[start:end].encode()) % HASHED_TOKENS
            if self.tokens[number] == _UNKNOWN
            else number
            for number, (start, end) in zip(found.ids, found.offsets, strict=True)
        )


class StaticEncoder:
    """Holds a vocabulary, and for each token a direction of length 1 and a weight."""

    def __init__(self, vocabulary: Vocabulary, directions: Floats, weights: Floats) -> None:
        self.vocabulary, self.weights = vocabulary, weights.astype(np.float32)
        self.directions = directions.astype(np.float32)
        self.directions /= np.sqrt(np.vecdot(self.directions, self.directions))[:, None]

    @classmethod
    def of(cls, arrays: Mapping[str, Any]) -> Self:
        """Return the encoder that is stored as these arrays."""
        vocabulary = Vocabulary(arrays["tokeniser"].tobytes().decode())
        return cls(vocabulary, arrays["directions"], arrays["weights"])

    def sentence_vectors(self, texts: Sequence[str]) -> Floats:
        """Return the weighted sum of each normalised text's tokens, scaled to length 1."""
        from scipy.sparse import csr_array

        ids, starts = self.vocabulary.encode(texts)
        counts = csr_array((self.weights[ids], ids, starts), (len(texts), len(self.weights)))
        sums = counts @ self.directions
        return sums / np.maximum(np.sqrt(np.vecdot(sums, sums)), 1e-12)[:, None]


@cache
def static_encoder(name: str) -> StaticEncoder:
    """Return the shipped encoder of this name."""
    with np.load(shipped_file(f"{name}.npz")) as arrays:
        return StaticEncoder.of(arrays)
