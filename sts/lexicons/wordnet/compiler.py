"""Compiles WordNet's database files (formats: the wndb manual page) into arrays and text tables.

Synsets are numbered in file order: nouns, verbs, adjectives, adverbs.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sts.progress import track
from sts.storage.npy import save_ragged

FORMAT_VERSION = 1
FILE_ENDINGS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
PARTS_OF_SPEECH = tuple(FILE_ENDINGS)

_POINTER_SYMBOLS = {
    "hypernym": "@",
    "instance_hypernym": "@i",
    "hyponym": "~",
    "instance_hyponym": "~i",
    "member_holonym": "#m",
    "substance_holonym": "#s",
    "part_holonym": "#p",
    "member_meronym": "%m",
    "substance_meronym": "%s",
    "part_meronym": "%p",
    "entailment": "*",
    "cause": ">",
    "similar_to": "&",
    "also_see": "^",
    "verb_group": "$",
    "attribute": "=",
    "antonym": "!",
    "derivation": "+",
    "pertainym": "\\",
    "participle": "<",
    "topic_domain": ";c",
    "topic_member": "-c",
    "region_domain": ";r",
    "region_member": "-r",
    "usage_domain": ";u",
    "usage_member": "-u",
}
RELATIONS = tuple(_POINTER_SYMBOLS)
_RELATION_CODES = {symbol: code for code, symbol in enumerate(_POINTER_SYMBOLS.values())}
_ADJECTIVE_POSITION = re.compile(r"\((?:a|p|ip)\)$")

_SynsetIds = dict[tuple[str, str], int]


def compile_database(source: Path, folder: Path) -> None:
    entries = [
        (pos, line)
        for pos, ending in FILE_ENDINGS.items()
        for line in _lines(source / f"data.{ending}")
    ]
    ids = {(pos, line[:8]): synset for synset, (pos, line) in enumerate(entries)}
    texts, pointers = [], []
    for _, line in track(entries, "Compiling WordNet", len(entries)):
        text, links = _read_synset(line, ids)
        texts.append(text.encode())
        pointers.append(links)
    np.save(folder / "pos.npy", np.array([PARTS_OF_SPEECH.index(pos) for pos, _ in ids], np.int8))
    np.save(folder / "offsets.npy", np.array([int(offset) for _, offset in ids], np.int32))
    save_ragged(folder, "texts", texts, np.uint8)
    save_ragged(folder, "pointers", pointers, np.int32)
    _compile_index(source, folder, ids)
    exceptions = {
        pos: {form: bases for form, *bases in map(str.split, _lines(source / f"{ending}.exc"))}
        for pos, ending in FILE_ENDINGS.items()
    }
    (folder / "exceptions.json").write_text(json.dumps(exceptions), encoding="utf-8")


def _lines(path: Path) -> Iterator[str]:
    """All but the licence, whose lines are indented."""
    with path.open(encoding="utf-8") as stream:
        yield from (line for line in stream if not line.startswith(" "))


def _read_synset(line: str, ids: _SynsetIds) -> tuple[str, list[int]]:
    """`lemmas|gloss`, and four numbers a pointer: relation, target, source word, target word."""
    head, _, gloss = line.partition("|")
    fields = head.split()
    end_of_words = 4 + 2 * int(fields[3], 16)
    names = [_ADJECTIVE_POSITION.sub("", name) for name in fields[4:end_of_words:2]]
    links: list[int] = []
    for pointer in range(int(fields[end_of_words])):
        start = end_of_words + 1 + 4 * pointer
        symbol, offset, pos, words = fields[start : start + 4]
        target = ids[pos.replace("s", "a"), offset]
        links += _RELATION_CODES[symbol], target, int(words[:2], 16), int(words[2:], 16)
    return f"{' '.join(names)}|{gloss.strip()}", links


def _compile_index(source: Path, folder: Path, ids: _SynsetIds) -> None:
    senses: dict[str, list[int]] = {}
    for ending in FILE_ENDINGS.values():
        for lemma, pos, count, *rest in map(str.split, _lines(source / f"index.{ending}")):
            senses.setdefault(lemma, []).extend(ids[pos, offset] for offset in rest[-int(count) :])
    (folder / "lemmas.txt").write_text(" ".join(senses), encoding="utf-8")
    save_ragged(folder, "senses", list(senses.values()), np.int32)
