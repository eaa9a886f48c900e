"""NLTK's own reader on the same WordNet files: the oracle for ours."""

import warnings
from functools import cache

from sts.resources.fetch import fetch
from sts.resources.wordnet import load_wordnet


def _allowed(folder):
    """NLTK reads only from folders on its data path."""
    import nltk

    nltk.data.path.append(str(folder))
    return str(folder)


@cache
def nltk_wordnet():
    from nltk.corpus.reader import WordNetCorpusReader

    class Standalone(WordNetCorpusReader):
        def map_wn(self, version="wordnet"):
            """Would look for a second, installed WordNet to map synsets to."""

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return Standalone(_allowed(fetch("wordnet")), None)


@cache
def nltk_information_content(corpus):
    from nltk.corpus.reader import WordNetICCorpusReader

    return WordNetICCorpusReader(_allowed(fetch("wordnet_ic")), r".*\.dat").ic(f"ic-{corpus}.dat")


def nltk_synset(synset):
    wordnet = load_wordnet()
    offset = int(wordnet.offsets[synset])
    return nltk_wordnet().synset_from_pos_and_offset(wordnet.pos(synset), offset)
