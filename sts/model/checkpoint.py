"""Keeps the results of a long job in the cache as they come, so that a broken job can go on.

Only numbers are kept. The output is written anew from them, and so every format comes out as it
would have without the break. A job has one file, which is named by checksums:

    scoring/<input and output paths>-<release>-<model>-<settings>-<input>.sqlite
"""

import hashlib
import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, takewhile
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sts.errors import ResourceError
from sts.features import chunks
from sts.model.inputs import GivenPair
from sts.model.model import Model, model_checksum
from sts.parallel.executor import Item, chunked
from sts.settings import cache_dir
from sts.storage.blobs import BlobStore
from sts.storage.digests import json_sha256
from sts.version import __version__

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_DIGITS = 20
_SECONDS_KEPT = 30 * 24 * 3600


class Checkpoint:
    """Holds what a job has finished, until its `with` block ends without an error.

    Args:
        place: What makes two commands the same job, such as the paths of their files.
        model: The model that scores.
        settings: Whatever else decides the result, as JSON values.
        texts: The texts of each row.
    """

    def __init__(
        self, place: object, model: Model, settings: object, texts: Iterable[object]
    ) -> None:
        self._model = model
        self._folder, self._place = cache_dir() / "scoring", json_sha256(place)[:_DIGITS]
        content = hashlib.sha256()
        for rows in chunked(texts, chunks.CHUNK_SIZE):
            content.update(json_sha256(rows).encode())
        self._checksums = {
            "the release of sts": json_sha256([FORMAT_VERSION, __version__, chunks.CHUNK_SIZE]),
            "the model": model_checksum(model),
            "the settings": json_sha256(settings),
            "the input": content.hexdigest(),
        }
        name = "-".join([self._place, *(each[:_DIGITS] for each in self._checksums.values())])
        self._store = BlobStore(self._folder / f"{name}.sqlite")
        self._writable, self._resumed, self._written = True, False, False

    def __enter__(self) -> Self:
        if not self._store.path.exists() and (changed := self._changed()):
            log.warning(f"Starting afresh: {' and '.join(changed)} changed since the last try.")
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # A look at the first rows, as with `head`, leaves nothing behind, and loses nothing.
        if error is None or (isinstance(error, BrokenPipeError) and not self._resumed):
            self._remove()
        elif not isinstance(error, BrokenPipeError) and (self._written or self._resumed):
            log.info("The results so far are kept: the same command goes on from here.")

    def scores(
        self, pairs: Iterable[GivenPair], total: int, workers: int, coverage: bool = False
    ) -> Generator[float, None, None]:
        """Yield the score, or the `coverage`, of each of `total` pairs."""
        measure = partial(self._model.stream, workers=workers, coverage=coverage)
        stage = b"coverage" if coverage else b""
        return self.values(stage, "pairs were scored", pairs, total, measure)

    def values(
        self,
        stage: bytes,
        done: str,
        items: Iterable[Item],
        total: int,
        measure: Callable[[Iterator[Item], int], Iterable[float]],
    ) -> Generator[float, None, None]:
        """Yield a number for each of `total` items, as `blocks` does for whole blocks.

        `measure` gets the items whose numbers were not kept, and how many they are.
        """
        rest, is_new = iter(items), False

        def compute(start: int) -> Iterator[list[float]]:
            nonlocal is_new
            is_new = True
            return chunked(measure(rest, total - start), chunks.CHUNK_SIZE)

        for block in self.blocks(stage, done, total, chunks.CHUNK_SIZE, compute):
            if not is_new:
                list(islice(rest, len(block)))  # In step, or their reader would pile them up.
            yield from block.tolist()

    def blocks(
        self,
        stage: bytes,
        done: str,
        total: int,
        size: int,
        compute: Callable[[int], Iterable[Any]],
        dtype: DTypeLike = "<f8",
    ) -> Iterator[NDArray[Any]]:
        """Yield the results of one stage as flat arrays: first the kept ones, then new ones.

        Whole blocks are kept, so the rest is cut into the blocks of an unbroken run.

        Args:
            stage: What tells this stage from the job's others.
            done: What a message says of the finished items, such as "pairs were scored".
            total: How many items the stage has.
            size: How many of them give one block.
            compute: Gives the blocks from a number of finished items on.
            dtype: The type of the values in a block.
        """
        kept = self._read(stage, -(-total // size)) if total > size else []
        if finished := min(len(kept) * size, total):
            self._resumed = True
            log.info(f"Resuming: {finished:,} of {total:,} {done} before.")
        yield from (np.frombuffer(packed, dtype) for packed in kept)
        for number, values in enumerate(compute(finished) if finished < total else (), len(kept)):
            block = np.asarray(values, dtype).ravel()
            if total > size:
                self._write(b"%b%d" % (stage, number), block.tobytes())
            yield block

    def _remove(self) -> None:
        """Remove what was kept of this job, and of any that was given up a month ago."""
        for path in self._folder.glob("*.sqlite*"):
            with suppress(OSError):
                is_old = time.time() - path.stat().st_mtime > _SECONDS_KEPT
                if is_old or path.name.startswith(self._place):
                    path.unlink()

    def _changed(self) -> list[str]:
        """Return what differs from an unfinished job at the same place, if there is one."""
        found = (path.stem.split("-")[1:] for path in self._folder.glob(f"{self._place}-*.sqlite"))
        differences = (
            [
                name
                for (name, checksum), theirs in zip(self._checksums.items(), other, strict=False)
                if not checksum.startswith(theirs)
            ]
            for other in found
        )
        return min(differences, key=len, default=[])

    def _read(self, stage: bytes, most: int) -> list[bytes]:
        """Return the first blocks, up to one that is missing or damaged."""
        keys = [b"%b%d" % (stage, number) for number in range(most)]
        try:
            stored = self._store.get(keys)
        except ResourceError:
            return []
        return [stored[key] for key in takewhile(stored.__contains__, keys)]

    def _write(self, key: bytes, packed: bytes) -> None:
        if not self._writable:
            return
        try:
            self._store.put({key: packed})
            self._written = True
        except ResourceError as error:  # Scoring itself may need no cache.
            self._writable = False
            log.warning("This job could not go on after a break. %s", error)
