"""The 1911 Roget's Thesaurus, compiled once into arrays."""

from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from sts.resources.derived import derived
from sts.resources.fetch import checksum, fetch
from sts.resources.roget_text import PARTS_OF_SPEECH, read_entries
from sts.resources.stored_arrays import map_array
from sts.support.arrays import Ints

ROGET_RESOURCE = "roget"
_FORMAT_VERSION = 1


class Roget:
    """Entries are numbered; one word or phrase has an entry for each place where it is listed."""

    def __init__(self, folder: Path) -> None:
        self.paths = map_array(folder, "paths")
        """A row for each entry: its node at each level, from semicolon group up to class."""
        self._pos_codes = map_array(folder, "pos")
        self._starts = map_array(folder, "starts")
        phrases = (folder / "phrases.txt").read_text(encoding="utf-8").split("\n")
        self._rows = dict(zip(phrases, range(len(phrases)), strict=True))

    def __contains__(self, phrase: str) -> bool:
        return phrase in self._rows

    def entries(self, phrase: str, pos: str | None = None) -> Ints:
        """Of a phrase spelt by `entry_key`. `pos` is such as "N" or "Adj"."""
        row = self._rows.get(phrase)
        if row is None:
            return np.arange(0)
        entries = np.arange(self._starts[row], self._starts[row + 1])
        return entries[self._pos_codes[entries] == PARTS_OF_SPEECH.index(pos)] if pos else entries


@cache
def load_roget() -> Roget:
    key = {"format": _FORMAT_VERSION, "source": checksum(ROGET_RESOURCE)}
    return Roget(derived("roget-compiled", key, _build))


def _build(folder: Path) -> None:
    source = fetch(ROGET_RESOURCE)
    text, html = (
        (source / name).read_text(encoding="latin-1")
        for name in ("10681-body.txt", "10681-h-body-pos.htm")
    )
    entries = sorted(read_entries(text, html))
    counts = Counter(entry.text for entry in entries)
    (folder / "phrases.txt").write_text("\n".join(counts), encoding="utf-8")
    np.save(folder / "starts.npy", np.cumsum([0, *counts.values()], dtype=np.int32))
    np.save(folder / "paths.npy", np.array([entry.path for entry in entries], np.int32))
    codes = [PARTS_OF_SPEECH.index(entry.pos) for entry in entries]
    np.save(folder / "pos.npy", np.array(codes, np.int8))
