"""How an ONNX file's weights are counted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ...core.builder import Builder
from ...core.dtypes import DEFAULT_DTYPE
from ...core.errors import ShapeError
from ...core.layer import Layer
from ...core.node import Group, Node
from ...core.spans import Span
from ...core.weights import WeightTensor, new_weights
from ...layers.convolution import Convolution
from ...layers.dense import FullyConnected
from ...layers.general import Embedding
from ...layers.recurrent import Recurrent
from ..operators.recorder import Graph
from ..operators.tensors import Tensor
from .origins import is_attribute, is_reparametrised, module_of


class OnnxGraph(Graph):
    def __init__(self, builder: Builder, at: Span, is_from_pytorch: bool) -> None:
        super().__init__(builder, at)
        self.is_from_pytorch = is_from_pytorch
        self._first_uses: dict[tuple[str, WeightTensor], tuple[tuple[WeightTensor, ...], Group]] = {}
        self._kernels: dict[WeightTensor, tuple[tuple[WeightTensor, ...], int]] = {}
        self._reused: set[int] = set()

    def name_of(self, stored: WeightTensor) -> str:
        """Only a module's attribute has a name worth reading."""
        return module_of(stored.name) or (super().name_of(stored) if is_attribute(stored.name) else "")

    def reuses_kernel(self, node: Node) -> bool:
        return id(node.weights) in self._reused

    def held(
        self, layer: Layer, inputs: Sequence[Tensor], weights: Sequence[Tensor]
    ) -> tuple[WeightTensor, ...] | None:
        """Exporters merge equal tensors, such as zero biases, so only a kernel or matrix shows that layers share."""
        kernel = weights[0].stored if weights else ()
        if not weights:
            return None
        dtype = kernel[0].dtype if kernel else DEFAULT_DTYPE
        if any(each.node for each in weights):
            return tuple(
                WeightTensor("weight", each.shape, dtype=dtype) for each in weights if each.counts and not each.node
            )
        own: tuple[WeightTensor, ...] = ()
        with suppress(ShapeError):
            own = new_weights(
                layer.infer(*[each.node.outcome.shape for each in inputs if each.node]).weight_shapes, dtype
            )
        group = self.scopes[-1].group
        is_product = isinstance(layer, Convolution | FullyConnected | Recurrent | Embedding)
        if kernel and (is_product or is_reparametrised(kernel[0].name)):
            largest = max(kernel, key=lambda each: each.size)
            first, left = self._kernels.get(largest, ((), largest.size))
            if first and not left:
                again = (*first,)
                self._reused.add(id(again))
                return again
            if self.is_from_pytorch and not any(each.counts for each in weights):  # a fixed filter, such as a blur
                own = tuple(replace(tensor, kind="buffer") for tensor in own)
            elif largest.size == weights[0].size:  # the others are gains or adapters that the graph applies to it
                own += tuple(replace(each) for each in kernel if each.kind == "parameter" and each is not largest)
            self._kernels[largest] = (first or own, max(left - weights[0].size, 0))
        elif kernel and group:  # or a module that is called again
            first, first_group = self._first_uses.setdefault((group.name.partition("#")[0], kernel[0]), (own, group))
            if first_group is not group:
                return first
        return own
