"""Gives each token one fixed vector, from a table that ships with the package."""

import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, filterfalse
from struct import Struct
from typing import Any, NamedTuple, Self

import numpy as np

from sts.arrays import Floats, Ints
from sts.cache import BoundedCache
from sts.encoders.published import shipped_file

# Text that the vocabulary lacks, such as an emoji, is hashed to one of so many random vectors.
HASHED_TOKENS = 2_048
_UNKNOWN = "[UNK]"
_ID = Struct("<i")
_CACHED_BYTES, _BYTES_OF_AN_ENTRY = 40_000_000, 150


class Tokens(NamedTuple):
    """Holds the tokens of several texts end to end. Text n has those from `starts[n]` on."""

    ids: Ints
    starts: Ints


class WordPieces:
    """Cuts texts into the tokens of a lower-casing WordPiece tokeniser, which is given as JSON."""

    def __init__(self, tokeniser: str) -> None:
        from tokenizers import Tokenizer

        self._tokeniser = Tokenizer.from_str(tokeniser)
        self._tokeniser.no_padding()
        self._tokeniser.no_truncation()
        self._tokeniser.encode_special_tokens = True
        known = self._tokeniser.get_vocab()
        self.tokens = sorted(known, key=known.__getitem__)
        self._unknown, self._nothing = known[_UNKNOWN], _ID.pack(known[_UNKNOWN])
        plain = (token for token in known if token.isascii() and token.isalnum())
        self._whole_words = {token: _ID.pack(known[token]) for token in plain}
        # No token spans a space, and a look-up is ten times as quick as the tokeniser.
        self._words = BoundedCache(self._packed_ids, _size, _CACHED_BYTES)

    def encode(self, texts: Sequence[str]) -> Tokens:
        """Return the tokens of normalised texts. One that has none gets a token for that."""
        split = [text.split() for text in texts]
        # In one batch, as a call to the tokeniser costs more than a word does.
        self._words.get_many(list(filterfalse(self._words.__contains__, chain(*split))))
        ids_of = self._words.__getitem__
        packed = [b"".join(map(ids_of, own)) or self._nothing for own in split]
        starts = np.cumsum([0, *map(len, packed)]) // _ID.size
        return Tokens(np.frombuffer(b"".join(packed), _ID.format).astype(np.int64), starts)

    def _packed_ids(self, words: list[str]) -> list[bytes]:
        packed = [self._whole_words.get(word.lower(), b"") for word in words]
        rest = [at for at, own in enumerate(packed) if not own]
        given = [words[at] for at in rest]
        found: Any = self._tokeniser.encode(given, is_pretokenized=True, add_special_tokens=False)
        for at, (number, word) in enumerate(zip(found.ids, found.word_ids, strict=True)):
            if number == self._unknown:
                text = given[word][slice(*found.token_to_chars(at))]
                number = len(self.tokens) + zlib.crc32(text.encode()) % HASHED_TOKENS
            packed[rest[word]] += _ID.pack(number)
        return packed


def _size(word: str, packed: bytes) -> int:
    return len(word) + len(packed) + _BYTES_OF_AN_ENTRY


class StaticEncoder:
    """Holds a vocabulary, and for each token a direction of length 1 and a weight."""

    def __init__(self, vocabulary: WordPieces, directions: Floats, weights: Floats) -> None:
        self.vocabulary, self.weights = vocabulary, weights.astype(np.float32)
        self.directions = directions.astype(np.float32)
        self.directions /= np.sqrt(np.vecdot(self.directions, self.directions))[:, None]

    @classmethod
    def of(cls, arrays: Mapping[str, Any]) -> Self:
        """Return the encoder that is stored as these arrays."""
        vocabulary = WordPieces(arrays["tokeniser"].tobytes().decode())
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
