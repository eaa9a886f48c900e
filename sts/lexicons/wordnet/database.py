"""WordNet 3.0 on memory-mapped arrays, so that each worker has it in a fraction of a second."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import pairwise, starmap
from pathlib import Path
from typing import TypeAlias

import numpy as np

from sts.arrays import Ints
from sts.fetch.lookup import checksum, fetch
from sts.lexicons.wordnet.compiler import (
    FORMAT_VERSION,
    PARTS_OF_SPEECH,
    RELATIONS,
    compile_database,
)
from sts.storage.cache_folders import derived
from sts.storage.npy import map_array

# The rules of detachment, as `ending>replacement`.
_RULES = [
    (pos, *rule.split(">"))
    for pos, rules in {
        "n": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
        "v": "s> ies>y es>e es> ed>e ed> ing>e ing>",
        "a": "er> est> er>e est>e",
    }.items()
    for rule in rules.split()
]
# The few that may apply to a word, by its last two letters or its last.
_RULES_BY_END = {
    end: [rule for rule in _RULES if end.endswith(rule[1][-2:])]
    for end in {ending[-2:] for _, ending, _ in _RULES}
}


class Morphy:
    def __init__(self, exceptions: Mapping[str, Mapping[str, Sequence[str]]]) -> None:
        """`exceptions` has, for each part of speech, the bases of each irregular form."""
        self._irregular: dict[str, list[tuple[str, str]]] = {}
        for pos, forms in exceptions.items():
            for form, bases in forms.items():
                self._irregular.setdefault(form, []).extend((pos, base) for base in bases)

    def bases(self, word: str) -> list[tuple[str, str]]:
        """Each with its part of speech. Those that a rule gives need not be words."""
        rules = _RULES_BY_END.get(word[-2:]) or _RULES_BY_END.get(word[-1:], [])
        bases = []
        for pos, ending, replacement in rules:
            if word.endswith(ending):
                bases.append((pos, word.removesuffix(ending) + replacement))
        if irregular := self._irregular.get(word):
            overruled = {pos for pos, _ in irregular}
            return [*irregular, *(base for base in bases if base[0] not in overruled)]
        return bases


# The synsets of one word.
Senses: TypeAlias = tuple[int, ...]

WORDNET_RESOURCE = "wordnet"
# WordNet's part of speech for each universal one that it covers.
WORDNET_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r"}

_RELATION_FAMILIES = {
    family: tuple(f"{kind}_{family}" for kind in ("member", "substance", "part"))
    for family in ("holonym", "meronym")
}
_EXAMPLE = re.compile(r'"([^"]*)"')


class WordNet:
    """Synsets are the integers below `len(wordnet)`; parts of speech are "n", "v", "a" and "r".

    Words may be inflected and in any case. Multi-word lemmas are accepted with spaces or
    underscores, and returned with underscores.
    """

    def __init__(self, folder: Path) -> None:
        load = partial(map_array, folder)
        self.pos_codes = load("pos")
        """Each synset's position in `PARTS_OF_SPEECH`."""
        self.offsets = load("offsets")
        """Each synset's offset in its database file, by which other resources name it."""
        bounds = pairwise([0, *np.bincount(self.pos_codes).cumsum().tolist()])
        self._synsets_by_pos = dict(zip(PARTS_OF_SPEECH, starmap(range, bounds), strict=True))
        self._texts, self._text_starts = load("texts"), load("texts_starts")
        self._pointers = load("pointers").reshape(-1, 4)
        self._pointer_starts = load("pointers_starts") // 4
        # Small pieces of a memory view are much cheaper to read than those of an array.
        self._senses, self._sense_starts = load("senses").data, load("senses_starts").data
        lemmas = (folder / "lemmas.txt").read_text(encoding="utf-8").split()
        self._lemma_rows = dict(zip(lemmas, range(len(lemmas)), strict=True))
        self._pos_code = self.pos_codes.tobytes().__getitem__
        self._morphy = Morphy(json.loads((folder / "exceptions.json").read_bytes()))

    def __len__(self) -> int:
        return len(self.offsets)

    def base_forms(self, word: str, pos: str | None = None) -> tuple[str, ...]:
        """The lemmas that a word may be a form of, itself first if it is one."""
        return tuple(dict.fromkeys(lemma for lemma, _ in self._look_up(word, pos)))

    def synsets(self, word: str, pos: str | None = None) -> Senses:
        """The word's senses: by part of speech, then base form, then most frequent first."""
        word = _as_lemma(word)
        senses = self._lemma_senses(word)
        own = len(senses)
        for part, base in self._morphy.bases(word):
            senses += filter(self._synsets_by_pos[part].__contains__, self._lemma_senses(base))
        if len(senses) > own:
            senses = sorted(dict.fromkeys(senses), key=self._pos_code)
        if pos is None:
            return tuple(senses)
        return tuple(filter(self._synsets_by_pos[_checked(pos)].__contains__, senses))

    def pos(self, synset: int) -> str:
        return PARTS_OF_SPEECH[self.pos_codes[synset]]

    def lemma_names(self, synset: int) -> tuple[str, ...]:
        """In WordNet's own case, such as `Abraham_Lincoln`."""
        return tuple(self._text(synset)[0].split())

    def definition(self, synset: int) -> str:
        return _EXAMPLE.sub("", self._text(synset)[1]).strip("; ")

    def examples(self, synset: int) -> tuple[str, ...]:
        return tuple(_EXAMPLE.findall(self._text(synset)[1]))

    def related(self, synset: int, *relations: str) -> tuple[int, ...]:
        """The synsets one link away by any of the relations.

        They are named in `RELATIONS` ("hypernym", "similar_to" and so on); "holonym" and "meronym"
        stand for all three kinds of each. A link between two words counts for their synsets.
        """
        codes = _relation_codes(relations)
        pointers = self._pointers_of(synset)
        return tuple(dict.fromkeys(target for code, target, _, _ in pointers if code in codes))

    def links(self, *relations: str) -> tuple[Ints, Ints]:
        """The source and target of every link by any of the relations, ordered by source."""
        sources = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self._pointer_starts))
        chosen = np.isin(self._pointers[:, 0], list(_relation_codes(relations)))
        return sources[chosen], self._pointers[chosen, 1]

    def antonyms(self, word: str, pos: str | None = None) -> frozenset[str]:
        """The lower-cased direct antonyms of any sense of the word."""
        return self._linked_words(word, pos, ("antonym",))

    def derivations(self, word: str, pos: str | None = None) -> frozenset[str]:
        """Lower-cased derivationally related forms and pertainyms.

        Pertainyms point one way only: from `solar` to `sun`, and from `quickly` to `quick`.
        """
        return self._linked_words(word, pos, ("derivation", "pertainym"))

    def _look_up(self, word: str, pos: str | None) -> list[tuple[str, int]]:
        """The word's senses in the order of `synsets`, each with the lemma that has it."""
        word = _as_lemma(word)
        bases = self._morphy.bases(word)
        return [
            (lemma, sense)
            for part in (PARTS_OF_SPEECH if pos is None else [_checked(pos)])
            for lemma in (word, *(base for of, base in bases if of == part))
            for sense in self._lemma_senses(lemma)
            if sense in self._synsets_by_pos[part]
        ]

    def _lemma_senses(self, lemma: str) -> list[int]:
        if (row := self._lemma_rows.get(lemma)) is None:
            return []
        return self._senses[self._sense_starts[row] : self._sense_starts[row + 1]].tolist()

    def _linked_words(
        self, word: str, pos: str | None, relations: tuple[str, ...]
    ) -> frozenset[str]:
        codes = _relation_codes(relations)
        return frozenset(
            self.lemma_names(target)[target_word - 1].lower()
            for lemma, synset in self._look_up(word, pos)
            for code, target, source_word, target_word in self._pointers_of(synset)
            if code in codes
            and source_word
            and self.lemma_names(synset)[source_word - 1].lower() == lemma
        )

    def _pointers_of(self, synset: int) -> list[list[int]]:
        start, stop = self._pointer_starts[synset : synset + 2]
        return self._pointers[start:stop].tolist()

    def _text(self, synset: int) -> list[str]:
        start, stop = self._text_starts[synset : synset + 2]
        return self._texts[start:stop].tobytes().decode().split("|", 1)


def _as_lemma(word: str) -> str:
    return word.lower().replace(" ", "_")


def _checked(pos: str) -> str:
    if pos not in PARTS_OF_SPEECH:
        raise ValueError(f"The part of speech is {pos!r}, not one of {PARTS_OF_SPEECH}.")
    return pos


@cache
def _relation_codes(relations: tuple[str, ...]) -> frozenset[int]:
    names = [name for given in relations for name in _RELATION_FAMILIES.get(given, (given,))]
    if not names or not set(names) <= set(RELATIONS):
        known = ", ".join((*RELATIONS, *_RELATION_FAMILIES))
        raise ValueError(f"The relations are {relations}; choose from {known}.")
    return frozenset(map(RELATIONS.index, names))


def wordnet_key() -> dict[str, object]:
    """What anything built on synset numbers depends on, for its `derived` key."""
    return {"wordnet": checksum(WORDNET_RESOURCE), "wordnet_format": FORMAT_VERSION}


@cache
def load_wordnet() -> WordNet:
    def build(folder: Path) -> None:
        compile_database(fetch(WORDNET_RESOURCE), folder)

    return WordNet(derived("wordnet", wordnet_key(), build))
