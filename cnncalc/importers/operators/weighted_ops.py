"""Operators with weights or windows. Their options come from the shapes of the weights."""

from collections.abc import Sequence
from contextlib import suppress
from math import prod
from typing import Any

from ...core.codes import Code
from ...core.errors import ShapeError, SourceError
from ...core.layer import Layer
from ...core.shapes import format_shape
from ...core.weights import WeightTensor
from ...layers.activations import Prelu
from ...layers.convolution import Conv, Convolution, ConvTranspose
from ...layers.dense import Dense, FullyConnected, Linear
from ...layers.general import Embedding, Refold
from ...layers.norm import LayerNorm, Norm
from .recorder import Graph
from .shape_ops import as_node, guess_batch_axis, operation, permute, reshape, settled, tidy, viewed
from .tensors import Tensor, split_batch_axis, static

Weights = Sequence[Tensor | None]


def apply(graph: Graph, layer: Layer, tensor: Tensor, weights: Weights = (), states: Weights = ()) -> Tensor:
    """Weights that the model works out from its input, and `states`, become further inputs of the layer."""
    others = [each for each in weights if each and each.node] + [each for each in states if each and each.counts]
    flat = [graph.add(Refold(shape=(each.size,)), [as_node(graph, each)], None) for each in others]
    return graph.add(layer, [tensor, *flat], tensor.batch_axis, weights)


def on_maps(graph: Graph, layer: Layer, tensor: Tensor, rank: int | None = None, weights: Weights = ()) -> Tensor:
    """A layer that takes a batch, channels and `rank` spatial axes. PyTorch lets the batch axis be left out."""
    if rank is not None and tensor.rank == rank + 1:
        if weights and tensor.batch_axis == 0 and tensor.shape[0] == graph.batch == 1:
            message = f"{graph.name_for(layer.type, True)} gets too few axes, and takes the batch axis for its channel"
            graph.note(message, f"if the input lacks its channel, use --input {'x'.join(map(str, tensor.shape))}")
        shape = (1, *tensor.shape)
        batch = viewed(graph, tensor, 0, shape) if tensor.node else static(shape, [tensor])
        output = on_maps(graph, layer, batch, rank, weights)
        return reshape(graph, output, output.shape[1:])
    if tensor.rank < 2 or (rank is not None and tensor.rank != rank + 2):
        needed = "channels" if rank is None else f"channels and {rank} spatial {'axes' if rank > 1 else 'axis'}"
        message = f"{graph.name_for(layer.type, True)} needs a batch axis, {needed}, but gets {tensor}"
        raise SourceError(Code.RANK, message, "--input is one sample's shape, without the batch axis")
    if tensor.node is None and (not weights or not tensor.size):
        with suppress(ShapeError):  # which the layer reports below
            return static(tensor.shape[:1] + layer.infer(tensor.shape[1:]).shape, [tensor])
    return apply(graph, layer, viewed(graph, tensor, 0), weights)


def convolve(
    graph: Graph, tensor: Tensor, kernel: Tensor, bias: Tensor | None, groups: int, transposed: bool, **options: Any
) -> Tensor:
    """`kernel` is laid out as in PyTorch and ONNX."""
    if kernel.rank < 3:
        raise SourceError(Code.RANK, f"{graph.name_for('conv', True)}'s kernel of {kernel} has no spatial axes")
    outer, inner = kernel.shape[0], kernel.shape[1] * groups
    filters, channels = (inner, outer) if transposed else (outer, inner)
    options |= {"filters": filters, "kernel": tidy(kernel.shape[2:]), "groups": groups, "in_channels": channels}
    layer = (ConvTranspose if transposed else Conv)(bias=bias is not None, **options)
    return on_maps(graph, layer, tensor, kernel.rank - 2, [kernel, bias])


def linear(graph: Graph, tensor: Tensor, matrix: Tensor, bias: Tensor | None, axis: int = -1) -> Tensor:
    """`matrix` is outputs by inputs."""
    axis = tensor.axis(axis)
    tensor = as_node(graph, tensor, axis)
    options: dict[str, Any] = {"units": matrix.shape[0], "in_features": matrix.shape[1], "bias": bias is not None}
    is_vector = tensor.rank - (tensor.batch_axis is not None) == 1
    if tensor.node and matrix.shape[1] == prod(tensor.node.outcome.shape) and matrix.shape[1] not in tensor.shape:
        name, source = graph.name_for("linear", True), tensor.node
        message = f"{name} expects {matrix.shape[1]} features; {source.name} gives {format_shape(source.outcome.shape)}"
        raise SourceError(Code.INPUT_MISMATCH, message, f"flatten it first: {name} reads one axis only")
    layer = Dense(**options) if is_vector else Linear(**options, axis=tensor.inner(axis) or "channels")
    return settled(graph, apply(graph, layer, tensor, [matrix, bias]))


