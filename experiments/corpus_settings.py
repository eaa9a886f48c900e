"""Measures each corpus measure's r on the 2012 training sets, by default and with one change.

    python experiments/corpus_settings.py [GROUP ...]

It prints a table, which shows what each default is worth. No test set is read.
"""

import json
import sys
from typing import Any

import numpy as np

from sts.data.loading import load_sets
from sts.features.corpus.distributional import Pmi, SocPmi, WordVectors
from sts.features.corpus.esa import DictionaryEsa, Esa
from sts.features.corpus.latent import Lsa, Plsa, Wtmf
from sts.features.corpus.tfidf import TfIdf
from sts.features.group import FeatureGroup

THESIS_ESA = {
    "max_words": None,
    "concepts_per_word": 10,
    "unit_word_vectors": False,
    "tf": "raw",
    "idf_power": 1,
    "keep_stop_words": False,
    "keep_unknown_words": False,
}
ESA_CHANGES: list[dict[str, Any]] = [
    {"concepts_per_word": 10},
    {"unit_word_vectors": False},
    {"unit_documents": True},
    {"tf": "raw"},
    {"tf": "binary"},
    {"idf_power": 1},
    {"keep_stop_words": False},
    {"keep_unknown_words": False},
]
CHANGES: dict[str, tuple[type[FeatureGroup], list[dict[str, Any]]]] = {
    "esa": (
        Esa,
        [{"max_words": 150}, {"max_words": None}, {"idf_power": 0.25}, *ESA_CHANGES, THESIS_ESA],
    ),
    "esa_dictionary": (DictionaryEsa, [{"idf_power": 0.5}, *ESA_CHANGES]),
    "tfidf": (TfIdf, [{"keep_stop_words": False}]),
    "wtmf": (Wtmf, [{"corpus": ["wordnet", "wikipedia"], "max_words": 60}]),
    "lsa": (Lsa, [{"max_words": 300}]),
    "plsa": (Plsa, [{"max_words": 300}]),
    "pmi": (Pmi, []),
    "soc_pmi": (SocPmi, []),
    "word_vectors": (WordVectors, []),
}


def describe(change: dict[str, Any]) -> str:
    if change == THESIS_ESA:
        return "as in the thesis"
    settings = (f"`{name}={json.dumps(value)}`".replace('"', "") for name, value in change.items())
    return ", ".join(settings) or "**default**"


def main(names: list[str]) -> None:
    sets = load_sets(["sts2012-train"])
    print(f"| Column | Settings | {' | '.join(pair_set.name for pair_set in sets)} | Mean |")
    print("| --- | --- |" + " ---: |" * (len(sets) + 1))
    for name in names or CHANGES:
        kind, changes = CHANGES[name]
        for change in [{}, *changes]:
            group = kind(**change)
            by_set = [np.corrcoef(s.gold, group.transform(s.pairs).T)[0, 1:] for s in sets]
            for column, scores in zip(group.columns(), np.transpose(by_set), strict=True):
                cells = " | ".join(f"{score:.3f}" for score in (*scores, scores.mean()))
                print(f"| `{column}` | {describe(change)} | {cells} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
