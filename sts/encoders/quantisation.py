"""Rewrites an ONNX graph to multiply by its weights in 8-bit integers.

Each token's vector is scaled by its own largest entry. ONNX Runtime's quantiser takes one scale for
the whole batch, which is coarser and makes a text's values depend on its neighbours.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

_RUNTIME_DOMAIN = "com.microsoft"
_AXES_AS_INPUT_FROM = 18
_INPUT_LEVELS = 127
# With one bit less, the 16-bit sums of processors without VNNI cannot overflow.
_WEIGHT_LEVELS = 63
_TINY = 1e-20
# Attention's value matrices are a twelfth of the work, and in MiniLM would cause about half of the
# squared error.
_KEPT_IN_FLOATS = ("/value/", "/v/", "/v_lin/")


def quantise(model: Any) -> None:
    """Replace the model's dense layers, in place."""
    from onnx import TensorProto, helper, numpy_helper

    graph = model.graph
    opsets = {opset.domain: opset.version for opset in model.opset_import}
    matrices = {
        tensor.name: tensor
        for tensor in graph.initializer
        if len(tensor.dims) == 2 and tensor.data_type == TensorProto.FLOAT
    }
    constants: dict[str, Any] = {
        "int8/step": np.float32(1 / _INPUT_LEVELS),
        "int8/zero": np.uint8(_INPUT_LEVELS + 1),
        "int8/tiny": np.float32(_TINY),
        "int8/axes": np.array([-1], dtype=np.int64),
    }
    nodes, rounded = [], set()
    varying = {each.name for each in graph.input} - {each.name for each in graph.initializer}
    for node in graph.node:
        if varying.intersection(node.input):
            varying.update(node.output)
        # ONNX Runtime works out a product of constants as it loads, unless that is quantised.
        is_dense = (
            node.op_type == "MatMul" and node.input[0] in varying and node.input[1] in matrices
        )
        if not is_dense or any(part in node.name for part in _KEPT_IN_FLOATS):
            nodes.append(node)
            continue
        vectors, name = node.input
        if vectors not in rounded:
            rounded.add(vectors)
            nodes += _rounding(vectors, opsets[""])
        weights = numpy_helper.to_array(matrices[name])
        steps = np.maximum(np.abs(weights).max(axis=0), _TINY) / _WEIGHT_LEVELS
        constants[f"{name}/int8"] = np.rint(weights / steps).astype(np.int8)
        constants[f"{name}/steps"] = steps
        nodes += _product(vectors, name, node.output[0])

    used = {name for node in nodes for name in node.input}
    for name in matrices.keys() - used:
        graph.initializer.remove(matrices[name])
    graph.initializer.extend(
        numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()
    )
    del graph.node[:]
    graph.node.extend(nodes)
    if _RUNTIME_DOMAIN not in opsets:
        model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))


def _rounding(vectors: str, opset: int) -> Iterator[Any]:
    """Yield the nodes that give each vector's scale, and its entries as 8-bit integers."""
    from onnx.helper import make_node

    def named(*steps: str) -> list[str]:
        return [f"{vectors}/{step}" for step in steps]

    yield make_node("Abs", [vectors], named("sizes"))
    if opset < _AXES_AS_INPUT_FROM:
        yield make_node("ReduceMax", named("sizes"), named("largest"), axes=[-1])
    else:
        yield make_node("ReduceMax", [*named("sizes"), "int8/axes"], named("largest"))
    yield make_node("Max", [*named("largest"), "int8/tiny"], named("scale"))
    yield make_node("Div", [vectors, *named("scale")], named("unit"))
    yield make_node("QuantizeLinear", [*named("unit"), "int8/step", "int8/zero"], named("int8"))


def _product(vectors: str, weights: str, result: str) -> Iterator[Any]:
    """Yield the nodes that multiply rounded vectors by rounded weights, and undo the scaling."""
    from onnx.helper import make_node

    inputs = [f"{vectors}/int8", f"{weights}/int8", "int8/step", f"{weights}/steps", "int8/zero"]
    yield make_node("MatMulIntegerToFloat", inputs, [f"{result}/unit"], domain=_RUNTIME_DOMAIN)
    yield make_node("Mul", [f"{result}/unit", f"{vectors}/scale"], [result])
