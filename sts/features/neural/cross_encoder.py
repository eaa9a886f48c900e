"""Scores a pair with a model that reads both sentences together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats
from sts.encoders.files import ModelFiles
from sts.encoders.pair_encoder import PairOutput, pair_encoder
from sts.encoders.published import NLI_MINILM, STSB_DISTILROBERTA
from sts.errors import ConfigError, ResourceError
from sts.features.neural.group import PAIRS_AT_ONCE, NeuralGroup
from sts.parallel.executor import chunked
from sts.text.sentence import SentencePair
from sts.validation import invalid

_RELATIONS = ("entailment", "neutral", "contradiction")


class PairEncoderGroup(NeuralGroup):
    """Runs a classifier on each pair, in both directions."""

    def prepare(self) -> None:
        pair_encoder(self.choice()).prepare()

    def labels(self) -> list[str]:
        return pair_encoder(self.choice()).labels

    def readings(self, pairs: Sequence[SentencePair]) -> Iterator[PairOutput]:
        encoder = pair_encoder(self.choice())
        for chunk in chunked(pairs, PAIRS_AT_ONCE):
            yield from encoder.read([(first.text, second.text) for first, second in chunk])

    def logits(self, pairs: Sequence[SentencePair]) -> Floats:
        """Return the logits by pair, direction and label."""
        logits = np.array([reading.logits for reading in self.readings(pairs)], dtype=float)
        return logits.reshape(len(pairs), 2, len(self.labels()))


@dataclass(eq=False, repr=False)
class CrossEncoder(PairEncoderGroup):
    """Gives the sigmoid of a model's one logit, or the probability of one of several labels.

    The first arguments are those of `NeuralGroup`.

    Args:
        label: The label that means alike, if the model has several.
    """

    source = "Devlin et al. 2019"

    model: str = STSB_DISTILROBERTA
    name: str = "cross_encoder"
    label: str | None = None

    def columns(self) -> Sequence[str]:
        return [f"{self.name}_score"]

    def prepare(self) -> None:
        labels = self.labels()
        if self.label not in labels and (self.label is not None or len(labels) > 1):
            wanted = f"the one of {self.model}'s labels that means alike ({', '.join(labels)})"
            raise invalid("CrossEncoder.label", self.label, wanted)
        super().prepare()

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        from scipy.special import expit, softmax

        logits = self.logits(pairs)
        scores = expit(logits) if logits.shape[2] == 1 else softmax(logits, axis=2)
        position = 0 if self.label is None else self.labels().index(self.label)
        return scores[:, :, [position]].mean(axis=1)


def declared_activation(files: ModelFiles) -> Callable[[Floats], Floats]:
    """Return the function that sentence-transformers applies to a cross-encoder's one logit."""
    from scipy.special import expit

    config = files.settings("config.json")
    saved = files.settings("config_sentence_transformers.json")
    declared = (
        (files.settings("modules.json") and saved.get("activation_fn"))
        or config.get("sentence_transformers", {}).get("activation_fn")
        or config.get("sbert_ce_default_activation_function")
        or "torch.nn.Sigmoid"
    )
    known: dict[str, Callable[[Floats], Floats]] = {
        "Identity": np.asarray,
        "Sigmoid": expit,
        "Tanh": np.tanh,
        "ReLU": lambda logits: np.maximum(logits, 0),
    }
    name = declared.rpartition(".")[2]
    if not declared.startswith("torch.") or name not in known:
        raise ResourceError(
            f"The model {files.model} declares the activation {declared}, and sts knows only "
            f"{', '.join(known)}. To benchmark it, score it in a function of your own."
        )
    return known[name]


@dataclass(eq=False, repr=False)
class Entailment(PairEncoderGroup):
    """Gives the lower and the higher of each relation's logits in the two directions.

    The arguments are those of `NeuralGroup`.
    """

    source = "Bowman et al. 2015"

    model: str = NLI_MINILM
    name: str = "nli"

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
