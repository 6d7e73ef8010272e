"""Padding, as an operation of its own."""

from collections.abc import Sequence

from ....core.node import Node
from ....core.options import Padding, Real
from ...structure.patterns import Argument
from ..snippets import TorchOperation, X, call
from .common import MOST_SPATIAL_AXES, per_axis_argument

Margins = Sequence[tuple[int, int]]  # before and after each spatial axis

_MODULES = {"reflect": "ReflectionPad", "replicate": "ReplicationPad", "circular": "CircularPad"}


def padding_operations(margins: Margins, mode: str = "constant", value: Real = 0) -> list[TorchOperation]:
    """Pads as the layer `pad` does. A negative margin trims, and without margins there is no operation."""
    ends = Argument("margins", tuple(end for margin in reversed(margins) for end in margin))
    if not any(map(any, margins)):
        return []
    rank = len(margins)
    if mode == "symmetric":
        return [TorchOperation(expression=call("symmetric_pad", X, ends))]
    if mode != "constant":
        module = call(f"nn.{_MODULES[mode]}{rank}d", ends)
        expression = call("F.pad", X, ends, f'mode="{mode}"')
    elif value:
        fill_value = Argument("value", value)
        module = call(f"nn.ConstantPad{rank}d", ends, fill_value)
        expression = call("F.pad", X, ends, value=fill_value)
    else:
        module = call(f"nn.ZeroPad{rank}d", ends)
        expression = call("F.pad", X, ends)
    return [TorchOperation(module if rank <= MOST_SPATIAL_AXES else None, expression)]


def depends_on_size(node: Node, padding: Padding) -> bool:
    """Whether a layer's padding differs between input sizes, as `same` does with a stride."""
    return padding == "same" and any(window.stride > 1 and window.extent > 1 for window in node.outcome.windows)


def window_padding(node: Node, padding: Padding, mode: str = "constant", value: Real = 0) -> list[TorchOperation]:
    """Pads the input of a layer that has windows. `padding` is that layer's option."""
    windows = node.outcome.windows
    margins = [(window.before, window.after) for window in windows]
    if not depends_on_size(node, padding):
        return padding_operations(margins, mode, value)
    module = call(
        "SamePad",
        per_axis_argument("span", [window.extent for window in windows]),
        per_axis_argument("stride", [window.stride for window in windows]),
        mode=Argument("padding_mode", mode, default="constant"),
        value=Argument("value", value, default=0),
    )
    return [TorchOperation(module, suffix="_pad")]
