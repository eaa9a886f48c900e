"""Plain, ragged and sparse arrays as `.npy` files, which processes share by memory mapping."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SPARSE_PARTS = ("data", "indices", "indptr")


def map_array(folder: Path, name: str) -> NDArray[Any]:
    """A stored array, memory-mapped, as a plain array: `numpy.memmap` is slow to index."""
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))


def save_ragged(folder: Path, name: str, rows: Sequence[Sequence[int]], dtype: type) -> None:
    """Store the values of all rows in turn as `name`, and where each row starts among them."""
    np.save(folder / f"{name}.npy", np.fromiter(chain.from_iterable(rows), dtype))
    np.save(folder / f"{name}_starts.npy", np.cumsum([0, *map(len, rows)], dtype=np.int32))


def save_square(folder: Path, name: str, matrix: Any) -> None:
    for part in _SPARSE_PARTS:
        np.save(folder / f"{name}_{part}.npy", getattr(matrix, part))


def map_square(folder: Path, name: str) -> Any:
    """A stored square sparse matrix, memory-mapped."""
    from scipy.sparse import csr_array

    parts = tuple(map_array(folder, f"{name}_{part}") for part in _SPARSE_PARTS)
    return csr_array(parts, shape=(len(parts[-1]) - 1,) * 2)
