"""A generated corpus of three topics that share only their function words."""

import random

from sts.text.frozen.normalise import normalise
from sts.text.frozen.words import split_words, stem, without_stop_words

TOPICS = [
    "volcano lava erupts magma crater ash mountain smoke rock heat",
    "guitar violin music concert melody singer band song stage tune",
    "doctor nurse hospital patient medicine surgery clinic illness cure ward",
]


def topical_documents(count=150):
    generator = random.Random(0)
    documents = []
    for number in range(count):
        words = [*TOPICS[number % 3].split(), "the", "of"]
        length = generator.randint(3, 12)
        documents.append(" ".join(["the", *generator.choices(words, k=length)]))
    return documents


def write_corpus(folder, documents):
    path = folder / "corpus.txt"
    path.write_text("\n".join(documents), encoding="utf-8")
    return str(path)


def stems_of(text):
    return [stem(word) for word in split_words(normalise(text))]


def content_stems_of(text):
    return [stem(word) for word in without_stop_words(split_words(normalise(text)))]
