"""Counts the texts of the OnWN and FNWN sets that are WordNet glosses.

Only the input files are read. Texts are compared as words, without case or punctuation.
"""

from sts.data.sets import DATA_SETS
from sts.fetch.lookup import obtain
from sts.fetch.resource import Resource
from sts.lexicons.wordnet.database import load_wordnet
from sts.text.sentence import Sentence

SETS = ("sts2012/OnWN", "sts2013/OnWN", "sts2013/FNWN", "sts2014/OnWN")


def read_input(reference: str) -> list[list[str]]:
    resource = DATA_SETS[reference].files
    assert isinstance(resource, Resource)
    with (obtain(resource) / resource.files[0].name).open(encoding="utf-8") as lines:
        return [line.split("\t")[:2] for line in lines]


def main() -> None:
    wordnet = load_wordnet()
    glosses = {Sentence(wordnet.definition(synset)).words for synset in range(len(wordnet))}
    print("| Set | Pairs | Texts that are glosses | Pairs with a gloss | Pairs of two glosses |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for reference in SETS:
        found = [
            sum(Sentence(text).words in glosses for text in pair) for pair in read_input(reference)
        ]
        texts = f"{sum(found)} of {2 * len(found):,}"
        with_gloss = len(found) - found.count(0)
        print(f"| {reference} | {len(found)} | {texts} | {with_gloss} | {found.count(2)} |")


if __name__ == "__main__":
    main()
