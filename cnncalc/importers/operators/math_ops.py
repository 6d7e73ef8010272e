"""Operators without weights that work value by value, or that reduce axes."""

from collections.abc import Sequence
from math import prod
from typing import Any

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import LAYER_TYPES, Layer
from ...core.open_sizes import largest
from ...core.options import Real
from ...core.shapes import with_axis
from ...layers.activations import Glu, Softmax
from ...layers.attention import PositionEmbedding
from ...layers.imported.arithmetic import Math, Reduce
from ...layers.imported.functions import AnyFunction, ConstantOperand, Function, OtherFunction
from ...layers.joins import Add, Multiply, Subtract
from ...layers.norm import Scale
from ...layers.pooling import GlobalAvgPool, GlobalMaxPool
from ...layers.reductions import Max, Mean, Reduction, Sum, reduced_shape
from .builder import GraphBuilder
from .stated_ops import operation
from .tensors import (
    AxisOrder,
    Tensor,
    broadcast_shape,
    common_dtype,
    constant_tensor,
    derived_tensor,
    padded_shape,
    values_in_node_order,
)
from .views import align, broadcast_size

Operand = Tensor | Real

_JOINS: dict[AnyFunction, type[Layer]] = {Function.ADD: Add, Function.SUBTRACT: Subtract, Function.MULTIPLY: Multiply}
_ACTIVATIONS = (Function.ABS, Function.EXP, Function.TANH)
_REDUCTIONS: dict[AnyFunction, type[Reduction]] = {Function.MEAN: Mean, Function.MAX: Max, Function.SUM: Sum}
_GLOBAL_POOLS: dict[AnyFunction, type[Layer]] = {Function.MEAN: GlobalAvgPool, Function.MAX: GlobalMaxPool}
_PREDICATES = (
    *(Function.EQUAL, Function.NOT_EQUAL, Function.LESS, Function.LESS_EQUAL, Function.GREATER, Function.GREATER_EQUAL),
    *(Function.LOGICAL_NOT, Function.LOGICAL_AND, Function.LOGICAL_OR, Function.LOGICAL_XOR),
    *(Function.ISNAN, Function.ISINF, Function.ISFINITE, Function.ANY, Function.ALL),
)
# Of the functions whose result does not have the dtype of their operands.
_RESULT_DTYPES: dict[AnyFunction, str] = {
    **dict.fromkeys(_PREDICATES, "bool"),
    **dict.fromkeys((Function.ARGMAX, Function.ARGMIN), "int64"),
}


def unary(builder: GraphBuilder, layer: Layer, tensor: Tensor) -> Tensor:
    """Applies a layer that keeps the shape and has no weights, such as an activation or dropout."""
    if tensor.node is None:
        return derived_tensor(tensor.shape, [tensor])
    return builder.add_layer(layer, [tensor])


def softmax(builder: GraphBuilder, layer_type: type[Softmax], tensor: Tensor, axis: int) -> Tensor:
    """Applies `Softmax` or `LogSoftmax` along an axis."""
    axis = builder.axis(tensor, axis)
    if axis == tensor.batch_axis or not tensor.rank:
        return unary(builder, layer_type(not_understood=(("axis", "the batch axis"),)), tensor)
    return unary(builder, layer_type(axis=tensor.node_axis(axis)), tensor)


def elementwise(builder: GraphBuilder, function: AnyFunction, operands: Sequence[Operand], **arguments: Any) -> Tensor:
    """Applies a function to tensors and numbers, broadcast as in NumPy. `arguments` are those that `Function` lists.

    A number or a constant tensor becomes an option of the layer. It gets a node only where it shapes the result, or
    where it does not fit, so that the layer says why.
    """
    tensors = [operand if isinstance(operand, Tensor) else constant_tensor((), [operand]) for operand in operands]
    if function in _JOINS and not arguments and _are_lined_up(tensors):
        return builder.add_layer(builder.layer(_JOINS[function]), tensors)
    if all(tensor.is_static for tensor in tensors) or any(tensor.is_empty for tensor in tensors):
        return derived_tensor(broadcast_shape(*[tensor.shape for tensor in tensors]), tensors)
    if not arguments and (weighted := _apply_weights(builder, function, tensors)):
        return weighted

    variables = [tensor for tensor in tensors if not tensor.is_constant]
    is_option = [tensor.is_constant and _fits_within(tensor, variables) for tensor in tensors]
    inputs = align(builder, [tensor for position, tensor in enumerate(tensors) if not is_option[position]])
    constants = [
        _constant_operand(position, tensor, inputs[0]) for position, tensor in enumerate(tensors) if is_option[position]
    ]
    layer = _elementwise_layer(function, len(inputs), constants, arguments)
    return builder.add_layer(layer, inputs, dtype=_RESULT_DTYPES.get(function) or common_dtype(tensors))


def _are_lined_up(tensors: Sequence[Tensor]) -> bool:
    """Whether there are two nodes' outputs that a join takes as they are, as at the end of a residual block."""
    if len(tensors) != 2:
        return False
    left, right = tensors
    if left.node is None or right.node is None:
        return False
    has_same_batch = left.node.batch_multiplier is right.node.batch_multiplier
    return has_same_batch and left.order == right.order and left.rank == right.rank


def merge(builder: GraphBuilder, function: AnyFunction, tensors: Sequence[Tensor], **arguments: Any) -> Tensor:
    """Applies a function to tensors as a spec's join does: sample by sample, with a vector spread over positions."""
    return builder.add_layer(_elementwise_layer(function, len(tensors), [], arguments), tensors)


