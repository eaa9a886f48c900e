"""Lays out WordNet's definitions as numbered stems, for gloss overlaps and gloss vectors."""

import logging
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sts.arrays import Floats, Ints
from sts.lexicons.wordnet.database import load_wordnet, wordnet_key
from sts.progress import track
from sts.storage.cache_folders import cached_folder
from sts.storage.npy import map_array, save_ragged
from sts.text.frozen.words import STOP_WORDS, split_words, stem
from sts.text.sentence import ANALYSIS_VERSION

log = logging.getLogger(__name__)

_FORMAT_VERSION = 1
# Content stems are numbered from 1 upwards, stop words from -1 downwards.
END_OF_GLOSS = 0
# The texts of each synset, in this order: its definition, its hypernyms', its hyponyms'.
OWN, HYPERNYMS, HYPONYMS = range(3)
TEXTS_PER_SYNSET = 3

_HYPERNYM = ("hypernym", "instance_hypernym")
_HYPONYM = ("hyponym", "instance_hyponym")
_OTHER_NEIGHBOURS = ("holonym", "meronym", "also_see", "attribute", "similar_to", "pertainym")
# A stem in fewer definitions has no reliable contexts, and one in more tells none apart.
_FEWEST_GLOSSES, _MOST_GLOSSES = 5, 1000


class GlossTexts(NamedTuple):
    """Holds the stems of text `t` in `tokens`, from `starts[t]` to `starts[t + 1]`."""

    starts: Ints
    tokens: Ints
    stem_count: int


class SparseRows(NamedTuple):
    """Holds a compressed sparse row matrix as plain arrays, which a kernel can take."""

    starts: Ints
    columns: Ints
    values: Floats


@cache
def load_gloss_texts() -> GlossTexts:
    """Return the numbered stems of the three texts of each synset."""
    folder = cached_folder("wordnet-glosses", _key(), _build_texts)
    tokens = map_array(folder, "tokens")
    return GlossTexts(map_array(folder, "tokens_starts"), tokens, int(tokens.max()) + 1)


@cache
def load_gloss_vectors() -> tuple[SparseRows, SparseRows]:
    """Return the counts of stems in each synset's extended gloss, and each stem's contexts."""
    folder = cached_folder("wordnet-gloss-vectors", _key(), _build_vectors)
    glosses, contexts = (
        SparseRows(*(map_array(folder, f"{name}_{part}") for part in SparseRows._fields))
        for name in ("glosses", "contexts")
    )
    return glosses, contexts


def _key() -> dict[str, object]:
    return wordnet_key() | {"format": _FORMAT_VERSION, "analysis": ANALYSIS_VERSION}


def _build_texts(folder: Path) -> None:
    wordnet = load_wordnet()
    log.info("Indexing WordNet's glosses (15 MB). This happens once.")
    numbers: dict[str, int] = {}

    @cache
    def number(word: str) -> int:
        sign = -1 if word in STOP_WORDS else 1
        return sign * numbers.setdefault(stem(word), len(numbers) + 1)

    synsets = range(len(wordnet))
    glosses = [
        [*map(number, split_words(wordnet.definition(synset))), END_OF_GLOSS]
        for synset in track(synsets, "Reading WordNet's glosses", len(wordnet))
    ]
    texts = list(chain.from_iterable((gloss, [], []) for gloss in glosses))
    for text, relations in ((HYPERNYMS, _HYPERNYM), (HYPONYMS, _HYPONYM)):
        sources, targets = wordnet.links(*relations)
        for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
            texts[source * TEXTS_PER_SYNSET + text] += glosses[target]
    save_ragged(folder, "tokens", texts, np.int32)


def _build_vectors(folder: Path) -> None:
    from scipy import sparse

    wordnet, texts = load_wordnet(), load_gloss_texts()
    log.info("Building vectors of WordNet's glosses (21 MB). This happens once.")

    def tally(rows: Ints, columns: Ints, width: int) -> Any:
        ones = np.ones(len(rows), np.float32)
        return sparse.csr_array((ones, (rows, columns)), shape=(len(wordnet), width))

    text_numbers = np.repeat(np.arange(len(texts.starts) - 1), np.diff(texts.starts))
    synsets, kinds = np.divmod(text_numbers, TEXTS_PER_SYNSET)
    content = (kinds == OWN) & (texts.tokens > END_OF_GLOSS)
    counts = tally(synsets[content], texts.tokens[content], texts.stem_count)
    frequencies = np.bincount(counts.indices, minlength=texts.stem_count)
    counts = counts[:, (frequencies >= _FEWEST_GLOSSES) & (frequencies <= _MOST_GLOSSES)]

    present = counts.sign()
    contexts = (present.T @ present).tocsr()
    contexts.setdiag(0)
    contexts.eliminate_zeros()
    # Unit length, or the commonest stems would decide the direction of every gloss.
    lengths = np.sqrt(contexts.power(2).sum(axis=1))
    contexts.data /= np.repeat(lengths, np.diff(contexts.indptr))
    links = wordnet.links(*_HYPERNYM, *_HYPONYM, *_OTHER_NEIGHBOURS)
    glosses = counts + tally(*links, len(wordnet)).sign() @ counts
    for name, matrix in (("glosses", glosses), ("contexts", contexts)):
        np.save(folder / f"{name}_starts.npy", matrix.indptr.astype(np.int32))
        np.save(folder / f"{name}_columns.npy", matrix.indices.astype(np.uint16))
        np.save(folder / f"{name}_values.npy", matrix.data)
