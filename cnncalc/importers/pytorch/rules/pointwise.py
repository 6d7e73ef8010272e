"""Adds the layer of an operator that works value by value: an activation, arithmetic or a comparison."""

from math import inf
from typing import Any

from ....core.layer import Layer
from ....core.options import exact_number
from ....layers import LAYER_TYPES
from ....layers.activations import Relu6
from ....layers.imported.functions import AnyFunction, Function, function_named
from ...operators import math_ops
from ...operators.math_ops import Operand
from ...operators.tensors import Tensor, constant_tensor
from ...operators.traces import TraceBuilder
from .table import OperatorCall

# Where PyTorch's name is not that of the function.
_FUNCTIONS = {
    "sub": Function.SUBTRACT,
    "rsub": Function.SUBTRACT,
    "mul": Function.MULTIPLY,
    "div": Function.DIVIDE,
    "true_divide": Function.DIVIDE,
    "max": Function.MAXIMUM,
    "min": Function.MINIMUM,
    "clip": Function.CLAMP,
    "clamp_min": Function.CLAMP,
    "clamp_max": Function.CLAMP,
    "eq": Function.EQUAL,
    "ne": Function.NOT_EQUAL,
    "lt": Function.LESS,
    "le": Function.LESS_EQUAL,
    "gt": Function.GREATER,
    "ge": Function.GREATER_EQUAL,
}
# What the bitwise operators, such as `&` and `~`, are on truth values.
_LOGICAL_FUNCTIONS = {
    "bitwise_not": Function.LOGICAL_NOT,
    **dict.fromkeys(("bitwise_and", "__and", "__iand"), Function.LOGICAL_AND),
    **dict.fromkeys(("bitwise_or", "__or", "__ior"), Function.LOGICAL_OR),
    **dict.fromkeys(("bitwise_xor", "__xor"), Function.LOGICAL_XOR),
}
_RELU6_BOUNDS = {"min_val": 0, "max_val": 6}


def add_layer(builder: TraceBuilder, call: OperatorCall) -> Tensor:
    """Adds the layer for an operator that works on each value by itself."""
    function = _function_of(call)
    if function is Function.CLAMP:
        return math_ops.elementwise(builder, function, _clamp_operands(call))
    operands, options = _operands_and_options(call)
    if call.name == "hardtanh" and options == _RELU6_BOUNDS:
        return math_ops.unary(builder, Relu6(), call.tensors[0])
    layer_type = activation_named(call.name)
    if layer_type and options.keys() <= layer_type.options.keys():
        return math_ops.unary(builder, builder.layer(layer_type, **options), call.tensors[0])
    if call.name == "rsub":
        operands.reverse()
    return math_ops.elementwise(builder, function, operands, **options)


def activation_named(name: str) -> type[Layer] | None:
    """Finds the type of layer for an operator that is an activation."""
    layer_type = LAYER_TYPES.get(name)
    return layer_type if layer_type and layer_type.role == "activation" else None


def _function_of(call: OperatorCall) -> AnyFunction:
    if call.name in _LOGICAL_FUNCTIONS and all(tensor.dtype == "bool" for tensor in call.tensors):
        return _LOGICAL_FUNCTIONS[call.name]
    return _FUNCTIONS.get(call.name) or function_named(call.name.strip("_"))


def _operands_and_options(call: OperatorCall) -> tuple[list[Operand], dict[str, Any]]:
    """Sorts the arguments. Operands are the tensors and required numbers, and options the rest that are not default."""
    operands = []
    options = {}
    for name, value in call.arguments.items():
        is_required_number = isinstance(value, int | float | complex) and name not in call.defaults
        if isinstance(value, Tensor) or (is_required_number and name != "decimals"):
            operands.append(_operand(value))
        elif value is not None and not call.is_default(name):
            options[name] = plain_value(value)
    return operands, options


def _operand(value: Tensor | complex) -> Operand:
    if isinstance(value, Tensor | int | float):
        return value
    return constant_tensor(())  # a constant's values are real, so a complex one is not known


def _clamp_operands(call: OperatorCall) -> list[Operand]:
    lower = call.arguments.get("min")
    upper = call.arguments.get("max")
    return [call.tensors[0], -inf if lower is None else lower, inf if upper is None else upper]


def plain_value(value: Any) -> Any:
    """Converts an operator's argument to a value that a layer can keep: a number, text or a tuple of those."""
    if isinstance(value, list):
        return tuple(map(plain_value, value))
    if isinstance(value, int | float):
        return exact_number(value)
    return str(value)
