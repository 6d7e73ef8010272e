"""Convolutions. PyTorch's pad both ends of an axis alike, so any other padding is an operation of its own."""

from typing import NamedTuple

from ....core.layer import per_axis
from ....core.node import Node
from ....core.window import Window
from ....layers.convolution import Conv, Convolution, ConvTranspose, Local, SeparableConv
from ...structure.patterns import CHANNELS, Argument
from ..snippets import Snippet, TorchOperation, call
from .common import (
    bias_argument,
    channels_argument,
    kernel_argument,
    option_arguments,
    per_axis_argument,
    spatial_rank,
    weight_and_bias,
    window_arguments,
)
from .padding import depends_on_size, padding_operations, window_padding
from .registry import lowers, unsupported_option


def _constructor(
    name: str, channels: int, filters: int, kernel: Argument, options: dict[str, Argument], groups: int, bias: bool
) -> Snippet:
    return call(
        name,
        channels_argument("in_channels", channels),
        channels_argument("out_channels", filters),
        kernel,
        **options,
        groups=Argument("groups", groups, default=1, kind=CHANNELS),
        bias=bias_argument(bias),
    )


def _padding_and_options(node: Node, layer: Convolution) -> tuple[list[TorchOperation], dict[str, Argument]]:
    """Returns any padding that has to come before the module, and the module's keyword arguments."""
    options = window_arguments(node.outcome.windows)
    if _module_can_pad(node, layer):
        return [], options | option_arguments(layer, "padding_mode")
    del options["padding"]
    mode = "constant" if layer.padding_mode == "zeros" else layer.padding_mode
    return window_padding(node, layer.padding, mode), options


def _module_can_pad(node: Node, layer: Convolution) -> bool:
    if isinstance(layer, Local) or layer.padding_mode == "symmetric" or depends_on_size(node, layer.padding):
        return False
    return all(window.before == window.after >= 0 for window in node.outcome.windows)


@lowers(Conv, value_options="padding_mode")
def _conv(node: Node, layer: Conv) -> list[TorchOperation]:
    padding, options = _padding_and_options(node, layer)
    return [*padding, _filters(f"nn.Conv{spatial_rank(node)}d", node, layer, options)]


@lowers(Local, value_options="padding_mode")
def _local(node: Node, layer: Local) -> list[TorchOperation]:
    padding, options = _padding_and_options(node, layer)
    grid = Argument("grid", node.outcome.weight_shapes[0].units[1:])
    region = per_axis_argument("region", per_axis("region", layer.region, spatial_rank(node)), default=1)
    return [*padding, _filters("LocallyConnected", node, layer, {"grid": grid, "region": region, **options})]


def _filters(name: str, node: Node, layer: Conv, options: dict[str, Argument]) -> TorchOperation:
    """Makes one module of the class `name`, or with a connection table one for each filter."""
    kernel = kernel_argument(node.outcome.windows)
    table = layer.table
    if table is None:
        module = _constructor(name, node.inputs[0].shape[0], layer.filters, kernel, options, layer.groups, layer.bias)
        return TorchOperation(module, weight_names=weight_and_bias(layer.bias))
    options = {"kernel_size": kernel, **options, "bias": bias_argument(layer.bias)}
    weight_names: tuple[str, ...] = ()
    # Tables may share weights when only the order of their rows differs.
    for row in sorted(range(layer.filters), key=lambda row: len(table[row])):
        weight_names += weight_and_bias(layer.bias, f"filters[{row}].")
    return TorchOperation(call("ConnectionTable", name, Argument("table", table), **options), weight_names=weight_names)


@lowers(SeparableConv, value_options="padding_mode")
def _separable_conv(node: Node, layer: SeparableConv) -> list[TorchOperation]:
    padding, options = _padding_and_options(node, layer)
    name = f"nn.Conv{spatial_rank(node)}d"
    channels = node.inputs[0].shape[0]
    inner_channels = channels * layer.depth_multiplier
    kernel = kernel_argument(node.outcome.windows)
    depthwise = _constructor(name, channels, inner_channels, kernel, options, groups=channels, bias=False)
    point = Argument("kernel_size", 1)
    pointwise = _constructor(name, inner_channels, layer.filters, point, {}, layer.groups, layer.bias)
    return [
        *padding,
        TorchOperation(depthwise, weight_names=("weight",), suffix="_depthwise"),
        TorchOperation(pointwise, weight_names=weight_and_bias(layer.bias), suffix="_pointwise"),
    ]


class _TransposedPadding(NamedTuple):
    """How one axis of a transposed convolution gets its size."""

    padding: int  # PyTorch's, which trims both ends
    output_padding: int
    margins: tuple[int, int]  # what is left to add afterwards; a negative margin trims


def _transposed_padding(window: Window, input_size: int, output_size: int) -> _TransposedPadding:
    trim_after = window.after + window.transposed_output(input_size) - output_size
    most_output_padding = max(window.stride, window.dilation) - 1
    padding = max(window.before, 0)
    if not 0 <= padding - trim_after <= most_output_padding:
        padding = max(min(window.before, trim_after), 0)
    output_padding = min(max(padding - trim_after, 0), most_output_padding)
    return _TransposedPadding(padding, output_padding, (padding - window.before, padding - output_padding - trim_after))


@lowers(ConvTranspose)
def _conv_transpose(node: Node, layer: ConvTranspose) -> list[TorchOperation]:
    windows = node.outcome.windows
    channels, *input_sizes = node.inputs[0].shape
    axes = list(map(_transposed_padding, windows, input_sizes, node.shape[1:]))
    if layer.bias and any(max(axis.margins) > 0 for axis in axes):
        raise unsupported_option(node, "padding", "PyTorch's transposed convolution cannot make an output so large")
    options = window_arguments(windows)
    options["padding"] = per_axis_argument("padding", [axis.padding for axis in axes], default=0)
    options["output_padding"] = per_axis_argument("output_padding", [axis.output_padding for axis in axes], default=0)
    name = f"nn.ConvTranspose{spatial_rank(node)}d"
    module = _constructor(name, channels, layer.filters, kernel_argument(windows), options, layer.groups, layer.bias)
    convolution = TorchOperation(module, weight_names=weight_and_bias(layer.bias))
    return [convolution, *padding_operations([axis.margins for axis in axes])]
