"""Defines what tuning adds to a pretrained model, in a form that needs no torch."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from sts.arrays import Floats


@dataclass(frozen=True, eq=False)
class Adapter:
    """Holds low-rank changes to a model's dense layers (LoRA; Hu et al. 2022), and a linear head.

    Attributes:
        updates: By the name of a weight matrix, two thin matrices whose product is added to it.
        head: The weights that turn the network's reading of a pair into a score, and then a bias.
        skeleton: The network as an ONNX graph without its weights. Empty if only torch runs it.
        is_saved: Whether it comes from a model's folder, and so will be used again.
    """

    updates: Mapping[str, tuple[Floats, Floats]]
    head: Floats
    skeleton: bytes = b""
    is_saved: bool = False

    def change(self, name: str) -> Floats:
        """Return what is added to the weight matrix of this name."""
        up, down = self.updates[name]
        # In double precision, so that no kind of processor rounds the sums its own way.
        return (up.astype(np.float64) @ down.astype(np.float64)).astype(np.float32)

    @cached_property
    def digest(self) -> str:
        """Return a checksum of all that decides its scores."""
        digest = hashlib.sha256(self.skeleton + self.head.tobytes())
        for name, (up, down) in sorted(self.updates.items()):
            digest.update(name.encode() + up.tobytes() + down.tobytes())
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Adapter) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)


def write_adapter(adapter: Adapter, path: Path) -> None:
    """Store an adapter by itself, as one `.npz` file."""
    arrays = {"head": adapter.head, "skeleton": np.frombuffer(adapter.skeleton, np.uint8)}
    for name, (up, down) in adapter.updates.items():
        arrays |= {f"up:{name}": up, f"down:{name}": down}
    np.savez_compressed(path, allow_pickle=False, **arrays)


def read_adapter(path: Path) -> Adapter:
    """Return the adapter that `write_adapter` has stored."""
    with np.load(path) as arrays:
        names = [key.removeprefix("up:") for key in arrays if key.startswith("up:")]
        updates = {name: (arrays[f"up:{name}"], arrays[f"down:{name}"]) for name in names}
        return Adapter(updates, arrays["head"], arrays["skeleton"].tobytes(), is_saved=True)
