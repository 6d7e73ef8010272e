"""Layers that join several tensors."""

from ....core.node import Node
from ....layers.joins import Concat, CroppingJoin, Matmul
from ...structure.patterns import Argument
from ..snippets import InputTensor, Snippet, TorchOperation, X, call, input_tensors, joined
from .common import CHANNEL_DIM, IDENTITY, dim_of
from .registry import lowers

_OPERATORS = {"add": " + ", "subtract": " - ", "multiply": " * "}


def operands_of(node: Node, layer: CroppingJoin, uncropped_dim: int = CHANNEL_DIM) -> list[Snippet]:
    """Writes each input of a join. A vector gets axes to be spread along, and a larger tensor may be cropped."""
    operands: list[Snippet] = []
    for position, input in enumerate(node.inputs):
        tensor = InputTensor(position)
        if input.rank == 1 and node.rank > 1:
            new_axes = ", None" * (node.rank - 1)
            operands.append([tensor, f"[:, :{new_axes}]"])
        elif layer.crop and _needs_cropping(input, node.inputs[0], uncropped_dim):
            operands.append(call("centre_crop", tensor, X, keep=Argument("keep", uncropped_dim, default=CHANNEL_DIM)))
        else:
            operands.append([tensor])
    return operands


def _needs_cropping(input: Node, first_input: Node, uncropped_dim: int) -> bool:
    if input.rank != first_input.rank:
        return False
    cropped_axes = [axis for axis in range(1, input.rank) if axis + 1 != uncropped_dim]
    return any(input.shape[axis] > first_input.shape[axis] for axis in cropped_axes)


@lowers(*_OPERATORS)
def _arithmetic(node: Node, layer: CroppingJoin) -> list[TorchOperation]:
    if len(node.inputs) == 1:
        return [IDENTITY]
    return [TorchOperation(expression=joined(_OPERATORS[layer.type], operands_of(node, layer)))]


@lowers("concat")
def _concat(node: Node, layer: Concat) -> list[TorchOperation]:
    dim = dim_of(layer.axis, node)
    tensors: Snippet = ["[", *joined(", ", operands_of(node, layer, uncropped_dim=dim)), "]"]
    return [TorchOperation(expression=call("torch.cat", tensors, f"dim={dim}"))]


@lowers("matmul")
def _matmul(node: Node, layer: Matmul) -> list[TorchOperation]:
    return [TorchOperation(expression=joined(" @ ", input_tensors(2)))]
