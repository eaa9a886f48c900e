"""Compiles what NLTK reads from WordNet into arrays, which need no NLTK to look things up in.

Synsets are numbered in file order: nouns, verbs, adjectives, adverbs.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sts.progress import track
from sts.storage.npy import save_ragged

log = logging.getLogger(__name__)

FORMAT_VERSION = 2
_DATA_FILES = {"n": "data.noun", "v": "data.verb", "a": "data.adj", "r": "data.adv"}
PARTS_OF_SPEECH = tuple(_DATA_FILES)
_SYNSET_COUNT = 117_659

# NLTK's method for a relation is the plural of its name.
_SYNSET_RELATIONS = (
    *("hypernym", "instance_hypernym", "hyponym", "instance_hyponym"),
    *("member_holonym", "substance_holonym", "part_holonym"),
    *("member_meronym", "substance_meronym", "part_meronym"),
    *("entailment", "cause", "similar_to", "attribute", "also_see", "verb_group"),
)
_WORD_RELATIONS = ("antonym", "derivationally_related_form", "pertainym", "also_see", "verb_group")
RELATIONS = tuple(dict.fromkeys(_SYNSET_RELATIONS + _WORD_RELATIONS))


def compile_database(source: Path, folder: Path) -> None:
    """Write the arrays of the WordNet in `source` into `folder`."""
    log.info("Compiling WordNet (53 MB). This happens once.")
    from sts.lexicons.wordnet.reader import WordNetReader

    reader = WordNetReader(source)
    in_order = (synset for pos in PARTS_OF_SPEECH for synset in reader.all_synsets(pos))
    synsets = list(track(in_order, "Reading WordNet", _SYNSET_COUNT))
    numbers = {_address(synset): number for number, synset in enumerate(synsets)}
    pos_codes = [PARTS_OF_SPEECH.index(pos) for pos, _ in numbers]
    np.save(folder / "pos.npy", np.array(pos_codes, np.int8))
    np.save(folder / "offsets.npy", np.array([offset for _, offset in numbers], np.int32))
    save_ragged(folder, "texts", [_text(synset).encode() for synset in synsets], np.uint8)

    files = {pos: (source / name).read_bytes() for pos, name in _DATA_FILES.items()}
    pointers = [
        _pointers(synset, numbers, files)
        for synset in track(synsets, "Linking WordNet", len(synsets))
    ]
    save_ragged(folder, "pointers", pointers, np.int32)
    _compile_forms(reader, numbers, folder)


def _address(synset: Any) -> tuple[str, int]:
    return synset.pos().replace("s", "a"), synset.offset()  # A satellite is an adjective.


def _text(synset: Any) -> str:
    return "|".join([" ".join(synset.lemma_names()), synset.definition(), *synset.examples()])


def _pointers(
    synset: Any, numbers: dict[tuple[str, int], int], files: dict[str, bytes]
) -> list[int]:
    """Return four numbers for each link: relation, target synset, source word and target word."""
    pos, offset = _address(synset)

    def order(link: tuple[str, Any, int, int]) -> tuple[int, int]:
        # NLTK keeps links in sets. Hypernyms get the file's order back, as it settles ties between
        # glosses; hyponyms are listed there by offset.
        relation, target = link[0], link[1].offset()
        listed = files[pos].index(b" %08d" % target, offset) if "hypernym" in relation else 0
        return listed, target

    return [
        value
        for relation, target, *words in sorted(_links(synset), key=order)
        for value in (RELATIONS.index(relation), numbers[_address(target)], *words)
    ]


def _links(synset: Any) -> Iterator[tuple[str, Any, int, int]]:
    """Yield the links of a synset and of its words. Words count from 1, and 0 is the whole."""
    for relation in _SYNSET_RELATIONS:
        for target in getattr(synset, f"{relation}s")():
            yield relation, target, 0, 0
    for word, lemma in enumerate(synset.lemmas(), start=1):
        for relation in _WORD_RELATIONS:
            for other in getattr(lemma, f"{relation}s")():
                target = other.synset()
                yield relation, target, word, target.lemma_names().index(other.name()) + 1


def _compile_forms(reader: Any, numbers: dict[tuple[str, int], int], folder: Path) -> None:
    """Store every word form in sorted order, with the synset and base form of each sense."""
    senses = defaultdict(list)
    for pos in PARTS_OF_SPEECH:
        for form, base, offset in reader.all_senses(pos):
            senses[form].append((numbers[pos, offset], base))
    rows = {form: row for row, form in enumerate(sorted(senses))}
    np.save(folder / "forms.npy", np.array(list(rows), np.bytes_))
    save_ragged(folder, "senses", [[n for n, _ in senses[form]] for form in rows], np.int32)
    bases = [rows[base] for form in rows for _, base in senses[form]]
    np.save(folder / "bases.npy", np.array(bases, np.int32))
