"""Opens NLTK's reader on our WordNet files, as the oracle of tests and the peer of benchmarks."""

from functools import cache
from typing import Any

from sts.fetch.lookup import fetch
from sts.lexicons.wordnet.database import WORDNET_RESOURCE, load_wordnet
from sts.lexicons.wordnet.reader import WordNetReader, read_counts
from sts.lexicons.wordnet.taxonomy import IC_RESOURCE


@cache
def nltk_wordnet() -> Any:
    return WordNetReader(fetch(WORDNET_RESOURCE))


@cache
def nltk_information_content(corpus: str) -> dict[str, dict[int, float]]:
    return read_counts(fetch(IC_RESOURCE), corpus)


def nltk_synset(synset: int) -> Any:
    wordnet = load_wordnet()
    offset = int(wordnet.offsets[synset])
    return nltk_wordnet().synset_from_pos_and_offset(wordnet.pos(synset), offset)
