"""Defines what the back ends have in common."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from sts.arrays import Floats, Ints
from sts.errors import ResourceError


class Outputs(NamedTuple):
    """Holds a network's results for a batch or for one text; None for those that it cannot give.

    `last` has the last layer's vector for each token, and `middle` that of the layer two thirds up.
    """

    logits: Floats | None
    last: Floats | None
    middle: Floats | None


class Encoded(NamedTuple):
    """Holds what a bi-encoder makes of one text.

    Attributes:
        vector: The whole text's vector. A `SentenceEncoder` gives it length 1.
        spans: Each token's first character and the one after its last. They are equal for a
            special token and for one of the prompt.
        last: The last layer's vector for each token. A static model has none.
        middle: The same for the layer two thirds up, or None if the model does not give it.
    """

    vector: Floats
    spans: Ints
    last: Floats
    middle: Floats | None

    @classmethod
    def after_prompt(
        cls, prompt: str, vector: Floats, offsets: Any, last: Floats, middle: Floats | None
    ) -> Self:
        """Return the result for a text whose tokens' `offsets` count from the prompt's start."""
        spans = np.array(offsets, dtype=int).reshape(-1, 2)
        return cls(vector, np.maximum(spans - len(prompt), 0), last, middle)


class Network(Protocol):
    """Runs batches of tokens. Texts of different lengths share a batch only if it `may_pad`."""

    tokens_per_batch: int
    batches_at_once: int
    may_pad: bool

    def run(self, inputs: Mapping[str, Ints]) -> Outputs:
        """Return the outputs for a batch of `input_ids`, `attention_mask` and `token_type_ids`."""


def layer_numbers(config: Mapping[str, Any]) -> dict[str, int]:
    """Return the numbers of the last and the middle layer, counted from 1."""
    depth = config.get("num_hidden_layers") or config.get("n_layers") or 0
    return {"last": depth, "middle": round(depth * 2 / 3)}


def missing_layers(model: str) -> ResourceError:
    """Return the error for a model that does not give the layers which a group needs."""
    return ResourceError(
        f"The layers of {model} cannot be found. If its ONNX export hides them, set the group's "
        "backend to torch. A static model has none, and serves only the group `embedding`."
    )
