"""Layers that rearrange, cut, pad or resample."""

from math import floor

from ....core.layer import Layer, per_axis
from ....core.node import Node
from ....core.options import Ratio
from ....layers.attention import Select
from ....layers.imported.rearranging import StridedSlice
from ....layers.resampling import PixelShuffle, PixelUnshuffle, Upsample
from ....layers.reshaping import ChannelShuffle, Crop, Pad, Permute, Slice
from ...obstacles import Obstacle
from ...structure.patterns import CHANNELS, Argument
from ..snippets import Snippet, TorchOperation, X, call, method
from .common import (
    CHANNEL_DIM,
    FLATTEN,
    IDENTITY,
    dim_of,
    padding_operations,
    per_axis_argument,
    size_arguments,
    spatial_rank,
)
from .registry import lowers, unsupported

_LINEAR_MODES = ("linear", "bilinear", "trilinear")  # for one, two and three spatial axes


@lowers("flatten")
def _flatten(node: Node, layer: Layer) -> list[TorchOperation]:
    return [FLATTEN]


@lowers("tokens")
def _tokens(node: Node, layer: Layer) -> list[TorchOperation]:
    return [TorchOperation(call("nn.Flatten", "2"), method("flatten", "2"))]


@lowers("reshape", "refold")
def _reshape(node: Node, layer: Layer) -> list[TorchOperation]:
    return [TorchOperation(expression=method("reshape", "-1", *size_arguments(node)))]


@lowers("permute")
def _permute(node: Node, layer: Permute) -> list[TorchOperation]:
    dims = [str(dim_of(axis, node)) for axis in layer.order]
    return [TorchOperation(expression=method("permute", "0", *dims))]


def _index(dim: int, key: Snippet) -> TorchOperation:
    """Indexes one axis of the input."""
    whole_axes = ":, " * dim
    return TorchOperation(expression=[X, f"[{whole_axes}", *key, "]"])


@lowers("select")
def _select(node: Node, layer: Select) -> list[TorchOperation]:
    return [_index(2, [Argument("position", layer.position)])]


@lowers("slice")
def _slice(node: Node, layer: Slice) -> list[TorchOperation]:
    dim = dim_of(layer.axis, node)
    kind = CHANNELS if dim == CHANNEL_DIM else ""
    key: Snippet = [":"]
    if layer.start:
        key.insert(0, Argument("start", layer.start, kind=kind))
    if layer.stop not in (None, node.inputs[0].shape[dim - 1]):
        key.append(Argument("stop", layer.stop, kind=kind))
    return [_index(dim, key)]


@lowers("strided_slice")
def _strided_slice(node: Node, layer: StridedSlice) -> list[TorchOperation]:
    start = Argument("start", layer.start)
    stop = Argument("stop", layer.stop)
    return [_index(dim_of(layer.axis, node), [start, ":", stop, ":", Argument("step", layer.step)])]


@lowers("pad")
def _pad(node: Node, layer: Pad) -> list[TorchOperation]:
    margins = layer.margins(node.inputs[0].shape)
    added = [(max(margin.before, 0), max(margin.after, 0)) for margin in margins]
    trimmed = [(min(margin.before, 0), min(margin.after, 0)) for margin in margins]
    # In one call PyTorch would trim first, and might find nothing left to pad.
    operations = padding_operations(added) + padding_operations(trimmed)
    return operations or [IDENTITY]


@lowers("crop")
def _crop(node: Node, layer: Crop) -> list[TorchOperation]:
    assert node.outcome.axis_maps is not None
    expression: Snippet = [X, "[..."]
    for axis_map, size in zip(node.outcome.axis_maps[0], node.shape[1:]):
        start = axis_map.input_positions(0)[0]
        expression += [", ", Argument("start", start), ":", Argument("stop", start + size)]
    return [TorchOperation(expression=[*expression, "]"])]


@lowers("channel_shuffle")
def _channel_shuffle(node: Node, layer: ChannelShuffle) -> list[TorchOperation]:
    groups = Argument("groups", layer.groups)
    return [TorchOperation(expression=[X, ".unflatten(1, (", groups, ", -1)).transpose(1, 2).flatten(1, 2)"])]


@lowers("pixel_shuffle", "pixel_unshuffle")
def _pixel_shuffle(node: Node, layer: PixelShuffle | PixelUnshuffle) -> list[TorchOperation]:
    factor = Argument("factor", layer.factor)
    grows = isinstance(layer, PixelShuffle)
    if spatial_rank(node) == 2:
        return [TorchOperation(call("nn.PixelShuffle" if grows else "nn.PixelUnshuffle", factor))]
    return [TorchOperation(expression=call("depth_to_space" if grows else "space_to_depth", X, factor))]


@lowers("upsample")
def _upsample(node: Node, layer: Upsample) -> list[TorchOperation]:
    input_sizes = node.inputs[0].shape[1:]
    output_sizes = node.shape[1:]
    mode = Argument("mode", _interpolation_mode(node, layer), default="nearest")
    if layer.scale is not None:
        scales: tuple[Ratio, ...] = per_axis("scale", layer.scale, len(input_sizes))
        # A scale such as 0.29 may round down further as a float than it does exactly.
        if tuple(floor(size * float(scale)) for size, scale in zip(input_sizes, scales)) == output_sizes:
            scale_factor = per_axis_argument("scale_factor", scales)
            return [TorchOperation(call("nn.Upsample", scale_factor=scale_factor, mode=mode))]
    return [TorchOperation(call("nn.Upsample", size=per_axis_argument("size", output_sizes), mode=mode))]


def _interpolation_mode(node: Node, layer: Upsample) -> str:
    rank = spatial_rank(node)
    if layer.mode in ("nearest", "nearest_exact", "area") or (layer.mode == "bicubic" and rank == 2):
        return layer.mode.replace("_", "-")
    if layer.mode in (*_LINEAR_MODES, "bicubic"):
        return _LINEAR_MODES[rank - 1]
    raise unsupported(node, Obstacle(f"interpolates by {layer.mode}", "nn.Upsample has no such mode"))
