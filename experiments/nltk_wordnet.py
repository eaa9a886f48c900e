"""Opens NLTK's reader on our WordNet files, as the oracle of tests and the peer of benchmarks."""

import warnings
from functools import cache
from typing import Any

import nltk
from nltk.corpus.reader import WordNetCorpusReader, WordNetICCorpusReader

from sts.fetch.lookup import fetch
from sts.lexicons.wordnet.database import WORDNET_RESOURCE, load_wordnet
from sts.lexicons.wordnet.taxonomy import IC_RESOURCE


class _Standalone(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping of synsets, which would look for a second, installed WordNet."""


@cache
def nltk_wordnet() -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return _Standalone(_allowed(WORDNET_RESOURCE), None)


@cache
def nltk_information_content(corpus: str) -> dict[str, dict[int, float]]:
    return WordNetICCorpusReader(_allowed(IC_RESOURCE), r".*\.dat").ic(f"ic-{corpus}.dat")


def nltk_synset(synset: int) -> Any:
    wordnet = load_wordnet()
    offset = int(wordnet.offsets[synset])
    return nltk_wordnet().synset_from_pos_and_offset(wordnet.pos(synset), offset)


def _allowed(resource: str) -> str:
    """Put a resource on NLTK's data path, outside which it reads nothing."""
    folder = str(fetch(resource))
    nltk.data.path.append(folder)
    return folder
