"""Convolution, pooling and padding in PyTorch, which pads only both ends alike."""

from collections.abc import Sequence
from typing import Any

from ...core.layer import per_axis
from ...core.node import Node
from ...core.options import REQUIRED
from ..templates import CHANNELS, Slot
from .code import Expression, Operation, call
from .lowering import FLATTEN, axes, learnt, lowers, rank_of, width

Margins = Sequence[tuple[int, int]]


def padding(margins: Margins, lowest: bool = False) -> list[Operation]:
    """With zeros, or with minus infinity."""
    if not any(map(any, margins)):
        return []
    ends, rank = Slot("margins", tuple(end for pair in reversed(margins) for end in pair)), len(margins)
    if lowest:
        return [
            Operation(call(f"nn.ConstantPad{rank}d", ends, "-torch.inf"), call("F.pad", 0, ends, "value=-torch.inf"))
        ]
    return [Operation(call(f"nn.ZeroPad{rank}d", ends) if rank <= 3 else None, call("F.pad", 0, ends))]


def _window(node: Node, stride: Any = 1) -> dict[str, Slot]:
    windows = node.outcome.windows
    return {
        "kernel_size": axes("kernel_size", [each.kernel for each in windows]),
        "stride": axes("stride", [each.stride for each in windows], stride),
        "padding": axes("padding", [each.before for each in windows], 0),
        "dilation": axes("dilation", [each.dilation for each in windows], 1),
    }


def _padded_window(node: Node, can_pad: bool = True) -> tuple[list[Operation], dict[str, Slot]]:
    margins, options = [(each.before, each.after) for each in node.outcome.windows], _window(node)
    if can_pad and all(before == after >= 0 for before, after in margins):
        return [], options
    del options["padding"]
    return padding(margins), options


def _convolution(
    name: str, channels: int, filters: int, options: dict[str, Slot], groups: int, bias: bool
) -> Expression:
    kernel = options.pop("kernel_size")
    sizes = width("in_channels", channels), width("out_channels", filters), kernel
    grouping = Slot("groups", groups, 1, CHANNELS)
    return call(name, *sizes, **options, groups=grouping, bias=Slot("bias", bias, True))


@lowers("conv local")
def _conv(node: Node, layer: Any) -> list[Operation]:
    is_local = layer.type == "local"
    before, options = _padded_window(node, can_pad=not is_local)
    name = "LocallyConnected" if is_local else f"nn.Conv{rank_of(node)}d"
    if is_local:
        grid = Slot("grid", node.outcome.weight_shapes[0].units[1:])
        options = {"grid": grid, "region": axes("region", per_axis("", layer.region, rank_of(node)), 1), **options}
    if layer.table is None:
        module = _convolution(name, node.inputs[0].shape[0], layer.filters, options, layer.groups, layer.bias)
        return [*before, Operation(module, tensors=learnt(layer.bias))]
    module = call("ConnectionTable", name, Slot("table", layer.table), **options, bias=Slot("bias", layer.bias, True))
    # Tables may share weights when only the order of their rows differs.
    rows = sorted(range(layer.filters), key=lambda row: len(layer.table[row]))
    tensors = tuple(tensor for row in rows for tensor in learnt(layer.bias, f"filters[{row}]."))
    return [*before, Operation(module, tensors=tensors)]


@lowers("separable_conv")
def _separable_conv(node: Node, layer: Any) -> list[Operation]:
    before, options = _padded_window(node)
    name, channels = f"nn.Conv{rank_of(node)}d", node.inputs[0].shape[0]
    between, point = channels * layer.depth_multiplier, {"kernel_size": Slot("kernel_size", 1)}
    depthwise = _convolution(name, channels, between, options, channels, False)
    pointwise = _convolution(name, between, layer.filters, point, layer.groups, layer.bias)
    return [
        *before,
        Operation(depthwise, tensors=learnt(False), suffix="_depthwise"),
        Operation(pointwise, tensors=learnt(layer.bias), suffix="_pointwise"),
    ]


@lowers("conv_transpose")
def _conv_transpose(node: Node, layer: Any) -> list[Operation]:
    """What PyTorch's padding and output padding cannot trim is cut off afterwards."""
    shape, trims, extras, rest = node.inputs[0].shape, [], [], []
    for window, old, new in zip(node.outcome.windows, shape[1:], node.shape[1:]):
        after = window.after + window.transposed_output(old) - new
        trim = max(window.before, 0)
        if not 0 <= trim - after < max(window.stride, window.dilation):
            trim = max(min(window.before, after), 0)
        trims.append(trim)
        extras.append(min(max(trim - after, 0), max(window.stride, window.dilation) - 1))
        rest.append((trim - window.before, trim - extras[-1] - after))
    options = _window(node) | {
        "padding": axes("padding", trims, 0),
        "output_padding": axes("output_padding", extras, 0),
    }
    name = f"nn.ConvTranspose{rank_of(node)}d"
    module = _convolution(name, shape[0], layer.filters, options, layer.groups, layer.bias)
    return [Operation(module, tensors=learnt(layer.bias)), *padding(rest)]


@lowers("maxpool avgpool")
def _pool(node: Node, layer: Any) -> list[Operation]:
    windows, sizes, is_max = node.outcome.windows, node.inputs[0].shape[1:], layer.takes_maximum
    options = _window(node, stride=REQUIRED)
    kernel = options.pop("kernel_size")
    is_dilated_mean = not is_max and not options["dilation"].is_default
    # AvgPool3d refuses an input smaller than its kernel, however it is padded.
    is_small = not is_max and len(sizes) == 3 and any(size < each.kernel for size, each in zip(sizes, windows))
    before = []
    if not (is_dilated_mean or is_small) and all(
        0 <= each.before == each.after <= each.kernel // 2 for each in windows
    ):
        options["ceil_mode"] = Slot("ceil_mode", layer.ceil, False)
    else:
        del options["padding"]
        margins = [
            (each.before, max((new - 1) * each.stride + each.extent - old - each.before, 0))
            for each, old, new in zip(windows, sizes, node.shape[1:])
        ]
        # A window that holds only padding would give minus infinity, and the layers after it NaN.
        touch_input = all(max(margin) < each.kernel and each.dilation == 1 for margin, each in zip(margins, windows))
        before = padding(margins, lowest=is_max and touch_input)
    if is_dilated_mean:
        return [*before, Operation(call("DilatedAvgPool", kernel, **options))]
    if not is_max:
        del options["dilation"]
    if options["stride"].value == kernel.value:
        del options["stride"]
    return [*before, Operation(call(f"nn.{'Max' if is_max else 'Avg'}Pool{len(sizes)}d", kernel, **options))]


@lowers("subsample")
def _subsample(node: Node, layer: Any) -> list[Operation]:
    *before, pooling = _pool(node, layer)
    scale = call("Scale", width("channels", node.shape[0]), "bias=True")
    return [*before, pooling._replace(suffix="_pool"), Operation(scale, tensors=learnt(True))]


@lowers("global_maxpool global_avgpool")
def _global_pool(node: Node, layer: Any) -> list[Operation]:
    pooling = Operation(call(f"nn.Adaptive{'Max' if layer.takes_maximum else 'Avg'}Pool{rank_of(node)}d", "1"))
    return [pooling] if layer.keepdims else [pooling, FLATTEN]


@lowers("adaptive_maxpool adaptive_avgpool")
def _adaptive_pool(node: Node, layer: Any) -> list[Operation]:
    name = f"nn.Adaptive{'Max' if layer.takes_maximum else 'Avg'}Pool{rank_of(node)}d"
    return [Operation(call(name, axes("output_size", node.shape[1:])))]
