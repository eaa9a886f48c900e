"""A vocabulary maps stems to row numbers by their hashes, so loading it parses nothing."""

import hashlib
from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from sts.arrays import Ints
from sts.cache import word_cache
from sts.storage.npy import map_array, save_arrays

UNKNOWN = -1
_MOST_RECENT_STEMS = 300_000


def stem_hash(stem: str) -> int:
    """Return 64 bits, so that among ten million stems a collision is a chance in 370,000."""
    return int.from_bytes(hashlib.blake2b(stem.encode(), digest_size=8).digest(), signed=True)


def save_with_vocabulary(folder: Path, hashes: Ints, **arrays: ArrayLike) -> None:
    """Store some arrays, and the vocabulary whose row `i` is the stem with hash `hashes[i]`."""
    order = np.argsort(hashes)
    save_arrays(folder, stem_hashes=hashes[order], stem_rows=order.astype(np.int32), **arrays)


class Vocabulary:
    """Finds the rows of stems in a stored vocabulary."""

    def __init__(self, folder: Path) -> None:
        self._sorted_hashes = map_array(folder, "stem_hashes")
        self._rows = map_array(folder, "stem_rows")
        self._row = word_cache(lambda stem: _find(stem_hash(stem), self._sorted_hashes, self._rows))

    def __len__(self) -> int:
        return len(self._rows)

    def rows(self, stems: Iterable[str]) -> Ints:
        """Return the row of each stem, or `UNKNOWN`."""
        return np.fromiter(map(self._row, stems), dtype=np.int64)

    def hashes(self) -> Ints:
        """Return the hash of each row's stem."""
        hashes = np.empty(len(self), dtype=np.int64)
        hashes[self._rows] = self._sorted_hashes
        return hashes


class GrowingVocabulary:
    """Numbers stems in the order in which they come. All but the recent take 20 bytes."""

    def __init__(self) -> None:
        self._hashes = array("q")
        self._recent: dict[str, int] = {}
        self._forget_recent()

    def __len__(self) -> int:
        return len(self._hashes)

    def row(self, stem: str) -> int:
        """Return a stem's row, which is the next one if the stem is new."""
        if (row := self._recent.get(stem)) is not None:
            return row
        if len(self._recent) >= _MOST_RECENT_STEMS:
            self._forget_recent()
        hashed = stem_hash(stem)
        if (row := _find(hashed, self._sorted_hashes, self._rows)) == UNKNOWN:
            row = len(self)
            self._hashes.append(hashed)
        self._recent[stem] = row
        return row

    def hashes(self) -> Ints:
        """Return the hash of each row's stem."""
        return np.array(self._hashes, dtype=np.int64)

    def _forget_recent(self) -> None:
        self._recent.clear()
        self._sorted_hashes = self.hashes()
        self._rows = np.argsort(self._sorted_hashes).astype(np.int32)
        self._sorted_hashes.sort()


def _find(wanted: int, sorted_hashes: Ints, rows: Ints) -> int:
    position = sorted_hashes.searchsorted(wanted)
    found = position < len(rows) and sorted_hashes[position] == wanted
    return int(rows[position]) if found else UNKNOWN
