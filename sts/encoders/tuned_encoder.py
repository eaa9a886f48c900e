"""Scores pairs with a tuned model: as a cross-encoder, or by the cosine of a bi-encoder."""

import math
import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sts.arrays import Floats
from sts.encoders.sentence_encoder import sentence_encoder
from sts.encoders.transformer import ModelChoice, Transformer


class TunedEncoder:
    """Runs a choice that has an adapter, and puts the adapter's head on its reading of a pair."""

    def __init__(self, choice: ModelChoice, architecture: str) -> None:
        assert choice.adapter
        self._choice, self._head = choice, choice.adapter.head.astype(float)
        self._transformer = (
            Transformer(choice, classifies=False) if architecture == "cross" else None
        )
        self._lock = threading.Lock()

    def scores(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """Return the score of each pair, whose texts a cross-encoder reads in the order given."""
        readings = np.empty((len(pairs), len(self._head) - 1))
        if self._transformer is None:
            encoded = sentence_encoder(self._choice).encode(
                [text for pair in pairs for text in pair]
            )
            readings[:, 0] = [
                a.vector @ b.vector for a, b in zip(encoded[::2], encoded[1::2], strict=True)
            ]
        else:
            with self._lock:
                for position, _, (_, tokens, _) in self._transformer.run(pairs):
                    assert tokens is not None
                    reading = np.append(tokens[0], tokens.mean(axis=0))
                    readings[position] = reading / math.sqrt(tokens.shape[1])
                self._transformer.report_cuts("pairs")
        return (readings * self._head[:-1]).sum(axis=1) + self._head[-1]


@lru_cache(maxsize=2)
def tuned_encoder(choice: ModelChoice, architecture: str) -> TunedEncoder:
    """Return the encoder that all copies of a tuned group share."""
    return TunedEncoder(choice, architecture)
