"""The cosine of two sentence vectors, and what the groups on such an encoder share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sts.arrays import Floats
from sts.encoders.onnx_network import PRECISIONS
from sts.encoders.published import MINILM
from sts.encoders.sentence_encoder import Encoded, sentence_encoder
from sts.encoders.transformer import ModelChoice
from sts.features.neural.group import PAIRS_AT_ONCE, NeuralGroup
from sts.parallel.executor import chunked
from sts.text.normalise import normalise
from sts.text.sentence import SentencePair
from sts.validation import (
    check_choice,
)


class SentenceEncoderGroup(NeuralGroup):
    """Equal texts score 1 in every column, and an empty text scores 0 with any other.

    `onnx_precision` is float32, or int8 for speed. The torch back end always uses float32.
    """

    def __init__(
        self,
        model: str = MINILM,
        name: str = "minilm",
        revision: str | None = None,
        backend: str = "auto",
        onnx_file: str | None = None,
        training_data: Sequence[str] | None = None,
        onnx_precision: str = "float32",
    ) -> None:
        super().__init__(model, name, revision, backend, onnx_file, training_data)
        self.onnx_precision = onnx_precision

    def choice(self) -> ModelChoice:
        check_choice(f"{type(self).__name__}.onnx_precision", self.onnx_precision, PRECISIONS)
        return replace(super().choice(), onnx_precision=self.onnx_precision)

    def prepare(self) -> None:
        sentence_encoder(self.choice())

    def compare(self, texts: tuple[str, str], first: Encoded, second: Encoded) -> Sequence[float]:
        raise NotImplementedError

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        rows = [row for chunk in chunked(pairs, PAIRS_AT_ONCE) for row in self._rows(chunk)]
        return np.array(rows, dtype=float).reshape(len(pairs), len(self.columns()))

    def _rows(self, pairs: Sequence[SentencePair]) -> Iterator[Sequence[float]]:
        ordered = [(min(a.text, b.text), max(a.text, b.text)) for a, b in pairs]
        texts = [text for a, b in ordered if a and a != b for text in (a, b)]
        encoded = dict(zip(texts, sentence_encoder(self.choice()).encode(texts), strict=True))
        for first, second in ordered:
            if first and first != second:
                yield self.compare((first, second), encoded[first], encoded[second])
            else:
                yield [float(first == second)] * len(self.columns())


class Embedding(SentenceEncoderGroup):
    source = "Reimers and Gurevych 2019"

    def columns(self) -> Sequence[str]:
        return [f"{self.name}_cosine"]

    def compare(self, texts: tuple[str, str], first: Encoded, second: Encoded) -> Sequence[float]:
        return [float(np.clip(first.vector @ second.vector, -1.0, 1.0))]

    def sentence_vectors(self, texts: Sequence[str]) -> Floats:
        """A float32 row for each text, whose dot products are cosines. Zeros for an empty text."""
        normalised = [normalise(text) for text in texts]
        vectors = sentence_encoder(self.choice()).sentence_vectors(normalised)
        vectors[[row for row, text in enumerate(normalised) if not text]] = 0.0
        return vectors
