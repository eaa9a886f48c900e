"""Keeps batches of rows on disk, for the formats that cannot be streamed in one pass."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TypeVar

from sts.parallel.executor import chunked

Batch = TypeVar("Batch")
Item = TypeVar("Item")

_BATCH_ROWS = 1000


@contextmanager
def spooled(batches: Iterable[Batch]) -> Iterator[Callable[[], Iterator[Batch]]]:
    """Store `batches` in a temporary file, and yield a function that goes through them again."""
    with tempfile.TemporaryFile() as file:
        sizes = [file.write(pickle.dumps(batch)) for batch in batches]

        def replay() -> Iterator[Batch]:
            start = 0
            for size in sizes:
                file.seek(start)  # Several passes may be under way at once.
                yield pickle.loads(file.read(size))
                start += size

        yield replay


@contextmanager
def spooled_rows(rows: Iterable[Item]) -> Iterator[Callable[[], Iterator[Item]]]:
    """Do as `spooled` for single rows. A file that was parsed whole then leaves the memory free."""
    with spooled(chunked(rows, _BATCH_ROWS)) as batches:
        yield lambda: chain.from_iterable(batches())
