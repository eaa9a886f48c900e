"""Looks words and synsets up in the compiled WordNet, whose arrays all processes share."""

from functools import cache, partial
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
from sts.storage.cache_folders import cached_folder
from sts.storage.npy import map_array
from sts.validation import check_choice

# The synsets of one word.
Senses: TypeAlias = tuple[int, ...]

WORDNET_RESOURCE = "wordnet"
# WordNet's part of speech for each universal one that it covers.
WORDNET_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r"}

_RELATION_FAMILIES = {
    family: tuple(f"{kind}_{family}" for kind in ("member", "substance", "part"))
    for family in ("holonym", "meronym")
}


class WordNet:
    """Gives the senses of words, and the texts and links of synsets, as NLTK does.

    Synsets are the integers below `len(wordnet)`, and parts of speech are "n", "v", "a" and "r".
    Words may be inflected and in any case. Multi-word lemmas are accepted with spaces or
    underscores, and returned with underscores.

    Attributes:
        pos_codes: Each synset's position in `PARTS_OF_SPEECH`.
        offsets: Each synset's offset in its database file, by which other resources name it.
    """

    def __init__(self, folder: Path) -> None:
        load = partial(map_array, folder)
        self.pos_codes, self.offsets = load("pos"), load("offsets")
        self._texts, self._text_starts = load("texts"), load("texts_starts")
        self._pointers = load("pointers").reshape(-1, 4)
        self._pointer_starts = load("pointers_starts") // 4
        self._forms = load("forms")
        # Single items of a memory view are much cheaper to read than those of an array.
        self._senses, self._sense_starts = load("senses").data, load("senses_starts").data
        self._bases, self._pos_codes = load("bases").data, self.pos_codes.data

    def __len__(self) -> int:
        return len(self.offsets)

    def synsets(self, word: str, pos: str | None = None) -> Senses:
        """Return the word's senses: by part of speech, then base form, then most frequent first."""
        return tuple(dict.fromkeys([self._senses[entry] for entry in self._entries(word, pos)]))

    def base_forms(self, word: str, pos: str | None = None) -> tuple[str, ...]:
        """Return the lemmas that a word may be a form of."""
        return tuple(dict.fromkeys(map(self._base_form, self._entries(word, pos))))

    def antonyms(self, word: str, pos: str | None = None) -> frozenset[str]:
        """Return the lower-cased direct antonyms of any sense of the word."""
        return self._linked_words(word, pos, "antonym")

    def derivations(self, word: str, pos: str | None = None) -> frozenset[str]:
        """Return the word's lower-cased derivationally related forms and pertainyms.

        Pertainyms point one way only: from `solar` to `sun`, and from `quickly` to `quick`.
        """
        return self._linked_words(word, pos, "derivationally_related_form", "pertainym")

    def pos(self, synset: int) -> str:
        return PARTS_OF_SPEECH[self._pos_codes[synset]]

    def lemma_names(self, synset: int) -> tuple[str, ...]:
        """Return the synset's words in WordNet's own case, such as `Abraham_Lincoln`."""
        return tuple(self._text(synset)[0].split())

    def definition(self, synset: int) -> str:
        return self._text(synset)[1]

    def examples(self, synset: int) -> tuple[str, ...]:
        return tuple(self._text(synset)[2:])

    def related(self, synset: int, *relations: str) -> tuple[int, ...]:
        """Return the synsets that are one link away by any of the relations.

        These are named in `RELATIONS` ("hypernym", "similar_to" and so on); "holonym" and "meronym"
        stand for all three kinds of each. A link between two words counts for their synsets.
        """
        return tuple(dict.fromkeys(target for target, _, _ in self._follow(synset, relations)))

    def links(self, *relations: str) -> tuple[Ints, Ints]:
        """Return the source and target of every link by any of the relations, ordered by source."""
        sources = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self._pointer_starts))
        chosen = np.isin(self._pointers[:, 0], list(_relation_codes(relations)))
        return sources[chosen], self._pointers[chosen, 1]

    def _entries(self, word: str, pos: str | None) -> list[int]:
        """Return the positions of the word's senses in `_senses` and `_bases`."""
        if pos is not None:
            check_choice("The part of speech", pos, PARTS_OF_SPEECH)
        form = word.lower().replace(" ", "_").encode(errors="replace")
        # A key that is wider than the array would have NumPy widen the whole array.
        row = int(self._forms.searchsorted(form[: self._forms.itemsize]))
        if row == len(self._forms) or self._forms.item(row) != form:
            return []
        entries = range(self._sense_starts[row], self._sense_starts[row + 1])
        return [entry for entry in entries if not pos or self.pos(self._senses[entry]) == pos]

    def _base_form(self, entry: int) -> str:
        return self._forms.item(self._bases[entry]).decode()

    def _linked_words(self, word: str, pos: str | None, *relations: str) -> frozenset[str]:
        return frozenset(
            self.lemma_names(target)[target_word - 1].lower()
            for entry in self._entries(word, pos)
            for target, own_word, target_word in self._follow(self._senses[entry], relations)
            if self.lemma_names(self._senses[entry])[own_word - 1].lower() == self._base_form(entry)
        )

    def _follow(self, synset: int, relations: tuple[str, ...]) -> list[list[int]]:
        """Return the target, source word and target word of the synset's links of these kinds."""
        codes = _relation_codes(relations)
        start, stop = self._pointer_starts[synset : synset + 2]
        return [link for code, *link in self._pointers[start:stop].tolist() if code in codes]

    def _text(self, synset: int) -> list[str]:
        start, stop = self._text_starts[synset : synset + 2]
        return self._texts[start:stop].tobytes().decode().split("|")


@cache
def _relation_codes(relations: tuple[str, ...]) -> frozenset[int]:
    for relation in relations:
        check_choice("A relation", relation, (*RELATIONS, *_RELATION_FAMILIES))
    names = [name for given in relations for name in _RELATION_FAMILIES.get(given, (given,))]
    return frozenset(map(RELATIONS.index, names))


def wordnet_key() -> dict[str, object]:
    """Return what the cache key of anything that is built on synset numbers must hold."""
    return {"wordnet": checksum(WORDNET_RESOURCE), "wordnet_format": FORMAT_VERSION}


@cache
def load_wordnet() -> WordNet:
    """Return WordNet 3.0, which is fetched and compiled at first use."""

    def build(folder: Path) -> None:
        compile_database(fetch(WORDNET_RESOURCE), folder)

    return WordNet(cached_folder("wordnet-compiled", wordnet_key(), build))
