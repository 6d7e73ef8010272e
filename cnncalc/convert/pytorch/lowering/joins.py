"""Concatenation and matrix products, and the operands of any join."""

from ....core.node import Node
from ....layers.joins import Concat, CroppingJoin, Matmul
from ...structure.patterns import Argument
from ..snippets import InputTensor, Snippet, TorchOperation, X, call, input_tensors, joined
from .common import CHANNEL_DIM, dim_of
from .registry import lowers


def operands_of(node: Node, layer: CroppingJoin, uncropped_dim: int = CHANNEL_DIM) -> list[Snippet]:
    """Writes each input of a join. A vector gets axes to be spread along, and the others may be cropped."""
    operands: list[Snippet] = []
    for position, input in enumerate(node.inputs):
        tensor = InputTensor(position)
        if input.rank == 1 and node.rank > 1:
            new_axes = ", None" * (node.rank - 1)
            operands.append([tensor, f"[:, :{new_axes}]"])
        elif layer.crop and position > 0 and input.rank == node.inputs[0].rank > 1:
            operands.append(call("centre_crop", tensor, X, keep=Argument("keep", uncropped_dim, default=CHANNEL_DIM)))
        else:
            operands.append([tensor])
    return operands


@lowers(Concat)
def _concat(node: Node, layer: Concat) -> list[TorchOperation]:
    dim = dim_of(layer.axis, node)
    tensors: Snippet = ["[", *joined(", ", operands_of(node, layer, uncropped_dim=dim)), "]"]
    return [TorchOperation(expression=call("torch.cat", tensors, f"dim={dim}"))]


@lowers(Matmul)
def _matmul(node: Node, layer: Matmul) -> list[TorchOperation]:
    return [TorchOperation(expression=joined(" @ ", input_tensors(2)))]
