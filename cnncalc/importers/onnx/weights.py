"""How an ONNX file's weights are counted."""

from collections.abc import Sequence

from ...core.builder import Builder
from ...core.network import Group, Node
from ...core.source import Position
from ...layers.convolution import Convolution
from ...layers.dense import FullyConnected
from ...layers.general import Embedding
from ...layers.recurrent import Recurrent
from ..operators.recorder import Graph
from ..operators.tensors import Stored, Tensor
from .origins import is_attribute, is_reparametrised, module_of


class OnnxGraph(Graph):
    def __init__(self, builder: Builder, at: Position, is_from_pytorch: bool) -> None:
        super().__init__(builder, at)
        self.is_from_pytorch = is_from_pytorch
        self._first_uses: dict[tuple[str, Stored], tuple[Node, Group]] = {}  # in each module

    def name_of(self, stored: Stored) -> str:
        """Only a module's attribute has a name worth reading."""
        return module_of(stored.name) or (super().name_of(stored) if is_attribute(stored.name) else "")

    def count(self, node: Node, weights: Sequence[Tensor]) -> None:
        """Exporters merge equal tensors, such as zero biases, so only a kernel or matrix shows that layers share."""
        if any(each.node for each in weights):
            node.params = node.trainable = sum(each.size for each in weights if each.counts and not each.node)
            node.buffers = 0
            return
        kernel = weights[0].stored if weights else ()
        is_product = isinstance(node.layer, Convolution | FullyConnected | Recurrent | Embedding)
        if kernel and (is_product or is_reparametrised(kernel[0].name)):
            largest = max(kernel, key=lambda each: each.size)
            if largest.owner and not largest.left:
                node.share(largest.owner)
                return
            if self.is_from_pytorch and not any(each.counts for each in weights):  # a fixed filter, such as a blur
                node.params, node.trainable, node.buffers = 0, 0, node.params
            elif largest.size == weights[0].size:  # the others are gains or adapters that the graph applies to it
                node.params += sum(each.size for each in kernel if each.kind == "parameter" and each is not largest)
                node.trainable = node.params
            largest.owner = largest.owner or node
            largest.left = max(largest.left - weights[0].size, 0)
        elif kernel and node.group:  # or a module that is called again
            first = self._first_uses.setdefault((node.group.name.partition("#")[0], kernel[0]), (node, node.group))
            if first[1] is not node.group:
                node.share(first[0])
                return
        for tensor in weights:
            for stored in tensor.stored[:1]:
                self.dtypes[stored.dtype] += min(stored.size, tensor.size)
