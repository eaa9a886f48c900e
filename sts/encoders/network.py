"""What the two back ends have in common."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from sts.arrays import Floats, Ints
from sts.errors import ResourceError


class Outputs(NamedTuple):
    """Of a batch or of one text. A part that the network cannot give is None."""

    logits: Floats | None
    last: Floats | None
    """The last layer's vector for each token."""
    middle: Floats | None
    """The same for the layer two thirds up."""


class Network(Protocol):
    tokens_per_batch: int
    batches_at_once: int
    may_pad: bool
    """Whether texts of different lengths may share a batch."""

    def run(self, inputs: Mapping[str, Ints]) -> Outputs:
        """`inputs` holds `input_ids`, `attention_mask` and `token_type_ids`."""


def layer_numbers(config: Mapping[str, Any]) -> dict[str, int]:
    """Counted from 1."""
    depth = config.get("num_hidden_layers") or config.get("n_layers") or 0
    return {"last": depth, "middle": round(depth * 2 / 3)}


def missing_layers(model: str) -> ResourceError:
    return ResourceError(
        f"The layers of {model} cannot be found in its ONNX export. Set the group's backend to "
        "torch."
    )
