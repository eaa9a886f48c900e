"""Runs a bi-encoder, which reads each text alone and gives vectors for it and for its tokens."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from sts.arrays import Floats
from sts.cache import BoundedCache
from sts.encoders.files import ModelFiles
from sts.encoders.library import LibraryModel
from sts.encoders.network import Encoded, missing_layers
from sts.encoders.transformer import ModelChoice, Transformer
from sts.errors import ConfigError, ResourceError
from sts.progress import progress

_CACHE_BYTES = 256 << 20
_TEXTS_AT_ONCE = 2_000

# Each takes the tokens' vectors and their positions, which count from 1.
POOLINGS: dict[str, Callable[[Floats, range], Floats]] = {
    "cls": lambda tokens, _: tokens[0],
    "max": lambda tokens, _: tokens.max(axis=0),
    "mean": lambda tokens, _: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens, _: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens, positions: np.average(tokens, 0, np.array(positions)),
    "lasttoken": lambda tokens, _: tokens[-1],
}
# Older models set a flag for each pooling, in place of naming them.
_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class SentenceEncoder:
    """Encodes texts as sentence-transformers does, and keeps the latest in memory."""

    def __init__(self, choice: ModelChoice) -> None:
        self._choice = choice
        self._model = LibraryModel(choice) if choice.by_library else _PooledTransformer(choice)
        self._dimensions = choice.dimensions or choice.files.defaults().dimensions
        self._cache = BoundedCache(self._encode, _size, _CACHE_BYTES)
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        """Encode up to some hundred texts, all of whose token vectors are then in memory."""
        with self._lock:
            encoded = self._cache.get_many(texts)
            self._model.report_cuts()
        return encoded

    def sentence_vectors(self, texts: Sequence[str]) -> Floats:
        """Return a row of length 1 for each text, in little more memory than the result."""
        vectors = {text: held.vector for text in texts if (held := self._cache.get(text))}
        distinct = sorted((text for text in dict.fromkeys(texts) if text not in vectors), key=len)
        with self._lock, progress("Encoding texts", len(distinct)) as done:
            for start in range(0, len(distinct), _TEXTS_AT_ONCE):
                for text, encoded in self._run(distinct[start : start + _TEXTS_AT_ONCE]):
                    vectors[text] = encoded.vector
                    done(1)
            self._model.report_cuts()
        if not texts:
            return np.empty((0, len(self.encode([""])[0].vector)), dtype=np.float32)
        return np.stack([vectors[text] for text in texts])

    def _encode(self, texts: list[str]) -> list[Encoded]:
        encoded = dict(self._run(texts))
        return [encoded[text] for text in texts]

    def _run(self, texts: Sequence[str]) -> Iterator[tuple[str, Encoded]]:
        for position, encoded in self._model.run(texts):
            if (wanted := self._choice.dimensions) and wanted > len(encoded.vector):
                raise ConfigError(
                    f"Cannot keep {wanted:,} dimensions, as {self._choice.files.model} has "
                    f"{len(encoded.vector):,}."
                )
            vector = encoded.vector[: self._dimensions]
            yield texts[position], encoded._replace(vector=vector / (np.linalg.norm(vector) or 1.0))


def _size(_text: str, encoded: Encoded) -> int:
    return encoded.vector.nbytes + 2 * encoded.last.nbytes


class _PooledTransformer:
    """Runs the usual kind of model without sentence-transformers, and if it can without torch."""

    def __init__(self, choice: ModelChoice) -> None:
        modes, includes_prompt = read_pooling(choice.files)
        self._poolings = [
            POOLINGS[mode] for mode in ([choice.pooling] if choice.pooling else modes)
        ]
        self._transformer = Transformer(choice, classifies=False)
        self._unpooled = 0 if includes_prompt else self._transformer.tokeniser.count_prompt_tokens()

    def run(self, texts: Sequence[str]) -> Iterator[tuple[int, Encoded]]:
        prompt = self._transformer.tokeniser.prompt
        for position, tokens, (_, last, middle) in self._transformer.run(texts):
            if last is None:
                raise missing_layers(self._transformer.name)
            # Copies, so that one kept text does not hold on to its whole batch.
            layers = last.copy(), None if middle is None else middle.copy()
            yield position, Encoded.after_prompt(prompt, self._pool(last), tokens.offsets, *layers)

    def report_cuts(self) -> None:
        self._transformer.report_cuts("texts")

    def _pool(self, layer: Floats) -> Floats:
        tokens, positions = layer[self._unpooled :], range(self._unpooled + 1, len(layer) + 1)
        if not positions:  # The text is empty, and the tokeniser adds no token of its own.
            tokens, positions = np.zeros((1, layer.shape[1])), range(1, 2)
        pooled = [pool(tokens, positions) for pool in self._poolings]
        return np.concatenate(pooled, dtype=np.float32)


@lru_cache(maxsize=4)
def sentence_encoder(choice: ModelChoice) -> SentenceEncoder:
    """Return the encoder that all groups on this model share."""
    return SentenceEncoder(choice)


def read_pooling(files: ModelFiles) -> tuple[list[str], bool]:
    """Return the model's poolings, whose vectors are joined, and whether the prompt counts."""
    config = {}
    for module in files.settings("modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            config = files.settings(f"{module['path']}/config.json", required=True)
        elif kind not in ("Transformer", "Normalize"):
            raise ResourceError(
                f"The model {files.model} has a {kind} module, which sts cannot tune."
            )
    flagged = [mode for flag, mode in _FLAGS.items() if config.get(flag)]
    named = config.get("pooling_mode") or flagged or files.defaults().pooling
    modes = [named] if isinstance(named, str) else named
    if unknown := set(modes) - set(POOLINGS):
        raise ResourceError(f"The model {files.model} has an unknown pooling: {min(unknown)}.")
    return modes, config.get("include_prompt", True)
