"""Keeps batches of rows on disk, for the formats that cannot be streamed in one pass."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Batch = TypeVar("Batch")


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
