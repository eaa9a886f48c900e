"""Runs a model's ONNX export, which needs no torch."""

import json
import logging
import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sts.arrays import Ints
from sts.encoders.adapter import Adapter
from sts.encoders.files import ModelFiles, damaged
from sts.encoders.hub import first_line
from sts.encoders.network import Outputs, layer_numbers, missing_layers
from sts.encoders.quantisation import quantise
from sts.encoders.skeleton import fill_skeleton
from sts.errors import ResourceError
from sts.parallel.executor import threads
from sts.storage.atomic import write_json
from sts.storage.cache_folders import cached_folder

log = logging.getLogger(__name__)

PRECISIONS = ("float32", "int8")
_GRAPH_FORMAT = 2
_TOKENS_PER_BATCH = 1024
_USUAL_OUTPUTS = {"logits": "logits", "last_hidden_state": "last", "token_embeddings": "last"}
# These scale by the range of the whole batch, so a text's values would depend on its neighbours.
_DYNAMIC_QUANTISATION = ("DynamicQuantize", "QAttention")
# These types of model count positions from one after the number of their padding token.
_LIKE_ROBERTA = re.compile("roberta|camembert|mpnet|longformer|data2vec-text|ibert|luke|xmod")
_ERRORS_ONLY = 3


class OnnxNetwork:
    """Runs the model's export of this name, or an adapter's graph. It is prepared in the cache."""

    def __init__(self, files: ModelFiles, export: str | Adapter, precision: str) -> None:
        import onnxruntime

        # For builds that ignore the variable, and a runtime that the caller had already started.
        if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":
            onnxruntime.disable_telemetry_events()
        graph, facts = _prepared(files, export, precision)
        name = export if isinstance(export, str) else "the tuned graph"
        self._name = f"{name} of {files.model}"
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
                graph, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Its errors share no narrower base.
            if isinstance(export, str):
                raise damaged(files.path(export), error) from error
            raise self._cannot_run(error) from error
        self._input_types = {
            node.name: np.int32 if node.type == "tensor(int32)" else np.int64
            for node in self._session.get_inputs()
        }
        config = files.settings("config.json")
        is_like_roberta = _LIKE_ROBERTA.search(config.get("model_type", ""))
        self._first_position = config.get("pad_token_id", 1) + 1 if is_like_roberta else 0

    def run(self, inputs: Mapping[str, Ints]) -> Outputs:
        if "position_ids" in self._input_types:
            positions = np.indices(inputs["input_ids"].shape)[1] + self._first_position
            inputs = {**inputs, "position_ids": positions}
        feed = {
            name: np.asarray(values, self._input_types[name])
            for name, values in inputs.items()
            if name in self._input_types
        }
        try:
            results = self._session.run(list(self._outputs.values()), feed)
        except Exception as error:  # It wants other inputs, or inputs of one fixed shape.
            raise self._cannot_run(error) from error
        by_part = dict(zip(self._outputs, results, strict=True))
        return Outputs(*map(by_part.get, Outputs._fields))

    def _cannot_run(self, error: Exception) -> ResourceError:
        return ResourceError(
            f"Cannot run {self._name}: {first_line(error)} Set the group's backend to torch."
        )


def _prepared(files: ModelFiles, export: str | Adapter, precision: str) -> tuple[Path | bytes, Any]:
    """Return a graph that is ready to run, as a file or in memory, and the facts about it."""
    if isinstance(export, Adapter) and not export.is_saved:
        # Folds and trials make many adapters, and each graph is as large as the whole model.
        model = fill_skeleton(files, export)
        facts = _prepare_graph(model, files, precision)
        return model.SerializeToString(), facts

    def build(target: Path) -> None:
        import onnx

        model = (
            _load_graph(files, export) if isinstance(export, str) else fill_skeleton(files, export)
        )
        megabytes = sum(len(tensor.raw_data) for tensor in model.graph.initializer) / 1e6
        message = "Preparing %s (%.1f MB) to run in %s. This happens once."
        log.info(message, files.model, megabytes, precision)
        write_json(target / "graph.json", _prepare_graph(model, files, precision))
        # Weights in a file of their own are memory-mapped, and so load sooner and are shared.
        onnx.save(model, target / "model.onnx", save_as_external_data=True, location="weights.bin")

    name = export if isinstance(export, str) else export.digest
    key = {"graph": _GRAPH_FORMAT, "identity": files.identity(), "file": name}
    folder = cached_folder(files.model, key | {"precision": precision}, build)
    return folder / "model.onnx", json.loads((folder / "graph.json").read_bytes())


def _prepare_graph(model: Any, files: ModelFiles, precision: str) -> dict[str, Any]:
    """Set a graph's precision, add the wanted layers to its outputs, and return facts about it."""
    graph = model.graph
    exported = {output.name for output in graph.output}
    outputs = {part: output for output, part in _USUAL_OUTPUTS.items() if output in exported}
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
    return {"outputs": outputs, "depends_on_batch": depends_on_batch}


def _load_graph(files: ModelFiles, name: str) -> Any:
    """Return the export with all its weights, also those that it keeps in other files."""
    import onnx
    from onnx.external_data_helper import load_external_data_for_tensor, uses_external_data

    path = files.path(name)
    try:
        model = onnx.load(path, load_external_data=False)
    except Exception as error:  # It passes on those of protobuf and of the file system.
        raise damaged(path, error) from error
    constants = (attribute.t for node in model.graph.node for attribute in node.attribute)
    for tensor in filter(uses_external_data, [*model.graph.initializer, *constants]):
        location = next(entry for entry in tensor.external_data if entry.key == "location")
        weights = posixpath.normpath(posixpath.join(posixpath.dirname(name), location.value))
        if weights not in files.names():
            raise ResourceError(
                f"The export {name} of {files.model} keeps weights in {weights}, which is missing "
                "or has a name that does not end in .data or _data."
            )
        # onnx follows no link, and the Hub's cache is made of links.
        path = files.path(weights).resolve()
        location.value = path.name
        try:
            load_external_data_for_tensor(tensor, str(path.parent))
        except (OSError, ValueError, onnx.checker.ValidationError) as error:
            raise damaged(path, error) from error
        tensor.ClearField("data_location")  # Older versions of onnx leave this to the caller.
    return model


def _layer_output(graph: Any, number: int) -> str | None:
    """Return the output of a layer, which ends where its last normalisation adds its bias."""
    # Exporters keep the names of weights.
    bias = re.compile(rf"(^|\.)layer\.{number - 1}\.(output\.LayerNorm|output_layer_norm)\.bias$")
    ends = (node.output[0] for node in graph.node if any(map(bias.search, node.input)))
    return next(ends, None)
