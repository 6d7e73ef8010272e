"""Pairs the weights of a step that `shares` with those of the step that it names."""

from collections.abc import Sequence

from ..core.builder import Builder
from ..core.codes import Code
from ..core.errors import SourceError
from ..core.node import Node
from ..core.shapes import format_shape
from .scope import Result


def shared_run(target: Result, name: str, repeat: int) -> range:
    """Repeat for repeat; a step that ran once is shared by every repeat."""
    runs = target.runs
    if len(runs) > 1 and repeat >= len(runs):
        message = f"{name} has {len(runs)} repeats to share, but this step has more"
        raise SourceError(Code.SHARES_MISMATCH, message, "weights are shared repeat for repeat")
    return runs[repeat if len(runs) > 1 else 0].nodes if runs else range(0)


def share_weights(builder: Builder, nodes: Sequence[Node], owners: Sequence[Node], name: str, is_block: bool) -> None:
    mine, theirs = ([node for node in each if node.outcome.weight_shapes] for each in (nodes, owners))
    for node, owner in zip(mine, theirs):
        if _tensors(node) != _tensors(owner):
            message = f"{node.name} needs {_describe(node)}, but {owner.name} has {_describe(owner)}"
            raise SourceError(Code.SHARES_MISMATCH, message, "give both the same options and input channels")
    # A layer may leave out the norm of the layer that it shares with.
    if len(mine) > len(theirs) or (len(mine) < len(theirs) and (is_block or not mine)):
        message = f"this step has {len(mine)} layers with weights, but {name} has {len(theirs)}"
        raise SourceError(Code.SHARES_MISMATCH, message, "a norm that is not shared is a step of its own")
    for node, owner in zip(mine, theirs):
        for tensor, shared in zip(node.weights, owner.weights):
            builder.replace_weight(tensor, shared)


def _tensors(node: Node) -> list[tuple[object, ...]]:
    return [(shape, bank.buffer) for bank in node.outcome.weight_shapes for shape in bank.tensor_shapes().values()]


def _describe(node: Node) -> str:
    return ", ".join(
        f"{name} {format_shape(shape)}"
        for bank in node.outcome.weight_shapes
        for name, shape in bank.tensor_shapes().items()
    )
