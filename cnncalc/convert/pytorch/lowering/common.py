"""Arguments and operations that several families of layers use."""

from collections.abc import Iterable, Sequence

from ....core.layer import axis_index
from ....core.node import Node
from ....core.options import REQUIRED, Axis, one_or_per_axis
from ....core.window import Window
from ...structure.patterns import CHANNELS, Argument
from ..snippets import Snippet, TorchOperation, X, call

MOST_SPATIAL_AXES = 3  # of PyTorch's layers
CHANNEL_DIM = 1
LAST_DIM = -1

FLATTEN = TorchOperation(call("nn.Flatten"), call("torch.flatten", X, "1"))
IDENTITY = TorchOperation(call("nn.Identity"))

Margins = Sequence[tuple[int, int]]  # before and after each spatial axis


def channels_argument(name: str, channels: int) -> Argument:
    return Argument(name, channels, kind=CHANNELS)


def per_axis_argument(name: str, values: Iterable[object], default: object = REQUIRED) -> Argument:
    """Makes an argument that is one number where the axes agree."""
    return Argument(name, one_or_per_axis(values), default)


def bias_argument(bias: bool) -> Argument:
    return Argument("bias", bias, default=True)


def size_arguments(node: Node) -> list[Argument]:
    """Makes an argument for each size of a node's output."""
    return [Argument(f"size{dim}", size) for dim, size in enumerate(node.shape, 1)]


def window_arguments(windows: Sequence[Window], default_stride: object = 1) -> dict[str, Argument]:
    """Makes the keyword arguments of a sliding window. Its padding is that before each axis."""
    return {
        "stride": per_axis_argument("stride", [window.stride for window in windows], default_stride),
        "padding": per_axis_argument("padding", [window.before for window in windows], default=0),
        "dilation": per_axis_argument("dilation", [window.dilation for window in windows], default=1),
    }


def kernel_argument(windows: Sequence[Window]) -> Argument:
    return per_axis_argument("kernel_size", [window.kernel for window in windows])


def spatial_rank(node: Node) -> int:
    """Counts the spatial axes of a node's first input."""
    return node.inputs[0].rank - 1


def dim_of(axis: Axis, node: Node) -> int:
    """Converts an axis of a node's first input to PyTorch's number for it, which counts the batch axis."""
    return axis_index(axis, node.inputs[0].shape) + 1


def weight_and_bias(bias: bool, prefix: str = "") -> tuple[str, ...]:
    """Names the parameters of a module that has a weight and perhaps a bias."""
    if bias:
        return f"{prefix}weight", f"{prefix}bias"
    return (f"{prefix}weight",)


def on_dim(module: Snippet, weight_names: tuple[str, ...], node: Node, dim: int, module_dim: int) -> TorchOperation:
    """Applies a module along `dim`, although the module itself works along `module_dim`."""
    if dim == module_dim % (node.rank + 1):
        return TorchOperation(module, weight_names=weight_names)
    moved = call("OnAxis", module, axis=Argument("axis", dim, CHANNEL_DIM), to=Argument("to", module_dim, LAST_DIM))
    return TorchOperation(moved, weight_names=tuple(f"layer.{name}" for name in weight_names))


def padding_operations(margins: Margins, with_minus_infinity: bool = False) -> list[TorchOperation]:
    """Pads with zeros or with minus infinity. A negative margin trims, and without margins there is no operation."""
    ends = tuple(end for margin in reversed(margins) for end in margin)
    if not any(ends):
        return []
    argument = Argument("margins", ends)
    rank = len(margins)
    if with_minus_infinity:
        module = call(f"nn.ConstantPad{rank}d", argument, "-torch.inf")
        return [TorchOperation(module, call("F.pad", X, argument, "value=-torch.inf"))]
    expression = call("F.pad", X, argument)
    if rank > MOST_SPATIAL_AXES:
        return [TorchOperation(expression=expression)]
    return [TorchOperation(call(f"nn.ZeroPad{rank}d", argument), expression)]
