"""Runs a model's ONNX export, which needs no torch."""

import json
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from sts.arrays import Ints
from sts.encoders.files import ModelFiles, damaged
from sts.encoders.network import Outputs, layer_numbers, missing_layers
from sts.encoders.quantisation import quantise
from sts.parallel.executor import threads
from sts.storage.atomic import write_json
from sts.storage.cache_folders import cached_folder

PRECISIONS = ("float32", "int8")
_GRAPH_FORMAT = 2
_TOKENS_PER_BATCH = 1024
# These scale by the range of the whole batch, so a text's values would depend on its neighbours.
_DYNAMIC_QUANTISATION = ("DynamicQuantize", "QAttention")
_ERRORS_ONLY = 3


class OnnxNetwork:
    def __init__(self, files: ModelFiles, name: str, precision: str) -> None:
        import onnxruntime

        key = {"graph": _GRAPH_FORMAT, "identity": files.identity(), "file": name}
        key["precision"] = precision
        folder = cached_folder(files.model, key, partial(_prepare_graph, files, name, precision))
        facts = json.loads((folder / "graph.json").read_bytes())
        self._outputs: dict[str, str] = facts["outputs"]
        self.tokens_per_batch = 1 if facts["depends_on_batch"] else _TOKENS_PER_BATCH
        # Padding changes the last bit of a sum, which rounding to 8 bits would magnify.
        self.may_pad = precision != "int8"

        options = onnxruntime.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
        # A batch to each thread is faster than all threads on one batch, where they wait for each
        # other after every operation.
        options.intra_op_num_threads = 1
        self.batches_at_once = threads()
        try:
            self._session = onnxruntime.InferenceSession(
                folder / "model.onnx", options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Its errors share no narrower base.
            raise damaged(files.path(name), error) from error
        self._inputs = {node.name for node in self._session.get_inputs()}

    def run(self, inputs: Mapping[str, Ints]) -> Outputs:
        feed = {name: values for name, values in inputs.items() if name in self._inputs}
        results = self._session.run(list(self._outputs.values()), feed)
        by_part = dict(zip(self._outputs, results, strict=True))
        return Outputs(*map(by_part.get, Outputs._fields))


def _prepare_graph(files: ModelFiles, name: str, precision: str, target: Path) -> None:
    """Copy the graph in the given precision, with the wanted layers among its outputs."""
    import onnx

    path = files.path(name)
    try:
        model = onnx.load(path, load_external_data=False)
    except Exception as error:  # It passes on those of protobuf and of the file system.
        raise damaged(path, error) from error
    graph = model.graph
    exported = {output.name for output in graph.output}
    usual = {"logits": "logits", "last_hidden_state": "last", "token_embeddings": "last"}
    outputs = {part: output for output, part in usual.items() if output in exported}
    for part, number in layer_numbers(files.settings("config.json")).items():
        if part not in outputs and (output := _layer_output(graph, number)):
            outputs[part] = output
            if output not in exported:
                graph.output.add(name=output)
    if not outputs:
        raise missing_layers(files.model)
    depends_on_batch = any(node.op_type.startswith(_DYNAMIC_QUANTISATION) for node in graph.node)
    if precision == "int8":
        quantise(model)
    # Weights in a file of their own are memory-mapped, and so load sooner and are shared.
    onnx.save(model, target / "model.onnx", save_as_external_data=True, location="weights.bin")
    write_json(target / "graph.json", {"outputs": outputs, "depends_on_batch": depends_on_batch})


def _layer_output(graph: Any, number: int) -> str | None:
    """A layer ends where its last normalisation adds its bias. Exporters keep weights' names."""
    bias = re.compile(rf"(^|\.)layer\.{number - 1}\.(output\.LayerNorm|output_layer_norm)\.bias$")
    ends = (node.output[0] for node in graph.node if any(map(bias.search, node.input)))
    return next(ends, None)
