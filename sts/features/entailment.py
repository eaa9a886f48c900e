"""Whether each sentence follows from the other, by a natural-language-inference model."""

from collections.abc import Sequence

import numpy as np

from sts.features.cross_encoder import PairEncoderGroup
from sts.resources.encoders.known import NLI_MINILM
from sts.support.arrays import Floats
from sts.support.errors import ConfigError
from sts.text.sentence import SentencePair

_RELATIONS = ("entailment", "neutral", "contradiction")


class Entailment(PairEncoderGroup):
    """The lower and the higher of each relation's logits in the two directions."""

    source = "Bowman et al. 2015"

    def __init__(
        self,
        model: str = NLI_MINILM,
        name: str = "nli",
        revision: str | None = None,
        backend: str = "auto",
        onnx_file: str | None = None,
        training_data: Sequence[str] | None = None,
    ) -> None:
        super().__init__(model, name, revision, backend, onnx_file, training_data)

    def columns(self) -> Sequence[str]:
        return [
            f"{self.name}_{relation}_{end}" for relation in _RELATIONS for end in ("min", "max")
        ]

    def prepare(self) -> None:
        self._positions()
        super().prepare()

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        logits = self.logits(pairs)[:, :, self._positions()]
        return np.sort(logits, axis=1).transpose(0, 2, 1).reshape(len(pairs), len(self.columns()))

    def _positions(self) -> list[int]:
        labels = [label.lower() for label in self.labels()]
        if sorted(labels) != sorted(_RELATIONS):
            raise ConfigError(
                f"Entailment needs a model whose config.json has the labels "
                f"{', '.join(_RELATIONS)}; {self.model} has {', '.join(self.labels())}."
            )
        return [labels.index(relation) for relation in _RELATIONS]
