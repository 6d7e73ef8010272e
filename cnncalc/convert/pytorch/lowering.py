"""What every family needs to say its layers in PyTorch. Tensors are channels first, after a batch axis."""

from collections.abc import Callable, Iterable
from typing import Any

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import axis_index
from ...core.node import Node
from ...core.options import REQUIRED
from ..restating import function_of
from ..templates import CHANNELS, Slot
from .code import Expression, Operation, call

Lowering = Callable[[Node, Any], list[Operation]]
LOWERINGS: dict[str, Lowering] = {}
FLATTEN = Operation(call("nn.Flatten"), call("torch.flatten", 0, "1"))
IDENTITY = Operation(call("nn.Identity"))


def lowers(types: str) -> Callable[[Lowering], Lowering]:
    def register(lowering: Lowering) -> Lowering:
        LOWERINGS.update(dict.fromkeys(types.split(), lowering))
        return lowering

    return register


def refusal(node: Node, what: str = "", why: str = "") -> SourceError:
    kind = function_of(node.layer)
    message = f"cannot write PyTorch for {node.name}, which {what or f'is of the type {kind}'}"
    return SourceError(Code.UNSUPPORTED, message, why or f"cnncalc keeps only the sizes and counts of {kind}")


def width(name: str, value: int) -> Slot:
    return Slot(name, value, kind=CHANNELS)


def axes(name: str, values: Iterable[Any], default: Any = REQUIRED) -> Slot:
    """One number where the axes agree."""
    each = tuple(values)
    return Slot(name, each[0] if len(set(each)) == 1 else each, default)


def sizes_of(node: Node) -> list[Slot]:
    return [Slot(f"size{axis}", size) for axis, size in enumerate(node.shape, 1)]


def rank_of(node: Node) -> int:
    return len(node.inputs[0].shape) - 1


def learnt(bias: bool, prefix: str = "") -> tuple[str, ...]:
    return (f"{prefix}weight", f"{prefix}bias")[: 1 + bias]


def dimension(node: Node) -> int:
    return axis_index(getattr(node.layer, "axis", None) or 0, node.inputs[0].shape) + 1


def on_axis(module: Expression, tensors: tuple[str, ...], node: Node, to: int) -> list[Operation]:
    """For a module that works on the axis `to`. A stated `normalized_shape` overrules the layer's axis."""
    axis = 1 if getattr(node.layer, "normalized_shape", None) else dimension(node)
    if axis == to % (len(node.shape) + 1):
        return [Operation(module, tensors=tensors)]
    moved = call("OnAxis", module, axis=Slot("axis", axis, 1), to=Slot("to", to, -1))
    return [Operation(moved, tensors=tuple(f"layer.{name}" for name in tensors))]
