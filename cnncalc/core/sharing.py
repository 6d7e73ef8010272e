"""Makes layers share the weights of earlier ones, after checking that they need the same tensors."""

from collections.abc import Sequence

from .builder import Builder
from .codes import Code
from .errors import SourceError
from .node import Node
from .shapes import Shape, format_shape


def share_weights(builder: Builder, nodes: Sequence[Node], owners: Sequence[Node], name: str, is_block: bool) -> None:
    """Pairs the nodes that have weights with such owners, in order, and gives each its owner's tensors.

    `name` is what errors call the owners. A block must pair with all of them, while a single layer may leave out the
    norm of the layer that it shares with.
    """
    nodes = [node for node in nodes if node.outcome.weight_shapes]
    owners = [owner for owner in owners if owner.outcome.weight_shapes]
    for node, owner in zip(nodes, owners):
        if _needed_tensors(node) != _needed_tensors(owner):
            message = f"{node.name} needs {_describe_weights(node)}, but {owner.name} has {_describe_weights(owner)}"
            raise SourceError(Code.SHARES_MISMATCH, message, "give both the same options and input channels")
    leaves_out_norm = not is_block and 0 < len(nodes) < len(owners)
    if len(nodes) != len(owners) and not leaves_out_norm:
        message = f"this step has {len(nodes)} layers with weights, but {name} has {len(owners)}"
        raise SourceError(Code.SHARES_MISMATCH, message, "a norm that is not shared is a step of its own")
    for node, owner in zip(nodes, owners):
        for tensor, shared in zip(node.weights, owner.weights):
            builder.replace_weight(tensor, shared)


def _needed_tensors(node: Node) -> list[tuple[Shape, bool]]:
    """Lists the shape of each tensor that a node needs, and whether it is a buffer."""
    tensors = []
    for weight_shape in node.outcome.weight_shapes:
        for shape in weight_shape.tensor_shapes().values():
            tensors.append((shape, weight_shape.buffer))
    return tensors


def _describe_weights(node: Node) -> str:
    parts = []
    for weight_shape in node.outcome.weight_shapes:
        for name, shape in weight_shape.tensor_shapes().items():
            parts.append(f"{name} {format_shape(shape)}")
    return ", ".join(parts)
