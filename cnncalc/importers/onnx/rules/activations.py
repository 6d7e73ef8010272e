"""The rules of activations."""

from collections.abc import Callable
from math import inf

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.layer import Layer
from ....core.shapes import format_shape
from ....layers import activations
from ....layers.imported.functions import Function
from ...operators import math_ops, shape_ops, views, weighted_ops
from ...operators.tensors import Tensor, constant_tensor, padded_shape
from ..calls import OnnxCall, OnnxRule
from .stated import not_understood, same_shape

_OPSET_WITH_BROADCASTING = 7
_OPSET_WITH_ONE_AXIS_SOFTMAX = 13
# As float32 holds them.
_SELU_ALPHA = 1.67326319217681884765625
_SELU_GAMMA = 1.05070102214813232421875

_LAYERS: dict[str, Callable[[OnnxCall], Layer]] = {
    "Relu": lambda call: activations.Relu(),
    "Sigmoid": lambda call: activations.Sigmoid(),
    "Tanh": lambda call: activations.Tanh(),
    "Mish": lambda call: activations.Mish(),
    "HardSwish": lambda call: activations.Hardswish(),
    "Softplus": lambda call: activations.Softplus(),
    "Softsign": lambda call: activations.Softsign(),
    "LeakyRelu": lambda call: activations.LeakyRelu(slope=call.real("alpha", 0.01)),
    "ThresholdedRelu": lambda call: activations.Relu(threshold=call.real("alpha", 1)),
    "Elu": lambda call: activations.Elu(alpha=call.real("alpha", 1)),
    "Celu": lambda call: activations.Celu(alpha=call.real("alpha", 1)),
    "Selu": lambda call: activations.Selu(not_understood=not_understood(call, alpha=_SELU_ALPHA, gamma=_SELU_GAMMA)),
    "Swish": lambda call: activations.Silu(not_understood=not_understood(call, alpha=1)),
    "HardSigmoid": lambda call: activations.Hardsigmoid(alpha=call.real("alpha", 0.2), beta=call.real("beta", 0.5)),
    "Gelu": lambda call: activations.Gelu(approximate=call.choice("approximate", ("none", "tanh"))),
    "QuickGelu": lambda call: activations.Gelu(not_understood=(("alpha", str(float(call.real("alpha", 1.702)))),)),
}


def _activation(call: OnnxCall) -> Tensor:
    return math_ops.unary(call.builder, _LAYERS[call.op_type](call), call.tensor(0))


def _prelu(call: OnnxCall) -> Tensor:
    builder = call.builder
    tensor = call.tensor(0)
    slopes = call.weight(1)
    if slopes.value_count == 1 or (call.opset < _OPSET_WITH_BROADCASTING and tensor.rank > 1):
        return weighted_ops.prelu(builder, tensor, slopes)
    axes = _axes_with_own_slopes(call)
    tensor = views.as_node(builder, tensor, axes)
    # The layer has only a number of slopes, which it takes to be those of the channels.
    is_by_channel = list(map(tensor.node_axis, axes)) == [0]
    unusual = () if is_by_channel else (("slope", format_shape(slopes.shape)),)
    return views.restore_batch_axis(builder, weighted_ops.prelu(builder, tensor, slopes, not_understood=unusual))


def _axes_with_own_slopes(call: OnnxCall) -> list[int]:
    """Lists the axes along which PRelu's slopes differ, once they are broadcast to its input."""
    tensor = call.tensor(0)
    slopes = call.tensor(1)
    if slopes.rank == 1 and tensor.rank > 2 and tensor.size(1) == slopes.size(0) != tensor.size(-1):
        return [1]  # as converters from older opsets leave them
    shape = padded_shape(slopes.shape, tensor.rank)
    axes = [axis for axis, size in enumerate(shape) if size > 1]
    if slopes.rank > tensor.rank or any(shape[axis] != tensor.size(axis) for axis in axes):
        name = call.builder.name_for("prelu", has_weights=True)
        message = f"{name} has slopes of {format_shape(slopes.shape)}, which do not fit {call.builder.describe(tensor)}"
        raise SourceError(Code.INPUT_MISMATCH, message)
    return axes


def _gated(call: OnnxCall, activation: str) -> Tensor:
    """Multiplies the second input by an activation of the first."""
    gate = _activation(call.as_operator(activation, call.inputs))
    return math_ops.elementwise(call.builder, Function.MULTIPLY, [gate, call.tensor(1)])


def _softmax(call: OnnxCall, layer_type: type[activations.Softmax]) -> Tensor:
    builder = call.builder
    tensor = call.tensor(0)
    if call.opset >= _OPSET_WITH_ONE_AXIS_SOFTMAX:
        return math_ops.softmax(builder, layer_type, tensor, call.integer("axis", -1))
    # The older operator works on all the axes from this one on together.
    axis = builder.axis(tensor, call.integer("axis", min(1, tensor.rank - 1)))
    if all(tensor.size(later_axis) == 1 for later_axis in range(axis + 1, tensor.rank)):
        return math_ops.softmax(builder, layer_type, tensor, axis)
    merged = math_ops.softmax(builder, layer_type, shape_ops.flatten(builder, tensor, axis), axis)
    return shape_ops.reshape(builder, merged, tensor.shape)


def _clip(call: OnnxCall) -> Tensor:
    """Adds an activation if the bounds are known numbers, and otherwise a clamp."""
    tensor = call.tensor(0)
    lower = _bound(call, 1, "min", -inf)
    upper = _bound(call, 2, "max", inf)
    bounds = (*(lower.values or ()), *(upper.values or ()))
    if bounds == (0, 6):
        return math_ops.unary(call.builder, activations.Relu6(), tensor)
    if len(bounds) == 2 and lower.value_count == upper.value_count == 1:
        layer = activations.Hardtanh(min_val=bounds[0], max_val=bounds[1])
        if layer.min_val >= layer.max_val:  # ONNX gives the maximum everywhere, and PyTorch's module raises an error
            layer = layer.replace(not_understood=(("min", "not below max"),))
        return math_ops.unary(call.builder, layer, tensor)
    return math_ops.elementwise(call.builder, Function.CLAMP, [tensor, lower, upper])


def _bound(call: OnnxCall, position: int, name: str, default: float) -> Tensor:
    """Gives a bound of Clip, which is an input or, before opset 11, an attribute."""
    if call.has_input(position):
        return call.value(position).with_known_values
    return constant_tensor((), [call.real(name, default)])


RULES: dict[str, OnnxRule] = {
    **dict.fromkeys(_LAYERS, _activation),
    "PRelu": _prelu,
    "GeGLU": lambda call: _gated(call, "Gelu"),
    "SwiGLU": lambda call: _gated(call, "Swish"),
    "Softmax": lambda call: _softmax(call, activations.Softmax),
    "LogSoftmax": lambda call: _softmax(call, activations.LogSoftmax),
    "Hardmax": same_shape,
    "Clip": _clip,
}
