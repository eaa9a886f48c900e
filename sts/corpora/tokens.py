"""A corpus is read and stemmed once, into stem numbers on disk, for all that is built on it."""

import json
from array import array
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sts.arrays import Ints, Mask
from sts.cache import word_cache
from sts.corpora.readers import Corpus, corpus_checksums, corpus_parts, read_documents
from sts.corpora.vocabulary import GrowingVocabulary, Vocabulary, save_vocabulary
from sts.errors import DataError
from sts.progress import track
from sts.settings import cache_dir
from sts.storage.cache_folders import cached_folder
from sts.storage.npy import map_array, read_slice, row_ranges
from sts.text.normalise import normalise
from sts.text.words import STOP_WORDS, split_words, stem

Stored = TypeVar("Stored")

# Part of the key of everything built from a corpus. Raise it when reading or stemming changes.
_FORMAT_VERSION = 1
_TOKENS_PER_BLOCK = 2_000_000
_MOST_CACHED_RUNS = 1_000_000


class Block(NamedTuple):
    """A block holds the tokens of some whole documents, in reading order."""

    first_document: int
    document_count: int
    documents: Ints
    """This is each token's document, counted from `first_document`."""
    stems: Ints
    is_content: Mask

    def counts(self, stem_count: int) -> Any:
        """Return a sparse matrix with a row for each document and a column for each stem."""
        from scipy.sparse import coo_array

        cells = np.ones(len(self.stems), dtype=np.int32), (self.stems, self.documents)
        # Gathered by stem, the documents are in order already, which saves a sort.
        return coo_array(cells, shape=(stem_count, self.document_count)).tocsr().T

    def content(self) -> "Block":
        """Return the block without its stop words."""
        keep = self.is_content
        return Block(*self[:2], self.documents[keep], self.stems[keep], keep[keep])


class TokenStream:
    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder)
        self.starts = map_array(folder, "starts")
        # A stop word is stored as the complement of its stem's row: "mine" is one, "mining" not.
        self.tokens = np.asarray(np.memmap(folder / "tokens.int32", dtype=np.int32, mode="r"))
        self.document_count = len(self.starts) - 1

    def blocks(self, max_words: int | None = None) -> Iterator[Block]:
        """Yield the corpus in blocks that fit in memory, each document cut after `max_words`."""
        for first, end in row_ranges(self.starts, _TOKENS_PER_BLOCK):
            starts = self.starts[first : end + 1]
            tokens = read_slice(self.tokens, starts[0], starts[-1])
            documents = np.repeat(np.arange(end - first, dtype=np.int32), np.diff(starts))
            if max_words is not None:
                keep = np.arange(starts[0], starts[-1]) - starts[documents] < max_words
                tokens, documents = tokens[keep], documents[keep]
            yield Block(first, end - first, documents, np.maximum(tokens, ~tokens), tokens >= 0)


def from_corpus(
    name: str,
    corpus: Corpus,
    settings: Mapping[str, object],
    build: Callable[[Path], None],
    load: Callable[[Path], Stored],
) -> Stored:
    """Return something that is built on a corpus, once for each content of it and each setting.

    Args:
        name: Names its folder in the cache.
        corpus: What it is built on. The content counts, so an edited corpus is read again.
        settings: All else that it depends on, as JSON values, with its format version.
        build: Fills an empty folder.
        load: Opens that folder.
    """
    key = {**settings, "corpus": [*corpus_checksums(corpus).values()], "tokens": _FORMAT_VERSION}
    return _open(_Recipe(cache_dir(), name, json.dumps(key), load, build))


@dataclass(frozen=True)
class _Recipe:
    cache: Path
    name: str
    key: str
    load: Callable[[Path], Any]
    build: Callable[[Path], None] = field(compare=False)


@lru_cache(maxsize=32)
def _open(recipe: _Recipe) -> Any:
    return recipe.load(cached_folder(recipe.name, json.loads(recipe.key), recipe.build))


def load_token_stream(corpus: Corpus) -> TokenStream:
    """Return the stem numbers of a corpus, which is read on first use."""
    parts = corpus_parts(corpus)

    def build(folder: Path) -> None:
        if len(parts) == 1:
            _encode(parts[0], folder)
        else:
            _join([load_token_stream(part) for part in parts], folder)

    return from_corpus("token-stream", corpus, {}, build, TokenStream)


def _encode(corpus: str, folder: Path) -> None:
    vocabulary = GrowingVocabulary()
    # Most runs of text between spaces recur, and are analysed once.
    encode_run = word_cache(partial(_encode_run, vocabulary), _MOST_CACHED_RUNS)
    starts = array("q", [0])
    with (folder / "tokens.int32").open("wb") as stream:
        for document in track(read_documents(corpus), f"Reading the documents of {corpus}"):
            if tokens := b"".join(map(encode_run, document.split())):
                starts.append(starts[-1] + stream.write(tokens) // np.int32().itemsize)
    del encode_run  # Frees its memory before the vocabulary is sorted.
    if not vocabulary:
        raise DataError(f"The corpus {corpus} holds no document with a word in it.")
    np.save(folder / "starts.npy", np.asarray(starts))
    save_vocabulary(folder, vocabulary.hashes())


def _encode_run(vocabulary: GrowingVocabulary, run: str) -> bytes:
    tokens = array("i")
    # After a word, as in running text: a lone dash is then no word, and a lone "n't" is one.
    for word in split_words(f"a {normalise(run)}")[1:]:
        row = vocabulary.row(stem(word))
        tokens.append(~row if word in STOP_WORDS else row)
    return tokens.tobytes()


def _join(parts: list[TokenStream], folder: Path) -> None:
    hashes = np.unique(np.concatenate([part.vocabulary.hashes() for part in parts]))
    with (folder / "tokens.int32").open("wb") as stream:
        for part in parts:
            renumbered = hashes.searchsorted(part.vocabulary.hashes()).astype(np.int32)
            for block in part.blocks():
                rows = renumbered[block.stems]
                stream.write(np.where(block.is_content, rows, ~rows).tobytes())
    lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
    np.save(folder / "starts.npy", lengths.cumsum())
    save_vocabulary(folder, hashes)
