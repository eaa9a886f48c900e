"""Gathers varied English texts for a student to learn on, none of them from a test set."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache
from random import Random

from sts.corpora.readers import read_documents
from sts.data.loading import load_sets
from sts.data.overlap import sentence_key
from sts.data.pairs import Pair
from sts.data.sets import DATA_SETS, pinned_files
from sts.fetch.lookup import obtain
from sts.fetch.resource import Resource
from sts.lexicons.wordnet.database import load_wordnet
from sts.text.frozen.normalise import normalise

# Their texts serve, and never their labels. The models count as having seen these corpora.
PAIRED = ("quora/train", "snli-cf/train", "mrpc/train")
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)]{2}[.?!]) +(?=[A-Z])|\n")
_BRACKETS = re.compile(r" ?\([^()]*\)")
_WORDS = range(3, 31)
_SENTENCES_AN_ARTICLE = 4

_BANK_QUERIES = Resource(
    "banking77",
    "customers' queries to a bank (Casanueva et al. 2020)",
    "CC BY 4.0",
    (pinned_files()["banking77/train.csv"],),
)
_REFUTATIONS = Resource(
    "refutations",
    "claims with refutations, from CANNOT (Anschütz et al. 2023)",
    "CC BY-SA 4.0",
    (pinned_files()["cannot-parts/wikifactcheck_english_1.tsv"],),
)


def texts_by_source(most: int, random: Random) -> dict[str, list[str]]:
    """Return a sample of up to `most` texts from each source."""
    wordnet = load_wordnet()
    synsets = range(len(wordnet))
    sources = {
        "wikipedia": _wikipedia_sentences(),
        "definitions": map(wordnet.definition, synsets),
        "examples": (example for each in synsets for example in wordnet.examples(each)),
        "queries": (row[0] for row in _rows(_BANK_QUERIES, ",")),
    }
    usable = {name: _usable(texts) for name, texts in sources.items()}
    return {name: random.sample(own, min(most, len(own))) for name, own in usable.items()}


def pairs_by_source() -> dict[str, list[Pair]]:
    """Return the pairs that people have put together, without their labels."""
    sources: dict[str, Iterable[Pair]] = {name: load_sets([name])[0].pairs for name in PAIRED}
    sources["refutations"] = ((claim, denial) for claim, denial in _rows(_REFUTATIONS, "\t"))
    return {
        name: [(both[0], both[1]) for pair in pairs if len(both := _usable(pair)) == len(pair)]
        for name, pairs in sources.items()
    }


def _usable(texts: Iterable[str]) -> list[str]:
    return [
        text
        for text in dict.fromkeys(map(normalise, texts))
        if len(text.split()) in _WORDS and sentence_key(text) not in _evaluated()
    ]


@cache
def _evaluated() -> set[str]:
    """Return the key of every English text on which a model may be measured."""
    english = [name for name, each in DATA_SETS.items() if each.language == "en"]
    sets = load_sets([name for name in english if name not in PAIRED])
    return {sentence_key(text) for each in sets for pair in each.pairs for text in pair}


def _wikipedia_sentences() -> Iterator[str]:
    for article in read_documents("wikipedia"):
        sentences = _SENTENCE_END.split(_BRACKETS.sub("", article[:2_000]))[1:-1]
        yield from [each for each in sentences if each.endswith(".")][:_SENTENCES_AN_ARTICLE]


def _rows(resource: Resource, delimiter: str) -> list[list[str]]:
    with (obtain(resource) / resource.files[0].name).open(encoding="utf-8", newline="") as lines:
        return list(csv.reader(lines, delimiter=delimiter))[1:]
