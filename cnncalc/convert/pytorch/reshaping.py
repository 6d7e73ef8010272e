"""Layers that rearrange, cut, pad or resample, in PyTorch."""

from math import floor
from typing import Any

from ...core.layer import axis_index, per_axis
from ...core.node import Node
from ..templates import Slot
from .code import Operation, call, method
from .lowering import FLATTEN, IDENTITY, axes, dimension, lowers, rank_of, refusal, sizes_of, width
from .windows import padding


@lowers("flatten")
def _flatten(node: Node, layer: Any) -> list[Operation]:
    return [FLATTEN]


@lowers("tokens")
def _tokens(node: Node, layer: Any) -> list[Operation]:
    return [Operation(call("nn.Flatten", "2"), method("flatten", "2"))]


@lowers("reshape refold")
def _reshape(node: Node, layer: Any) -> list[Operation]:
    return [Operation(expression=method("reshape", "-1", *sizes_of(node)))]


@lowers("permute")
def _permute(node: Node, layer: Any) -> list[Operation]:
    order = [str(axis_index(axis, node.shape) + 1) for axis in layer.order]
    return [Operation(expression=method("permute", "0", *order))]


@lowers("select")
def _select(node: Node, layer: Any) -> list[Operation]:
    return [Operation(expression=(0, "[:, :, ", Slot("position", layer.position), "]"))]


@lowers("slice")
def _slice(node: Node, layer: Any) -> list[Operation]:
    position = width if dimension(node) == 1 else Slot
    start = [position("start", layer.start)] if layer.start else []
    stop = [] if layer.stop in (None, node.inputs[0].shape[dimension(node) - 1]) else [position("stop", layer.stop)]
    return [Operation(expression=(0, f"[{':, ' * dimension(node)}", *start, ":", *stop, "]"))]


@lowers("pad")
def _pad(node: Node, layer: Any) -> list[Operation]:
    margins = [(each.before, each.after) for each in layer.margins(node.inputs[0].shape)]
    grown = [(max(before, 0), max(after, 0)) for before, after in margins]
    trimmed = [(min(before, 0), min(after, 0)) for before, after in margins]
    # PyTorch trims first, and may find nothing left to pad.
    return padding(grown) + padding(trimmed) or [IDENTITY]


@lowers("crop")
def _crop(node: Node, layer: Any) -> list[Operation]:
    pieces: list[str | int | Slot] = [0, "[..."]
    for window, size in zip(node.outcome.axis_maps[0], node.shape[1:]):  # type: ignore[index]
        start = window.input_positions(0)[0]
        pieces += [", ", Slot("start", start), ":", Slot("stop", start + size)]
    return [Operation(expression=(*pieces, "]"))]


@lowers("channel_shuffle")
def _channel_shuffle(node: Node, layer: Any) -> list[Operation]:
    groups = Slot("groups", layer.groups)
    return [Operation(expression=(0, ".unflatten(1, (", groups, ", -1)).transpose(1, 2).flatten(1, 2)"))]


@lowers("pixel_shuffle pixel_unshuffle")
def _pixel_shuffle(node: Node, layer: Any) -> list[Operation]:
    factor = Slot("factor", layer.factor)
    if rank_of(node) == 2:
        return [Operation(call(f"nn.{layer.type.title().replace('_', '')}", factor))]
    return [
        Operation(expression=call("depth_to_space" if layer.type == "pixel_shuffle" else "space_to_depth", 0, factor))
    ]


@lowers("upsample")
def _upsample(node: Node, layer: Any) -> list[Operation]:
    old, new = node.inputs[0].shape[1:], node.shape[1:]
    if layer.mode not in ("nearest", "linear", "bilinear", "trilinear", "bicubic", "nearest_exact", "area"):
        raise refusal(node, f"interpolates by {layer.mode}", "nn.Upsample has no such mode")
    is_kept = layer.mode in ("nearest", "nearest_exact", "area") or (layer.mode == "bicubic" and len(old) == 2)
    mode = Slot(
        "mode",
        layer.mode.replace("_", "-") if is_kept else ("linear", "bilinear", "trilinear")[len(old) - 1],
        "nearest",
    )
    scales = per_axis("scale", layer.scale or 0, len(old))
    # A scale such as 0.29 may round down further as a float than it does exactly.
    if tuple(floor(size * float(scale)) for size, scale in zip(old, scales)) == new:
        return [Operation(call("nn.Upsample", scale_factor=axes("scale_factor", scales), mode=mode))]
    return [Operation(call("nn.Upsample", size=axes("size", new), mode=mode))]
