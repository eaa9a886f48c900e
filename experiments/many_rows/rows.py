"""Makes long lists of real sentences, with Quora's labelled questions hidden among them."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from random import Random

from sts.corpora.readers import read_documents
from sts.data.loading import load_sets
from sts.data.pairs import PairSet
from sts.text.frozen.passages import split_sentences

_LONGEST_SENTENCE = 48
_FEWEST_WORDS = 4


@cache
def questions(split: str = "test") -> PairSet:
    """Return the labelled pairs."""
    return load_sets([f"quora/{split}"])[0].scored()


def texts_of(labelled: PairSet) -> list[str]:
    """Return each text of the pairs once, shuffled."""
    texts = list(dict.fromkeys(chain.from_iterable(labelled.pairs)))
    return Random(0).sample(texts, len(texts))


@cache
def sentences(count: int) -> list[str]:
    """Return every labelled question, and sentences from Wikipedia and WordNet up to `count`."""
    rows = list(islice(chain(texts_of(questions()), _prose()), count))
    if len(rows) < count:
        raise ValueError(f"The corpora have only {len(rows):,} sentences.")
    return Random(0).sample(rows, count)


def near_copies(count: int) -> list[str]:
    """Return rows that differ in a number alone, as a machine's messages do."""
    return [
        f"Backup job {number} could not reach the storage server and will be tried again."
        for number in range(count)
    ]


def _prose() -> Iterator[str]:
    for document in chain(read_documents("wikipedia"), read_documents("wordnet")):
        for paragraph in document.split("\n"):
            own = split_sentences(paragraph, _LONGEST_SENTENCE)
            yield from (text for text in own if len(text.split()) >= _FEWEST_WORDS)
