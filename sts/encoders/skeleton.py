"""Exports a network as an ONNX graph without its weights, and fills them back in without torch.

Such a skeleton is small enough to ship. Each matrix in it keeps its name in torch, by which an
adapter finds it, and has a note of where the model's safetensors files hold it.
"""

import gzip
import hashlib
import io
import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sts.arrays import Floats
from sts.encoders.adapter import Adapter
from sts.encoders.files import ModelFiles, damaged
from sts.encoders.hub import first_line
from sts.encoders.published import SHIPPED
from sts.encoders.tokeniser import Tokeniser
from sts.encoders.torch_network import as_tensors, load_weights
from sts.errors import FormatError, ResourceError
from sts.storage.cache_folders import cached_folder

_SKELETON_FORMAT = 1
_OPSET = 17
# The graph is traced on the first batch and checked on the second. Both hold padding.
_TRACED = ["A cat sleeps.", "Dogs run in the park all day."]
_CHECKED = ["Yes.", "It has rained since noon, and the river is rising. " * 20, "Birds sing."]
_TOLERANCE = 1e-2


def export_skeleton(files: ModelFiles) -> bytes:
    """Return the graph that gives the model's last layer. It is made once, with torch."""

    def build(folder: Path) -> None:
        model = load_weights(files, classifies=False, attention="eager")
        try:
            exported = _export(model, Tokeniser(files))
        except Exception as error:  # Those of torch and ONNX Runtime share no base.
            raise ResourceError(
                f"Cannot export {files.model} to ONNX: {first_line(error)} "
                "Set the group's backend to torch."
            ) from error
        _remove_weights(exported.graph, files)
        (folder / "skeleton.onnx").write_bytes(exported.SerializeToString())

    key = {"skeleton": _SKELETON_FORMAT, "identity": files.identity()}
    return (cached_folder(files.model, key, build) / "skeleton.onnx").read_bytes()


def shipped_skeleton(files: ModelFiles) -> Adapter | None:
    """Return the model's graph as an adapter that changes nothing, if the package holds one."""
    path = SHIPPED / f"{files.identity()}.onnx.gz"
    if not path.is_file():
        return None
    return Adapter({}, np.empty(0), gzip.decompress(path.read_bytes()), is_saved=True)


def fill_skeleton(files: ModelFiles, adapter: Adapter) -> Any:
    """Return the adapter's graph with the model's weights, into which the adapter is merged."""
    import onnx

    model = onnx.load_from_string(adapter.skeleton)
    stored = dict(_stored_weights(files))
    filled = {tensor.name for tensor in model.graph.initializer if tensor.doc_string}
    # A layer that the network never runs is not in the graph, and has learned nothing.
    if lost := [
        name for name, (up, _) in adapter.updates.items() if up.any() and name not in filled
    ]:
        raise ResourceError(
            f"The graph of {files.model} has no place for the tuned {lost[0]}. "
            "Set the group's backend to torch."
        )
    for tensor in model.graph.initializer:
        if tensor.data_location == tensor.EXTERNAL:
            raise FormatError(f"The tuned graph of {files.model} refers to a file, as none may.")
        if tensor.doc_string:
            note = json.loads(tensor.doc_string)
            weights = stored[note["stored_as"]]
            if tensor.name in adapter.updates:
                weights = weights + adapter.change(tensor.name)
            tensor.raw_data = (weights.T if note["is_transposed"] else weights).tobytes()
    return model


def _export(model: Any, tokeniser: Tokeniser) -> Any:
    import onnx
    import onnxruntime
    import torch

    traced, checked = (
        as_tensors(model, tokeniser.padded(list(map(tokeniser.encode, texts))))
        for texts in (_TRACED, _CHECKED)
    )

    class LastLayer(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = model

        def forward(self, *inputs: Any) -> Any:
            return model(**dict(zip(traced, inputs, strict=True))).last_hidden_state

    buffer = io.BytesIO()
    with (
        torch.no_grad(),
        warnings.catch_warnings(action="ignore"),
    ):  # The check below replaces them.
        torch.onnx.export(
            LastLayer().eval(),
            tuple(traced.values()),
            buffer,
            input_names=list(traced),
            output_names=["last_hidden_state"],
            dynamic_axes={name: [0, 1] for name in (*traced, "last_hidden_state")},
            opset_version=_OPSET,
            do_constant_folding=False,  # It would take the weights' names away.
            dynamo=False,
        )
        expected = model(**checked).last_hidden_state.numpy()
    session = onnxruntime.InferenceSession(buffer.getvalue(), providers=["CPUExecutionProvider"])
    (found,) = session.run(None, {name: values.numpy() for name, values in checked.items()})
    if not np.abs(found - expected)[checked["attention_mask"].numpy() == 1].max() < _TOLERANCE:
        raise ValueError("Its graph gives other values than torch does")
    return onnx.load_from_string(buffer.getvalue())


def _remove_weights(graph: Any, files: ModelFiles) -> None:
    """Replace each tensor that the model's files hold by a note of where they hold it."""
    # By content, as transformers renames weights when it loads them.
    stored_as = {_checksum(weights.tobytes()): name for name, weights in _stored_weights(files)}
    transposed = _fold_transposes(graph)
    renamed = {}
    for tensor in graph.initializer:
        renamed[tensor.name] = tensor.name.removeprefix("network.")
        if name := stored_as.get(_checksum(tensor.raw_data)):
            note = {"stored_as": name, "is_transposed": tensor.name in transposed}
            tensor.doc_string, tensor.raw_data = json.dumps(note), b""
            tensor.dims[:] = tensor.dims[::-1] if note["is_transposed"] else tensor.dims[:]
        elif tensor.name in transposed:
            raise ResourceError(
                f"The files of {files.model} do not hold {renamed[tensor.name]} as it is used. "
                "Set the group's backend to torch."
            )
        tensor.name = renamed[tensor.name]
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]


def _fold_transposes(graph: Any) -> set[str]:
    """Let dense layers read their weights directly, and return those that must now be turned."""
    turned = {tensor.name for tensor in graph.initializer if len(tensor.dims) == 2}
    turned -= {name for node in graph.node if node.op_type != "Transpose" for name in node.input}
    folded = [
        node for node in graph.node if node.op_type == "Transpose" and node.input[0] in turned
    ]
    source = {node.output[0]: node.input[0] for node in folded}
    for node in folded:
        graph.node.remove(node)
    for node in graph.node:
        node.input[:] = [source.get(name, name) for name in node.input]
    return set(source.values())


def _stored_weights(files: ModelFiles) -> Iterator[tuple[str, Floats]]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    for path in files.weights():
        try:
            tensors = load_file(path)
        except SafetensorError as error:
            raise damaged(path, error) from error
        yield from ((name, each.astype(np.float32, copy=False)) for name, each in tensors.items())


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
