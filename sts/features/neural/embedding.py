"""Computes the cosine of two sentence vectors, and what all groups on such an encoder share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sts.arrays import Floats
from sts.encoders.onnx_network import PRECISIONS
from sts.encoders.published import MINILM
from sts.encoders.sentence_encoder import POOLINGS, Encoded, SentenceEncoder, sentence_encoder
from sts.encoders.static import StaticEncoder
from sts.encoders.transformer import ModelChoice
from sts.features.neural.group import PAIRS_AT_ONCE, NeuralGroup
from sts.parallel.executor import chunked
from sts.text.frozen.normalise import normalise
from sts.text.sentence import SentencePair
from sts.validation import check_choice


@dataclass(eq=False, repr=False)
class SentenceEncoderGroup(NeuralGroup):
    """Encodes each text by itself. Equal texts score 1, and an empty text 0 with any other.

    The first arguments are those of `NeuralGroup`.

    Args:
        onnx_precision: float32, or int8 for speed. The torch back end always uses float32.
        pooling: How token vectors become one, such as mean or cls. None takes the model's own way.
    """

    model: str = MINILM
    name: str = "minilm"
    onnx_precision: str = "float32"
    pooling: str | None = None

    def check_settings(self) -> None:
        super().check_settings()
        check_choice(f"{type(self).__name__}.onnx_precision", self.onnx_precision, PRECISIONS)
        if self.pooling is not None:
            check_choice(f"{type(self).__name__}.pooling", self.pooling, POOLINGS)

    def choice(self) -> ModelChoice:
        return replace(super().choice(), onnx_precision=self.onnx_precision, pooling=self.pooling)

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
    """Gives the cosine of two sentence vectors. It takes the arguments of its base class."""

    source = "Reimers and Gurevych 2019"
    encodes_texts = True

    def columns(self) -> Sequence[str]:
        return [f"{self.name}_cosine"]

    def compare(self, texts: tuple[str, str], first: Encoded, second: Encoded) -> Sequence[float]:
        return [float(np.clip(first.vector @ second.vector, -1.0, 1.0))]

    def sentence_vectors(self, texts: Sequence[str]) -> Floats:
        """Encode texts.

        Args:
            texts: The texts.

        Returns:
            A float32 row for each, whose dot products are cosines. An empty text gets zeros.
        """
        return normalised_vectors(sentence_encoder(self.choice()), texts)


def normalised_vectors(encoder: SentenceEncoder | StaticEncoder, texts: Sequence[str]) -> Floats:
    """Return the encoder's vectors of the normalised texts, and zeros for an empty one."""
    normalised = [normalise(text) for text in texts]
    vectors = encoder.sentence_vectors(normalised)
    vectors[[row for row, text in enumerate(normalised) if not text]] = 0.0
    return vectors
