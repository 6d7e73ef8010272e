"""Operators without weights of their own: value by value, along axes, and products of two tensors."""

from collections.abc import Sequence

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...layers import LAYER_TYPES
from ...layers.activations import Activation
from ...layers.attention import PositionEmbedding
from ...layers.general import DotProductAttention, Math, Reduce
from ...layers.norm import Scale
from . import weighted_ops
from .recorder import Graph
from .shape_ops import aligned, as_node, operation, reshape, settled, transpose
from .tensors import Tensor, broadcast, split_batch_axis, static

_JOINS = ("add", "subtract", "multiply")
_GATED = {"sigmoid": "silu", "hardsigmoid": "hardswish"}
_GLOBAL_POOLS = {"mean": "global_avgpool", "max": "global_maxpool"}


def unary(graph: Graph, layer: Layer, tensor: Tensor) -> Tensor:
    """A layer that keeps the shape and has no weights."""
    return graph.add(layer, [tensor], tensor.batch_axis) if tensor.node else tensor


def softmax(graph: Graph, type: str, tensor: Tensor, axis: int) -> Tensor:
    axis = tensor.axis(axis)
    inner = 0 if axis == tensor.batch_axis else tensor.inner(axis)
    return unary(graph, LAYER_TYPES[type](axis=inner or "channels"), tensor)


def elementwise(graph: Graph, function: str, tensors: Sequence[Tensor]) -> Tensor:
    """`function` is a type of the language where there is one. Operands that are plain numbers are not passed."""
    first = tensors[0]
    shape = first.shape if len(tensors) == 1 else broadcast(*[each.shape for each in tensors])
    nodes = [each for each in tensors if each.node]
    if not nodes or 0 in shape:
        return static(shape, tensors)
    for fixed in [each for each in tensors if not each.node and each.size > 1]:
        for each in nodes:
            graph.consult(each, [at for at in range(each.rank) if fixed.shape[at - each.rank :][:1] != (1,)])
    # A mask gets a node only where it shapes the result, or does not fit.
    fits = all(size in (1, whole) for each in tensors for size, whole in zip(each.shape[::-1], shape[::-1]))
    operands = [each for each in tensors if each.counts]
    if not fits or broadcast(*[each.shape for each in operands]) != shape:
        operands = list(tensors)
    if len(operands) == 1:
        kind = LAYER_TYPES.get(function)
        return unary(graph, kind() if kind and issubclass(kind, Activation) else Math(function=function), operands[0])
    if len(operands) == 2 and len(nodes) == 1 and fits and nodes[0].shape == shape:
        weights = operands[operands[0] is nodes[0]]
        if layer := _weighted(function, nodes[0], weights):
            return graph.add(layer, nodes, nodes[0].batch_axis, [weights])
    operands = aligned(graph, operands)
    join = LAYER_TYPES[function]() if function in _JOINS else Math(function=function, operands=len(operands))
    return graph.add(join, operands, operands[0].batch_axis)


def _weighted(function: str, tensor: Tensor, weights: Tensor) -> Layer | None:
    """The language's layer for adding or multiplying by these weights, if it has one."""
    whole = [each.size for each in weights.stored if each.kind == "parameter"] == [weights.size]
    shape, fold = split_batch_axis((1,) * (tensor.rank - weights.rank) + weights.shape, tensor.batch_axis)
    if not whole or len(weights.stored) > 1 or fold > 1 or not shape or not tensor.node:
        return None
    if function == "multiply" and shape[0] == weights.size == tensor.node.outcome.shape[0]:
        return Scale()
    return PositionEmbedding() if function == "add" and len(shape) > 1 and shape == tensor.node.outcome.shape else None


def fuse_gate(graph: Graph, gate: Tensor, tensor: Tensor) -> bool:
    """Makes one activation of `tensor` times its own sigmoid, if that is what `gate` is. Nothing else may read it."""
    node = gate.node
    if (
        not node
        or node.layer.type not in _GATED
        or node.inputs[0] is not tensor.node
        or gate.batch_axis != tensor.batch_axis
    ):
        return False
    gate.node = graph.swap(node, LAYER_TYPES[_GATED[node.layer.type]](), node.weights)
    return True


def reduce(graph: Graph, function: str, tensor: Tensor, axes: Sequence[int], keepdims: bool) -> Tensor:
    """No `axes` means all."""
    axes = sorted({tensor.axis(axis) for axis in axes}) or range(tensor.rank)
    shape = [1 if axis in axes else size for axis, size in enumerate(tensor.shape) if keepdims or axis not in axes]
    if tensor.node is None or tensor.batch_axis is None or tensor.batch_axis in axes:
        return operation(graph, function, [tensor], shape)
    is_spatial = tensor.batch_axis == 0 and list(axes) == list(range(2, tensor.rank))
    # Keeping the last of three axes is more often a norm that is written out.
    if function in _GLOBAL_POOLS and is_spatial and (tensor.rank > 3 or not keepdims):
        return graph.add(LAYER_TYPES[_GLOBAL_POOLS[function]](keepdims=keepdims), [tensor], 0)
    batch_axis = tensor.batch_axis if keepdims else tensor.batch_axis - sum(axis < tensor.batch_axis for axis in axes)
    layer = Reduce(function=function, axes=tuple(map(tensor.inner, axes)), keepdims=keepdims)
    return graph.add(layer, [tensor], batch_axis)


def matmul(graph: Graph, left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """As NumPy's. A product with a stored matrix is a linear layer."""
    if not left.rank or not right.rank:
        raise SourceError(Code.RANK, f"{graph.name_for('matmul')} cannot multiply {left} and {right}")
    if right.rank == 1:
        product = matmul(graph, left, reshape(graph, right, (-1, 1)))
        product = reshape(graph, product, product.shape[:-1])
    elif not left.size or not right.size:
        product = static((*broadcast(left.shape[:-2], right.shape[:-2]), *left.shape[-2:-1], right.shape[-1]))
    elif right.node is None and right.stored and right.rank == 2:
        if bias is None or (bias.node is None and bias.size == right.shape[1] and bias.shape[-1:] == right.shape[1:]):
            return weighted_ops.linear(graph, left, transpose(graph, right), bias)
        product = matmul(graph, left, right)
    elif left.node is None and left.stored and left.rank == 2 and right.node:
        product = weighted_ops.linear(graph, right, left, None, axis=-2)
    elif left.rank == 1:
        product = matmul(graph, reshape(graph, left, (1, -1)), right)
        product = reshape(graph, product, product.shape[:-2] + product.shape[-1:])
    else:
        product = _on_matrices(graph, LAYER_TYPES["matmul"](), [left, right])
    return elementwise(graph, "add", [product, bias]) if bias else product


def attend(graph: Graph, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    operands = [query, key, value]
    if min(each.rank for each in operands) < 2:
        raise SourceError(Code.RANK, f"attention needs positions and features, but its query is {query}")
    return _on_matrices(graph, DotProductAttention(), [*operands, mask] if mask and mask.counts else operands)


def _on_matrices(graph: Graph, layer: Layer, tensors: list[Tensor]) -> Tensor:
    rank = max(each.rank for each in tensors)
    if not any(each.node for each in tensors):
        tensors[0] = as_node(graph, tensors[0])
    tensors = aligned(graph, tensors, rank - 2, rank - 1)
    return settled(graph, graph.add(layer, tensors, tensors[0].batch_axis))
