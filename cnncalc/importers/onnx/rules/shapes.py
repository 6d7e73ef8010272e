"""The rules of operators that keep a tensor's values: reshapes, joins, repeats and casts."""

from dataclasses import replace
from math import prod

from ...operators import join_ops, shape_ops, stated_ops
from ...operators.casts import round_for_cast
from ...operators.tensors import Tensor, constant_tensor, weight_tensor
from ..calls import OnnxCall, OnnxRule, RuleResult
from ..initializers import is_module_attribute
from ..tensor_data import data_type
from ..values import OnnxValue, TensorSequence
from .stated import stated_operation


def _identity(call: OnnxCall) -> RuleResult:
    """Passes a tensor or a sequence on."""
    if call.inputs and isinstance(call.inputs[0], TensorSequence):
        return call.inputs[0]
    value = call.value(0)
    name = call.node.outputs[0] if call.node.outputs else ""
    weights = value.tensor.weights
    if call.builder.model.is_from_pytorch and len(weights) == 1 and is_module_attribute(name):
        # That is how PyTorch's older exporter writes a parameter that equals another without being tied to it.
        copy = weight_tensor(replace(weights[0], name=name, shape=value.tensor.shape))
        return OnnxValue(copy, value.array, [value])
    return value


def _dropout(call: OnnxCall) -> RuleResult:
    """Passes its input on, as it does at inference. The second output is the mask."""
    if not call.has_output(1):
        return call.value(0)
    tensor = call.tensor(0)
    return [tensor, constant_tensor(tensor.shape, dtype="bool")]


def _cast(call: OnnxCall) -> Tensor:
    dtype = data_type(call.integer("to")).dtype
    return round_for_cast(call.builder, call.tensor(0), dtype).cast(dtype)


def _reshape(call: OnnxCall) -> Tensor:
    tensor = call.tensor(0)
    sizes = call.input_integers(1, "shape", minimum=shape_ops.THE_REST)
    if not call.flag("allowzero"):  # so a zero stands for the input's size
        if 0 in sizes[tensor.rank :]:
            raise call.invalid("its shape copies the size of an axis that its input lacks")
        sizes = [size or tensor.size(axis) for axis, size in enumerate(sizes)]
    return shape_ops.reshape(call.builder, tensor, sizes)


def _flatten(call: OnnxCall) -> Tensor:
    """Makes a matrix of the axes before `axis` and the rest."""
    tensor = call.tensor(0)
    axis = call.integer("axis", 1)
    if axis == 1 and tensor.rank > 1:
        return shape_ops.flatten(call.builder, tensor)
    if abs(axis) > tensor.rank:
        raise call.invalid(f"its axis is {axis}, but its input has {tensor.rank} axes")
    return shape_ops.reshape(call.builder, tensor, (prod(tensor.shape[:axis]), prod(tensor.shape[axis:])))


def _squeeze(call: OnnxCall) -> Tensor:
    tensor = call.tensor(0)
    axes = call.input_integers(1, "axes") or [axis for axis, size in enumerate(tensor.shape) if size == 1]
    return shape_ops.squeeze(call.builder, tensor, axes)


def _unsqueeze(call: OnnxCall) -> Tensor:
    return shape_ops.unsqueeze(call.builder, call.tensor(0), call.input_integers(1, "axes"))


def _transpose(call: OnnxCall) -> Tensor:
    tensor = call.tensor(0)
    reversed_axes = range(tensor.rank)[::-1]
    return shape_ops.permute(call.builder, tensor, call.integers("perm", reversed_axes))


def _concat(call: OnnxCall) -> Tensor:
    tensors = [call.tensor(position, min_rank=1) for position in range(len(call.values()))]
    if not all(tensor.is_static for tensor in tensors):
        tensors = [value.with_known_values for value in call.values()]
    return join_ops.concat(call.builder, tensors, call.integer("axis", 1))


def _expand(call: OnnxCall) -> Tensor:
    return stated_ops.expand(call.builder, call.tensor(0), call.input_integers(1, "shape", minimum=0))


def _tile(call: OnnxCall) -> Tensor:
    return stated_ops.tile(call.builder, call.tensor(0), call.input_integers(1, "repeats", minimum=0))


RULES: dict[str, OnnxRule] = {
    "Identity": _identity,
    "Dropout": _dropout,
    "Cast": _cast,
    "CastLike": lambda call: call.tensor(0).cast(call.tensor(1).dtype),
    "BitCast": lambda call: stated_operation(call, call.tensor(0).shape, data_type(call.integer("to")).dtype),
    "Reshape": _reshape,
    "Flatten": _flatten,
    "Squeeze": _squeeze,
    "Unsqueeze": _unsqueeze,
    "Transpose": _transpose,
    "Concat": _concat,
    "Expand": _expand,
    "Tile": _tile,
}
