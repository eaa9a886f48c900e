"""Loads word paraphrases from the Paraphrase Database (Ganitkevitch et al. 2013)."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from sts.fetch.lookup import fetch

PPDB_RESOURCE = "ppdb"


@cache
def load_paraphrases() -> Mapping[str, tuple[str, ...]]:
    """Return the paraphrases of each lower-cased word that has any. The relation is symmetric."""
    paraphrases: defaultdict[str, list[str]] = defaultdict(list)
    with fetch(PPDB_RESOURCE).open(encoding="utf-8") as lines:
        for line in lines:
            first, _, second = line.rstrip("\n").casefold().partition("\t")
            if first and second and first != second:
                paraphrases[first].append(second)
                paraphrases[second].append(first)
    return {word: tuple(dict.fromkeys(others)) for word, others in paraphrases.items()}
