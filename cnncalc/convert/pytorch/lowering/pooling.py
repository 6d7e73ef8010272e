"""Pooling."""

from ....core.node import Node
from ....core.options import REQUIRED
from ....layers.pooling import AdaptivePooling, GlobalPooling, Pooling, Subsample, WindowPooling
from ...structure.patterns import Argument
from ..snippets import TorchOperation, call
from .common import (
    FLATTEN,
    MOST_SPATIAL_AXES,
    channels_argument,
    kernel_argument,
    padding_operations,
    per_axis_argument,
    spatial_rank,
    weight_and_bias,
    window_arguments,
)
from .registry import lowers


def _class_name(node: Node, layer: Pooling, prefix: str = "") -> str:
    kind = "Max" if layer.takes_maximum else "Avg"
    return f"nn.{prefix}{kind}Pool{spatial_rank(node)}d"


@lowers("maxpool", "avgpool")
def _pool(node: Node, layer: WindowPooling) -> list[TorchOperation]:
    windows = node.outcome.windows
    kernel = kernel_argument(windows)
    options = window_arguments(windows, default_stride=REQUIRED)
    padding = []
    if _module_can_pad(node, layer):
        options["ceil_mode"] = Argument("ceil_mode", layer.ceil, default=False)
    else:
        del options["padding"]
        padding = _explicit_padding(node, layer)
    if _is_dilated_average(node, layer):
        return [*padding, TorchOperation(call("DilatedAvgPool", kernel, **options))]
    if not layer.takes_maximum:
        del options["dilation"]
    if options["stride"].value == kernel.value:
        del options["stride"]
    return [*padding, TorchOperation(call(_class_name(node, layer), kernel, **options))]


def _is_dilated_average(node: Node, layer: WindowPooling) -> bool:
    return not layer.takes_maximum and any(window.dilation > 1 for window in node.outcome.windows)


def _module_can_pad(node: Node, layer: WindowPooling) -> bool:
    """Whether PyTorch's own options `padding` and `ceil_mode` can give the layer's windows."""
    windows = node.outcome.windows
    if _is_dilated_average(node, layer):
        return False
    # AvgPool3d refuses an input smaller than its kernel, however it is padded.
    is_input_small = any(size < window.kernel for size, window in zip(node.inputs[0].shape[1:], windows))
    if is_input_small and not layer.takes_maximum and len(windows) == MOST_SPATIAL_AXES:
        return False
    return all(0 <= window.before == window.after <= window.kernel // 2 for window in windows)


def _explicit_padding(node: Node, layer: WindowPooling) -> list[TorchOperation]:
    """Pads the input as far as the last window reaches."""
    windows = node.outcome.windows
    margins = []
    for window, input_size, output_size in zip(windows, node.inputs[0].shape[1:], node.shape[1:]):
        reach = (output_size - 1) * window.stride + window.extent
        margins.append((window.before, max(reach - input_size - window.before, 0)))
    # A window that holds only padding would give minus infinity, and the layers after it NaN.
    always_reads_input = all(
        max(margin) < window.kernel and window.dilation == 1 for margin, window in zip(margins, windows)
    )
    return padding_operations(margins, with_minus_infinity=layer.takes_maximum and always_reads_input)


@lowers("subsample")
def _subsample(node: Node, layer: Subsample) -> list[TorchOperation]:
    *padding, pooling = _pool(node, layer)
    scale = call("Scale", channels_argument("channels", node.shape[0]), "bias=True")
    return [*padding, pooling._replace(suffix="_pool"), TorchOperation(scale, weight_names=weight_and_bias(True))]


@lowers("global_maxpool", "global_avgpool")
def _global_pool(node: Node, layer: GlobalPooling) -> list[TorchOperation]:
    pooling = TorchOperation(call(_class_name(node, layer, "Adaptive"), "1"))
    return [pooling] if layer.keepdims else [pooling, FLATTEN]


@lowers("adaptive_maxpool", "adaptive_avgpool")
def _adaptive_pool(node: Node, layer: AdaptivePooling) -> list[TorchOperation]:
    output_size = per_axis_argument("output_size", node.shape[1:])
    return [TorchOperation(call(_class_name(node, layer, "Adaptive"), output_size))]
