"""Layers that rearrange, cut or pad."""

from ....core.layer import Layer, per_axis
from ....core.node import Node
from ....core.shapes import to_channels_last
from ....layers.attention import Select, Tokens
from ....layers.imported.rearranging import ChannelsLastFlatten, ChannelsLastReshape, StridedSlice
from ....layers.imported.stated import BatchReshape
from ....layers.reshaping import ChannelShuffle, Crop, Flatten, Pad, Permute, Reshape, Slice
from ...derived import formulas_of
from ...obstacles import Obstacle
from ...structure.patterns import CHANNELS, Argument
from ..snippets import Snippet, TorchOperation, X, call, method
from .common import CHANNEL_DIM, FLATTEN, IDENTITY, derived_spatial_sizes, dim_of, size_snippet, size_snippets
from .padding import padding_operations
from .registry import lowers, unsupported, unsupported_option


def _channels_last_input(node: Node) -> Snippet:
    """Writes a node's input with its channels moved to the end. A negative axis would make an invalid ONNX file."""
    rank = node.inputs[0].rank
    return method("movedim", "1", str(rank)) if rank > 1 else [X]


@lowers(Flatten)
def _flatten(node: Node, layer: Layer) -> list[TorchOperation]:
    return [FLATTEN]


@lowers(ChannelsLastFlatten)
def _channels_last_flatten(node: Node, layer: Layer) -> list[TorchOperation]:
    return [TorchOperation(expression=call("torch.flatten", _channels_last_input(node), "1"))]


@lowers(Tokens)
def _tokens(node: Node, layer: Layer) -> list[TorchOperation]:
    return [TorchOperation(call("nn.Flatten", "2"), method("flatten", "2"))]


@lowers(Reshape, ChannelsLastReshape, BatchReshape)
def _reshape(node: Node, layer: Reshape | BatchReshape) -> list[TorchOperation]:
    """The batch size is stated and never -1, so that a larger input is an error and not a larger batch."""
    if isinstance(layer, BatchReshape) and (layer.input_values_before_batch > 1 or layer.values_before_batch > 1):
        hint = "the code keeps the batch axis first, which would put the values in another order"
        raise unsupported(node, Obstacle("reshapes a tensor whose batch axis lies among its others", hint))
    batch_size = _batch_size(node)
    sizes = size_snippets(formulas_of(node).get("shape", layer.shape))
    channels_last = layer.channels_last if isinstance(layer, BatchReshape) else isinstance(layer, ChannelsLastReshape)
    if not channels_last:
        return [TorchOperation(expression=method("reshape", batch_size, *sizes))]
    expression = [*_channels_last_input(node), *call(".reshape", batch_size, *to_channels_last(sizes))]
    if node.rank > 1:
        expression += call(".movedim", str(node.rank), "1")
    return [TorchOperation(expression=expression)]


def _batch_size(node: Node) -> Snippet:
    """Writes the size of the batch axis after a node, which may move values into or out of it."""
    size: Snippet = [X, ".size(0)"]
    entries_before = node.inputs[0].batch_multiplier
    if entries_before == node.batch_multiplier:
        return size
    if entries_before > 1:
        size += [" // ", Argument("entries_before", entries_before)]
    if node.batch_multiplier > 1:
        size += [" * ", Argument("entries", node.batch_multiplier)]
    return size


@lowers(Permute)
def _permute(node: Node, layer: Permute) -> list[TorchOperation]:
    dims = [str(dim_of(axis, node)) for axis in layer.order]
    return [TorchOperation(expression=method("permute", "0", *dims))]


def _index(dim: int, key: Snippet) -> TorchOperation:
    """Indexes one axis of the input."""
    whole_axes = ":, " * dim
    return TorchOperation(expression=[X, f"[{whole_axes}", *key, "]"])


@lowers(Select)
def _select(node: Node, layer: Select) -> list[TorchOperation]:
    return [_index(2, [Argument("position", layer.position)])]


@lowers(Slice, StridedSlice)
def _slice(node: Node, layer: Slice | StridedSlice) -> list[TorchOperation]:
    dim = dim_of(layer.axis, node)
    kind = CHANNELS if dim == CHANNEL_DIM else ""
    reaches_last_channel = dim == CHANNEL_DIM and layer.stop == node.inputs[0].shape[0]
    formulas = formulas_of(node)
    key: Snippet = []
    if "start" in formulas:
        key += size_snippet("start", *formulas["start"])
    elif layer.start:
        key.append(Argument("start", layer.start, kind=kind))
    key.append(":")
    if "stop" in formulas:
        key += size_snippet("stop", *formulas["stop"])
    elif layer.stop is not None and not reaches_last_channel:
        key.append(Argument("stop", layer.stop, kind=kind))
    if isinstance(layer, StridedSlice):
        key += [":", Argument("step", layer.step)]
    return [_index(dim, key)]


@lowers(Pad, value_options="mode value")
def _pad(node: Node, layer: Pad) -> list[TorchOperation]:
    margins = layer.margins(node.inputs[0].shape)
    added = [(max(margin.before, 0), max(margin.after, 0)) for margin in margins]
    trimmed = [(min(margin.before, 0), min(margin.after, 0)) for margin in margins]
    if layer.mode != "constant" and any(map(any, added)) and any(map(any, trimmed)):
        raise unsupported_option(node, "mode", "the frameworks disagree on whether such a layer trims or pads first")
    # In one call PyTorch would trim first, and might find nothing left to pad.
    operations = padding_operations(added, layer.mode, layer.value) + padding_operations(trimmed)
    return operations or [IDENTITY]


@lowers(Crop)
def _crop(node: Node, layer: Crop) -> list[TorchOperation]:
    sizes = derived_spatial_sizes(node) or [Argument("size", node.shape[1:])]
    offsets = None if layer.offset is None else per_axis("offset", layer.offset, node.rank - 1)
    return [TorchOperation(expression=call("crop_to", X, sizes, offsets=Argument("offsets", offsets, default=None)))]


@lowers(ChannelShuffle)
def _channel_shuffle(node: Node, layer: ChannelShuffle) -> list[TorchOperation]:
    groups = Argument("groups", layer.groups)
    return [TorchOperation(expression=[X, ".unflatten(1, (", groups, ", -1)).transpose(1, 2).flatten(1, 2)"])]
