"""Reading and writing stored arrays piece by piece, so that their size never counts as memory."""

import mmap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import write_array_header_1_0
from numpy.typing import DTypeLike, NDArray

from sts.support.arrays import Ints


def row_ranges(starts: Ints, cells: int) -> list[tuple[int, int]]:
    """Ranges of whole rows with about this many cells each. Row `r` begins at cell `starts[r]`."""
    marks = starts.searchsorted(np.arange(0, starts[-1], cells))
    return list(pairwise(np.unique([*marks, len(starts) - 1]).tolist()))


def read_piece(mapped: NDArray[Any], start: int, end: int) -> NDArray[Any]:
    """A copy of part of a memory-mapped array, whose pages the process then lets go."""
    piece = mapped[start:end].copy()
    mapping: Any = mapped
    while not isinstance(mapping, mmap.mmap):
        mapping = mapping.base
    if hasattr(mapping, "madvise"):  # Not on Windows.
        mapping.madvise(mmap.MADV_DONTNEED)
    return piece


@contextmanager
def array_writer(
    path: Path, dtype: DTypeLike, length: int
) -> Iterator[Callable[[NDArray[Any]], object]]:
    """Yield a function that appends values to a `.npy` file, which will hold `length` of them.

    Not through a memory map, with which a full disk would be a crash instead of an error.
    """
    with path.open("wb") as stream:
        header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (int(length),)}
        write_array_header_1_0(stream, header)
        yield lambda values: stream.write(np.ascontiguousarray(values, dtype).data)