def _elementwise_layer(
    function: AnyFunction, input_count: int, constants: list[ConstantOperand], arguments: dict[str, Any]
) -> Layer:
    if not constants and not arguments:
        if input_count > 1 and function in _JOINS:
            return _JOINS[function]()
        if function in _ACTIVATIONS:
            return LAYER_TYPES[function]()
    return Math(
        function=function, input_count=input_count, constants=tuple(constants), arguments=tuple(arguments.items())
    )


def _fits_within(static: Tensor, tensors: Sequence[Tensor]) -> bool:
    """Whether a static tensor broadcasts to the shape that some tensors have together."""
    rank = max([tensor.rank for tensor in tensors])
    if static.rank > rank:
        return False
    for axis, size in enumerate(padded_shape(static.shape, rank)):
        if size != 1 and size != largest([broadcast_size(tensor, axis, rank) for tensor in tensors]):
            return False
    return True


def _constant_operand(position: int, constant: Tensor, input: Tensor) -> ConstantOperand:
    if constant.value_count == 1:
        return ConstantOperand(position, constant.values)
    shape = padded_shape(constant.shape, input.rank)
    values = values_in_node_order(constant.values, shape, input.order)
    return ConstantOperand(position, values, input.order.node_shape(shape))


def _apply_weights(builder: GraphBuilder, function: AnyFunction, operands: list[Tensor]) -> Tensor | None:
    """Adds a scale for each channel or a position embedding, if that is what the function does with a parameter."""
    if len(operands) != 2 or function not in (Function.ADD, Function.MULTIPLY):
        return None
    tensor, weights = sorted(operands, key=lambda operand: operand.is_static)
    if not _is_whole_parameter(weights) or not _fits_within(weights, [tensor]):
        return None
    shape = padded_shape(weights.shape, tensor.rank)
    node_shape = tensor.order.node_shape(shape)
    if not tensor.node or not node_shape or tensor.order.batch_multiplier(shape) > 1:
        return None
    if function is Function.MULTIPLY and node_shape[0] == prod(node_shape) == tensor.node.size(0):
        return builder.add_layer(Scale(), [tensor], weights=[weights])
    is_bias = largest(node_shape) == prod(node_shape)  # it runs along one axis
    if function is Function.ADD and not is_bias and node_shape == tensor.node.shape:
        return builder.add_layer(PositionEmbedding(), [tensor], weights=[weights])
    return None


def _is_whole_parameter(tensor: Tensor) -> bool:
    if len(tensor.weights) != 1:
        return False
    return tensor.weights[0].kind == "parameter" and tensor.weights[0].size == tensor.value_count


def gated_linear_unit(builder: GraphBuilder, tensor: Tensor, axis: int) -> Tensor:
    """Multiplies the first half of an axis by the sigmoid of the second."""
    axis = builder.axis(tensor, axis)
    if tensor.node and axis != tensor.batch_axis:
        return builder.add_layer(Glu(axis=tensor.node_axis(axis)), [tensor])
    if tensor.size(axis) % 2:
        raise SourceError(Code.NOT_DIVISIBLE, f"glu cannot halve axis {axis} of {builder.describe(tensor)}")
    shape = with_axis(tensor.shape, axis, tensor.size(axis) // 2)
    return operation(builder, OtherFunction("glu"), [tensor], shape, dim=axis)


def reduce(
    builder: GraphBuilder, function: AnyFunction, tensor: Tensor, axes: Sequence[int], keepdims: bool, **arguments: Any
) -> Tensor:
    """Reduces some axes to one value each, or all axes if none is named."""
    axes = sorted({builder.axis(tensor, axis) for axis in axes}) if axes and tensor.rank else range(tensor.rank)
    dtype = _RESULT_DTYPES.get(function)
    batch_axis = tensor.batch_axis
    if batch_axis is None or batch_axis in axes or _changes_channel_axis(tensor, axes, keepdims):
        shape = reduced_shape(tensor.shape, tuple(axes), keepdims)
        return operation(builder, function, [tensor], shape, axes=axes, dtype=dtype, **arguments)
    node_axes = tuple(sorted(map(tensor.node_axis, axes)))
    if function in _GLOBAL_POOLS and _is_global_pooling(tensor, node_axes, keepdims):
        return builder.add_layer(_GLOBAL_POOLS[function](keepdims=keepdims), [tensor])
    if not keepdims:
        batch_axis -= len([axis for axis in axes if axis < batch_axis])
    layer: Layer
    if function in _REDUCTIONS:
        layer = _REDUCTIONS[function](axis=node_axes, keepdims=keepdims)
    else:
        layer = Reduce(function=function, axis=node_axes, keepdims=keepdims, arguments=tuple(arguments.items()))
    return builder.add_layer(layer, [tensor], AxisOrder(batch_axis, tensor.order.channels_last), dtype=dtype)


def _changes_channel_axis(tensor: Tensor, axes: Sequence[int], keepdims: bool) -> bool:
    """Whether a reduction removes the last axis of a channels-last tensor, so that another becomes the channels."""
    return tensor.order.channels_last and not keepdims and tensor.rank - 1 in axes


def _is_global_pooling(tensor: Tensor, node_axes: tuple[int, ...], keepdims: bool) -> bool:
    if tensor.batch_axis != 0 or node_axes != tuple(range(1, tensor.rank - 1)):
        return False
    # Reducing the last of three axes, and keeping it, is more often a norm that is written out.
    return not (keepdims and tensor.rank == 3 and not tensor.order.channels_last)
