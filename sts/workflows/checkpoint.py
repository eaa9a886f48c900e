"""Keeps the scores of a long job in the cache as they come, so that a broken job can go on.

Only scores are kept. The output is written anew from them, and so every format comes out as it
would have without the break. A job has one file, which is named by checksums:

    scoring/<input and output paths>-<release>-<model>-<settings>-<input>.sqlite
"""

import hashlib
import logging
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from itertools import takewhile
from typing import Self

import numpy as np

from sts.errors import ResourceError
from sts.features import chunks
from sts.model.inputs import GivenPair
from sts.model.model import Model, model_checksum
from sts.parallel.executor import chunked
from sts.settings import cache_dir
from sts.storage.blobs import BlobStore
from sts.storage.digests import json_sha256
from sts.version import __version__

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_STORED_TYPE = "<f8"
_DIGITS = 20
_SECONDS_KEPT = 30 * 24 * 3600


class Checkpoint:
    """Holds the scores that a job has finished, until its `with` block ends without an error.

    Args:
        place: What makes two commands the same job, such as the paths of their files.
        model: The model that scores.
        settings: Whatever else decides the result, as JSON values.
        texts: The texts of each row.
        coverage: Whether the job measures coverage, and not similarity.
    """

    def __init__(
        self,
        place: object,
        model: Model,
        settings: object,
        texts: Iterable[object],
        coverage: bool = False,
    ) -> None:
        self._model, self._coverage = model, coverage
        place = [place, "coverage"] if coverage else place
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
        self._writable, self._resumed = True, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # A look at the first rows, as with `head`, leaves nothing behind, and loses nothing.
        if error is None or (isinstance(error, BrokenPipeError) and not self._resumed):
            self._remove()
        elif not isinstance(error, BrokenPipeError) and self._read(1):
            log.info("The scores so far are kept: the same command goes on from here.")

    def scores(
        self, pairs: Iterable[GivenPair], total: int, workers: int
    ) -> Generator[float, None, None]:
        """Yield the score of each of `total` pairs: first those that are kept, then new ones."""
        size, pairs = chunks.CHUNK_SIZE, iter(pairs)
        kept = self._read(total // size)
        if kept:
            self._resumed = True
            log.info(f"Resuming: {len(kept) * size:,} of {total:,} pairs were scored before.")
        elif changed := self._changed():
            log.warning(f"Starting afresh: {' and '.join(changed)} changed since the last try.")
        for packed in kept:
            for score, _ in zip(np.frombuffer(packed, _STORED_TYPE).tolist(), pairs, strict=False):
                yield score
        # Whole chunks are kept, so the rest is cut into the chunks of an unbroken run.
        new = self._model.stream(pairs, total - len(kept) * size, workers, coverage=self._coverage)
        for number, scores in enumerate(chunked(new, size), start=len(kept)):
            if (number + 1) * size < total:
                self._write(number, np.array(scores, _STORED_TYPE).tobytes())
            yield from scores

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

    def _read(self, most: int) -> list[bytes]:
        """Return the first chunks, up to one that is missing or damaged."""
        keys = [b"%d" % number for number in range(most)]
        try:
            stored = self._store.get(keys)
        except ResourceError:
            return []
        return [stored[key] for key in takewhile(stored.__contains__, keys)]

    def _write(self, number: int, packed: bytes) -> None:
        if not self._writable:
            return
        try:
            self._store.put({b"%d" % number: packed})
        except ResourceError as error:  # Scoring itself may need no cache.
            self._writable = False
            log.warning("This job could not go on after a break. %s", error)
