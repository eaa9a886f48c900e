"""Runs a cross-encoder, which reads two texts together, in both orders."""

import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from sts.arrays import Floats
from sts.cache import BoundedCache
from sts.encoders.transformer import ModelChoice, Transformer
from sts.errors import ResourceError
from sts.parallel.executor import chunked
from sts.progress import progress
from sts.settings import cache_dir
from sts.storage.blobs import BlobStore
from sts.storage.digests import json_sha256, text_key

Texts: TypeAlias = tuple[str, str]

_STORE_FORMAT = 2
_LOGIT, _STATE = np.dtype("<f4"), np.dtype("<f2")
_CACHE_BYTES = 128 << 20
_PAIRS_PER_WRITE = 500


class PairOutput(NamedTuple):
    """Holds a cross-encoder's output for one pair.

    Attributes:
        logits: A row for each order of the two texts, and a column for each label.
        states: The first token's vector and the mean vector of the last layer, then those of the
            middle one, end to end and averaged over both orders. Empty if the layers are hidden.
    """

    logits: Floats
    states: Floats


class PairEncoder:
    """Reads pairs, and loads its network only when one is in neither memory nor the disk cache."""

    def __init__(self, choice: ModelChoice) -> None:
        self._choice = choice
        self._cache = BoundedCache(self._read_packed, lambda _, blob: len(blob), _CACHE_BYTES)
        self._lock = threading.Lock()
        self._transformer: Transformer | None = None

    @cached_property
    def labels(self) -> list[str]:
        """Return the model's labels, in the order of the logits."""
        labels = self._choice.files.settings("config.json").get("id2label")
        # transformers leaves its default, two unnamed labels, out of the file.
        labels = labels or {"0": "LABEL_0", "1": "LABEL_1"}
        return [labels[number] for number in sorted(labels, key=int)]

    def prepare(self) -> Transformer:
        """Download and load the network, unless that is done."""
        if self._transformer is None:
            self._transformer = Transformer(self._choice, classifies=True)
        return self._transformer

    def read(self, pairs: Sequence[Texts]) -> list[PairOutput]:
        """Return the network's output for each pair, without storing any on disk."""
        with self._lock:
            packed = self._cache.get_many([_ordered(pair) for pair in pairs])
        count = 2 * len(self.labels)
        return [
            PairOutput(
                np.frombuffer(blob, _LOGIT, count).reshape(2, -1),
                np.frombuffer(blob, _STATE, offset=count * _LOGIT.itemsize),
            )
            for blob in packed
        ]

    def keep(self, pairs: Sequence[Texts]) -> None:
        """Store the pairs' outputs on disk, for every fold and later run."""
        missing = []
        for chunk in chunked(sorted(set(map(_ordered, pairs))), _PAIRS_PER_WRITE):
            missing += sorted(set(chunk) - set(self._stored(chunk)))
        with self._lock, progress("Encoding pairs", len(missing)) as done:
            for chunk in chunked(missing, _PAIRS_PER_WRITE):
                packed = zip(chunk, self._cache.get_many(chunk), strict=True)
                self._store().put({text_key(*pair): blob for pair, blob in packed})
                done(len(chunk))

    def _store(self) -> BlobStore:
        choice = self._choice
        identity = [_STORE_FORMAT, choice.files.identity(), choice.backend, choice.onnx_file]
        return BlobStore(cache_dir() / "encoders" / f"pairs-{json_sha256(identity)[:24]}.sqlite")

    def _stored(self, pairs: Sequence[Texts]) -> dict[Texts, bytes]:
        store, by_key = self._store(), {text_key(*pair): pair for pair in pairs}
        found = store.get(by_key) if store.path.exists() else {}
        return {by_key[key]: blob for key, blob in found.items()}

    def _read_packed(self, pairs: list[Texts]) -> list[bytes]:
        stored = self._stored(pairs)
        if missing := [pair for pair in pairs if pair not in stored]:
            stored |= self._run(missing)
        return [stored[pair] for pair in pairs]

    def _run(self, pairs: list[Texts]) -> dict[Texts, bytes]:
        both_orders = [order for a, b in pairs for order in ((a, b), (b, a))]
        transformer, outputs = self.prepare(), {}
        for position, _, (logits, last, middle) in transformer.run(both_orders):
            if logits is None or logits.shape != (len(self.labels),):
                raise ResourceError(f"The model {transformer.name} does not score pairs.")
            outputs[position] = PairOutput(logits, _pooled(last, middle))
        transformer.report_cuts("pairs", inputs_each=2)
        return {pair: _pack(outputs[2 * n], outputs[2 * n + 1]) for n, pair in enumerate(pairs)}


@lru_cache(maxsize=4)
def pair_encoder(choice: ModelChoice) -> PairEncoder:
    """Return the encoder that all groups on this model share."""
    return PairEncoder(choice)


def _ordered(pair: Texts) -> Texts:
    return min(pair), max(pair)


def _pack(forward: PairOutput, backward: PairOutput) -> bytes:
    states = (forward.states + backward.states) / 2
    logits = np.array([forward.logits, backward.logits], _LOGIT)
    return logits.tobytes() + states.astype(_STATE).tobytes()


def _pooled(last: Floats | None, middle: Floats | None) -> Floats:
    if last is None or middle is None:
        return np.empty(0)
    return np.concatenate([last[0], last.mean(axis=0), middle[0], middle.mean(axis=0)])
