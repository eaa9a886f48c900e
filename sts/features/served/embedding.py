"""Computes the cosine of two vectors from an embeddings endpoint."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sts.arrays import Floats, State
from sts.endpoints.address import endpoint_of
from sts.endpoints.embeddings import embed
from sts.errors import ConfigError, EndpointError
from sts.features.served.group import ServedGroup
from sts.text.frozen.normalise import normalise
from sts.text.sentence import SentencePair
from sts.validation import check_limit, invalid

# A saved model keeps this text's vector, as some servers answer to any model's name.
_PROBE = "A ferry crosses the river twice a day."
# Rounding a model's weights leaves more than this, and another model gives about 0.
_LEAST_PROBE_COSINE = 0.9


@dataclass(eq=False, repr=False)
class EndpointEmbedding(ServedGroup):
    """Gives the cosine of two texts' vectors. Equal texts score 1, and an empty text 0.

    The first arguments are those of `ServedGroup`.

    Args:
        prompt: What is put before each text, such as `query: `.
        dimensions: How many of a vector's first values to keep. None keeps all.
        max_characters: Where to cut a text, for a server that refuses long ones.
    """

    source = "Reimers and Gurevych 2019"
    encodes_texts = True
    value_range = (-1.0, 1.0)
    # The probe's vector from the server in use, and the one that a saved model was trained with.
    _probe = _saved_probe = None

    name: str = "endpoint"
    prompt: str = ""
    dimensions: int | None = None
    max_characters: int | None = None

    def columns(self) -> Sequence[str]:
        return [f"{self.name}_cosine"]

    def check_settings(self) -> None:
        super().check_settings()
        if not isinstance(self.prompt, str):
            raise invalid("EndpointEmbedding.prompt", self.prompt, "a text")
        check_limit("EndpointEmbedding.dimensions", self.dimensions)
        check_limit("EndpointEmbedding.max_characters", self.max_characters)

    def prepare(self) -> None:
        self.check_settings()
        (probe,) = _unit(embed(self.model, [_PROBE]))
        if (self.dimensions or 0) > len(probe):
            raise ConfigError(f"{self.model} has {len(probe)} dimensions, not {self.dimensions}.")
        self._probe, saved = probe, self._saved_probe
        if saved is not None and (len(saved) != len(probe) or saved @ probe < _LEAST_PROBE_COSINE):
            raise EndpointError(
                f"The endpoint {endpoint_of(self.model).url} serves another model as "
                f"{self.model} than the one that this model was trained on."
            )

    def export_state(self) -> State:
        return {"probe": self._probe if self._saved_probe is None else self._saved_probe}

    def restore_state(self, state: State) -> None:
        self._saved_probe = state["probe"]

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        values = np.array([[a.text == b.text] for a, b in pairs], dtype=float)
        rows = [row for row, (a, b) in enumerate(pairs) if a.text and b.text and a.text != b.text]
        if rows:
            vectors = self.sentence_vectors([each.text for row in rows for each in pairs[row]])
            values[rows, 0] = (vectors[::2] * vectors[1::2]).sum(axis=1, dtype=float)
        return values

    def sentence_vectors(self, texts: Sequence[str]) -> Floats:
        """Encode texts.

        Args:
            texts: The texts.

        Returns:
            A float32 row for each, whose dot products are cosines. An empty text gets zeros.
        """
        self.prepare()
        cut = [normalise(text)[: self.max_characters] for text in texts]
        # The probe is cached, and gives the vectors' length even if every text is empty.
        sent = [_PROBE, *(self.prompt + text for text in cut if text)]
        found = _unit(embed(self.model, sent)[1:, : self.dimensions])
        vectors = np.zeros((len(texts), found.shape[1]), np.float32)
        vectors[np.array(list(map(bool, cut)), bool)] = found
        return vectors


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
