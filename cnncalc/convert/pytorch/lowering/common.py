"""Arguments and operations that several families of layers use."""

from collections.abc import Collection, Iterable, Sequence

from ....core.layer import Layer, axis_index
from ....core.node import Node
from ....core.options import REQUIRED, Axis, one_or_per_axis
from ....core.window import Window
from ....layers.imported.functions import AppliesFunction
from ...derived import SizeFormula, formulas_of
from ...obstacles import Obstacle
from ...structure.patterns import CHANNELS, Argument
from ..snippets import InputTensor, Snippet, TorchOperation, X, call, joined
from .registry import unsupported

MOST_SPATIAL_AXES = 3  # of PyTorch's layers
CHANNEL_DIM = 1
LAST_DIM = -1

FLATTEN = TorchOperation(call("nn.Flatten"), call("torch.flatten", X, "1"))
IDENTITY = TorchOperation(call("nn.Identity"))


def channels_argument(name: str, channels: int) -> Argument:
    return Argument(name, channels, kind=CHANNELS)


def per_axis_argument(name: str, values: Iterable[object], default: object = REQUIRED) -> Argument:
    """Makes an argument that is one number where the axes agree."""
    return Argument(name, one_or_per_axis(values), default)


def bias_argument(bias: bool) -> Argument:
    return Argument("bias", bias, default=True)


def size_snippet(name: str, size: int | SizeFormula) -> Snippet:
    """Writes a size that is a number, or that is worked out from the size of an input."""
    if isinstance(size, int):
        return [Argument(name, size)]
    return [InputTensor(size.input), size.text(f".size({size.axis + 1})")]


def size_snippets(sizes: Sequence[int | SizeFormula]) -> list[Snippet]:
    return [size_snippet(f"size{dim}", size) for dim, size in enumerate(sizes, 1)]


def derived_spatial_sizes(node: Node) -> Snippet | None:
    """Writes the option `size` as a tuple, if it has formulas."""
    sizes = formulas_of(node).get("size")
    if sizes is None:
        return None
    if isinstance(sizes[0], SizeFormula):
        position = sizes[0].input
        if list(sizes) == [SizeFormula(position, axis) for axis in range(1, node.inputs[position].rank)]:
            return [InputTensor(position), ".shape[2:]"]
    return ["[", *joined(", ", size_snippets(sizes)), "]"]


def option_arguments(layer: Layer, *names: str) -> dict[str, Argument]:
    """Makes keyword arguments of options that have the same name and default in PyTorch."""
    return {name: Argument(name, getattr(layer, name), layer.all_options[name].default) for name in names}


def keyword_arguments(node: Node, layer: AppliesFunction, known: Collection[str]) -> dict[str, Argument]:
    """Makes keyword arguments of those of a function. Raises a `SourceError` if it has one that is not `known`."""
    arguments = {}
    for name, value in layer.arguments:
        if name not in known:
            hint = f"cnncalc does not know how to give {name} to PyTorch's {layer.function}"
            raise unsupported(node, Obstacle(f"has {name}: {value}", hint))
        arguments[name] = Argument(name, value)
    return arguments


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