def add_bias(graph: Graph, product: Tensor, bias: Tensor) -> bool:
    """Gives a layer the bias that the graph adds in a step of its own, if that is what this is."""
    node = product.node
    if not node or not isinstance(node.layer, Convolution | FullyConnected) or node.layer.bias or len(node.inputs) > 1:
        return False
    axis = node.layer.axis if isinstance(node.layer, Linear) and isinstance(node.layer.axis, int) else 0
    shape = split_batch_axis((1,) * (product.rank - bias.rank) + bias.shape, product.batch_axis)[0]
    if not bias.stored or bias.rank > product.rank or not shape[axis] == bias.size == node.outcome.shape[axis]:
        return False
    weights = node.weights
    if not graph.reuses_kernel(node):
        weights += (WeightTensor("bias", bias.shape, dtype=bias.stored[0].dtype),)
    product.node = graph.swap(node, node.layer.replace(bias=True), weights)
    return True


def _affine(scale: Tensor | None, shift: Tensor | None) -> dict[str, Any]:
    return {"affine": True, "scale": bool(scale), "bias": bool(shift)} if scale or shift else {"affine": False}


def channel_norm(graph: Graph, kind: type[Norm], tensor: Tensor, weights: Weights, **options: Any) -> Tensor:
    """`weights` are the scale and the shift, then any statistics."""
    if "statistics" in kind.options:
        options["statistics"] = any(weights[2:])
    channels = next((each.size for each in weights if each), None)
    layer = kind(in_channels=channels, **_affine(*weights[:2]), **options)
    return on_maps(graph, layer, tensor, weights=weights if any(weights) else ())


def layer_norm(
    graph: Graph,
    tensor: Tensor,
    sizes: Sequence[int],
    scale: Tensor | None,
    shift: Tensor | None,
    kind: type[LayerNorm],
) -> Tensor:
    """Over the last axes, which should have these sizes."""
    if tensor.node is None:
        return static(tensor.shape, [each for each in (tensor, scale, shift) if each])
    tensor = as_node(graph, tensor, *range(tensor.rank - len(sizes), tensor.rank))
    if len(sizes) == 1:
        axis = tensor.inner(tensor.rank - 1) or "channels"
        layer = kind(axis=axis, in_channels=sizes[0], **_affine(scale, shift))
    else:
        layer = kind(normalized_shape=tuple(sizes), **_affine(scale, shift))
    return apply(graph, layer, tensor, [scale, shift])


def prelu(graph: Graph, tensor: Tensor, slopes: Tensor) -> Tensor:
    return apply(graph, Prelu(slopes=slopes.size), as_node(graph, tensor), [slopes])


def look_up(graph: Graph, table: Tensor, indices: Tensor) -> Tensor:
    shape = indices.shape + table.shape[1:]
    if indices.node is None:
        return static(shape, [table])
    batch_axis = guess_batch_axis(graph, shape) if indices.batch_axis is None else indices.batch_axis
    inner, fold = split_batch_axis(shape, batch_axis)
    layer = Embedding(shape=inner, batch_multiplier=fold, table=(table.shape[0], prod(table.shape[1:])))
    output = apply(graph, layer, indices, [table])
    return Tensor(shape, output.node, batch_axis)


def on_sequence(
    graph: Graph, layer: Layer, tensor: Tensor, batch_first: bool, weights: Weights, states: Weights = ()
) -> Tensor:
    """A layer that takes channels by length, on a tensor that has its features last, as its result does."""
    if tensor.rank != 3:
        message = f"{graph.name_for(layer.type, True)} needs a batch of sequences of features, but gets {tensor}"
        raise SourceError(Code.RANK, message, "--input is one sample's shape, without the batch axis")
    if not batch_first and tensor.batch_axis == 0 and tensor.shape[0] == graph.batch == 1 < tensor.shape[1]:
        message = f"{graph.name_for(layer.type, True)} runs along the batch axis, so it sees sequences of length 1"
        graph.note(message, "set batch_first=True, or transpose its input")
    there, back = ((0, 2, 1), (0, 2, 1)) if batch_first else ((1, 2, 0), (2, 0, 1))
    channels_first = permute(graph, viewed(graph, tensor, there[0]), there)
    return permute(graph, apply(graph, layer, channels_first, weights, states), back)


def last_state(graph: Graph, sequence: Tensor, shape: Sequence[int]) -> Tensor:
    """Of the recurrent layer that `on_sequence` has just added."""
    node = sequence.node
    while node and node.layer.role != "weighted":
        node = node.inputs[0]
    return operation(graph, "last_state", [Tensor((), node)], shape)
