"""How an ONNX file's weights are counted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from ...core.dtypes import DEFAULT_DTYPE
from ...core.errors import ShapeError
from ...core.layer import Layer
from ...core.node import Group
from ...core.request import Request
from ...core.weights import WeightTensor, new_weights
from ...layers.convolution import Convolution
from ...layers.dense import FullyConnected
from ...layers.imported.stated import Embedding
from ...layers.recurrent import Recurrent
from ..operators.builder import GraphWording
from ..operators.fusions import fuse_biases, fuse_gates
from ..operators.tensors import Tensor
from ..operators.traces import TraceBuilder
from .origins import is_attribute, is_reparametrised, module_of


class OnnxGraph(TraceBuilder):
    fusions: ClassVar = (fuse_biases, fuse_gates)

    def __init__(self, name: str, source: str, request: Request, is_from_pytorch: bool) -> None:
        super().__init__(name, source, request, GraphWording())
        self.is_from_pytorch = is_from_pytorch
        self._first_uses: dict[tuple[str, WeightTensor], tuple[tuple[WeightTensor, ...], Group]] = {}
        self._kernels: dict[WeightTensor, tuple[tuple[WeightTensor, ...], int]] = {}

    def name_from_weight(self, weight: WeightTensor) -> str | None:
        """Only a module's attribute has a name worth reading."""
        return module_of(weight.name) or (super().name_from_weight(weight) if is_attribute(weight.name) else None)

    def weights_for(
        self, layer: Layer, inputs: Sequence[Tensor], weights: Sequence[Tensor]
    ) -> tuple[WeightTensor, ...]:
        """Exporters merge equal tensors, such as zero biases, so only a kernel or matrix shows that layers share."""
        kernel = weights[0].weights
        dtype = kernel[0].dtype if kernel else DEFAULT_DTYPE
        if any(each.node for each in weights):
            return tuple(
                WeightTensor("weight", each.shape, dtype=dtype)
                for each in weights
                if each.is_static and not each.is_constant
            )
        own: tuple[WeightTensor, ...] = ()
        with suppress(ShapeError):
            own = new_weights(
                layer.infer(*[each.node.outcome.shape for each in inputs if each.node]).weight_shapes, dtype
            )
        group = self.group
        is_product = isinstance(layer, Convolution | FullyConnected | Recurrent | Embedding)
        if kernel and (is_product or is_reparametrised(kernel[0].name)):
            largest = max(kernel, key=lambda each: each.size)
            first, left = self._kernels.get(largest, ((), largest.size))
            if first and not left:
                return first
            if self.is_from_pytorch and all(each.is_constant for each in weights):  # a fixed filter, such as a blur
                own = tuple(replace(tensor, kind="buffer") for tensor in own)
            elif (
                largest.size == weights[0].value_count
            ):  # the others are gains or adapters that the graph applies to it
                own += tuple(replace(each) for each in kernel if each.kind == "parameter" and each is not largest)
            self._kernels[largest] = (first or own, max(left - weights[0].value_count, 0))
        elif kernel and group:  # or a module that is called again
            first, first_group = self._first_uses.setdefault((group.name.partition("#")[0], kernel[0]), (own, group))
            if first_group is not group:
                return first
        return own
