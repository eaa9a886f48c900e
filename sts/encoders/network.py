"""Defines what the ONNX and torch back ends have in common."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from sts.arrays import Floats, Ints
from sts.errors import ResourceError


class Outputs(NamedTuple):
    """Holds a network's results for a batch or for one text; None for those that it cannot give.

    `last` has the last layer's vector for each token, and `middle` that of the layer two thirds up.
    """

    logits: Floats | None
    last: Floats | None
    middle: Floats | None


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
    """Return the error for an export that hides the layers which a group needs."""
    return ResourceError(
        f"The layers of {model} cannot be found in its ONNX export. Set the group's backend to "
        "torch."
    )
