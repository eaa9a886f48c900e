"""A bi-encoder: reads each text alone, and gives vectors for it and for its tokens."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sts.arrays import Floats, Ints
from sts.cache import BoundedCache
from sts.encoders.files import ModelFiles
from sts.encoders.network import missing_layers
from sts.encoders.transformer import ModelChoice, Transformer
from sts.errors import ResourceError
from sts.progress import progress

_CACHE_BYTES = 256 << 20
_TEXTS_AT_ONCE = 2_000

POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(1, len(tokens) + 1)),
    "lasttoken": lambda tokens: tokens[-1],
}


class Encoded(NamedTuple):
    vector: Floats
    """Of the whole text, with length 1."""
    spans: Ints
    """Each token's first character and the one after its last; equal for a special token."""
    last: Floats
    middle: Floats | None


class SentenceEncoder:
    def __init__(self, choice: ModelChoice) -> None:
        self._poolings = [POOLINGS[choice.pooling]] if choice.pooling else _poolings(choice.files)
        self._transformer = Transformer(choice, classifies=False)
        self._cache = BoundedCache(self._encode, lambda _, e: 2 * e.last.nbytes, _CACHE_BYTES)
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        """For some hundred texts at a time, as all their token vectors are held in memory."""
        with self._lock:
            encoded = self._cache.get_many(texts)
            self._transformer.report_cuts("texts")
        return encoded

    def sentence_vectors(self, texts: Sequence[str]) -> Floats:
        """A row of length 1 for each text. Needs little more memory than the result."""
        distinct = sorted(dict.fromkeys(texts), key=len)
        vectors = {}
        with self._lock, progress("Encoding texts", len(distinct)) as done:
            for start in range(0, len(distinct), _TEXTS_AT_ONCE):
                for text, encoded in self._run(distinct[start : start + _TEXTS_AT_ONCE]):
                    vectors[text] = encoded.vector
                    done(1)
            self._transformer.report_cuts("texts")
        if not texts:
            return np.empty((0, len(self.encode([""])[0].vector)), dtype=np.float32)
        return np.stack([vectors[text] for text in texts])

    def _encode(self, texts: list[str]) -> list[Encoded]:
        encoded = dict(self._run(texts))
        return [encoded[text] for text in texts]

    def _run(self, texts: Sequence[str]) -> Iterator[tuple[str, Encoded]]:
        for position, tokens, (_, last, middle) in self._transformer.run(texts):
            if last is None:
                raise missing_layers(self._transformer.name)
            vector = np.concatenate([pool(last) for pool in self._poolings], dtype=np.float32)
            vector /= np.linalg.norm(vector) or 1.0
            # Copies, so that one kept text does not hold on to its whole batch.
            layers = last.copy(), None if middle is None else middle.copy()
            yield texts[position], Encoded(vector, np.array(tokens.offsets), *layers)


@lru_cache(maxsize=4)
def sentence_encoder(choice: ModelChoice) -> SentenceEncoder:
    return SentenceEncoder(choice)


def _poolings(files: ModelFiles) -> list[Callable[[Floats], Floats]]:
    """As the model's sentence-transformers files say; the mean where it has none."""
    modes = ["mean"]
    for module in files.settings("modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            settings = files.settings(f"{module['path']}/config.json")
            flagged = [key for key, on in settings.items() if "_mode_" in key and on]
            named = settings.get("pooling_mode") or flagged or modes
            modes = [named] if isinstance(named, str) else named
        elif kind not in ("Transformer", "Normalize"):
            raise ResourceError(
                f"The model {files.model} has a {kind} module, which sts cannot run."
            )
    modes = [
        mode.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for mode in modes
    ]
    modes = [mode.replace("_len", "_len_tokens") for mode in modes]
    if unknown := set(modes) - set(POOLINGS):
        raise ResourceError(f"The model {files.model} has an unknown pooling: {min(unknown)}.")
    return [POOLINGS[mode] for mode in modes]
