"""The rules of activations."""

from collections.abc import Callable
from math import inf

from ....core.layer import Layer
from ....layers import activations
from ....layers.imported.functions import Function
from ...operators import math_ops, shape_ops, weighted_ops
from ...operators.tensors import Tensor, constant_tensor
from ..calls import OnnxCall, OnnxRule
from .stated import not_understood, same_shape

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
    return weighted_ops.prelu(call.builder, call.tensor(0), call.weight(1))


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
        return math_ops.unary(call.builder, activations.Hardtanh(min_val=bounds[0], max_val=bounds[1]), tensor)
    return math_ops.elementwise(call.builder, Function.CLAMP, [tensor, lower, upper])


def _bound(call: OnnxCall, position: int, name: str, default: float) -> Tensor:
    """Gives a bound of Clip, which is an input or, before opset 11, an attribute."""
    if call.has_input(position):
        return call.value(position).with_known_values
    return constant_tensor((), [call.real(name, default)])


RULES: dict[str, OnnxRule] = {
    **dict.fromkeys(_LAYERS, _activation),
    "PRelu": _prelu,
    "Softmax": lambda call: _softmax(call, activations.Softmax),
    "LogSoftmax": lambda call: _softmax(call, activations.LogSoftmax),
    "Hardmax": same_shape,
    "Clip": _clip,
}
