"""A small builder for ONNX graphs, so that the fused and quantised operators are chosen directly."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from torch import Tensor, nn

_CONTRIB = ("QAttention", "DynamicQuantizeMatMul", "Gelu")


def array(tensor: Tensor) -> Any:
    return tensor.detach().float().numpy()


def quantise(weights: Any, axis: int, limit: int) -> tuple[Any, Any]:
    scales = np.maximum(np.abs(weights).max(axis, keepdims=True), 1e-8) / limit
    return np.rint(weights / scales).astype(np.int8), scales.astype(np.float32)


class Graph:
    def __init__(self, **inputs: tuple[Any, list[int | None]]) -> None:
        self._inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
            for name, (dtype, shape) in inputs.items()
        ]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        name = f"c{len(self._constants)}"
        values = array(value) if isinstance(value, Tensor) else np.asarray(value)
        self._constants.append(numpy_helper.from_array(values, name))
        return name

    def apply_many(self, operator: str, outputs: int, *inputs: Any, **attributes: Any) -> list[str]:
        names = [f"v{len(self._nodes)}_{index}" for index in range(outputs)]
        domain = "com.microsoft" if operator in _CONTRIB else ""
        self._nodes.append(
            helper.make_node(operator, list(map(self._name, inputs)), names, domain=domain, **attributes)
        )
        return names

    def apply(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self.apply_many(operator, 1, *inputs, **attributes)[0]

    def linear(self, values: str, layer: nn.Linear) -> str:
        return self.apply("Gemm", values, layer.weight.T, layer.bias)

    def save(self, path: Path, outputs: list[str]) -> None:
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
