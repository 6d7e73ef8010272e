"""Arithmetic value by value, with tensors and constants. A truth value is kept as a 0 or a 1 of floating point."""

from collections.abc import Sequence
from math import inf

from ....core.layer import Layer
from ....core.node import Node
from ....core.options import Real
from ....layers.activations import Identity
from ....layers.arithmetic import Clamp, Cos, Erf, Log, Pow, Sign, Sin, Sqrt
from ....layers.imported.arithmetic import Math
from ....layers.imported.functions import ConstantOperand, Function
from ....layers.joins import Add, Arithmetic, Divide, Maximum, Minimum, Multiply, Subtract
from ...structure.patterns import Argument
from ..snippets import Snippet, TorchOperation, X, call, joined, method
from .common import IDENTITY, keyword_arguments
from .joins import operands_of
from .registry import lowers, unsupported, unsupported_option

_OPERATORS: dict[str, str] = {"add": " + ", "subtract": " - ", "multiply": " * ", "divide": " / "}
_EXTREMES = ("maximum", "minimum")
_PREDICATES = """
    isnan isinf isfinite logical_not logical_and logical_or logical_xor equal not_equal less less_equal greater
    greater_equal
""".split()
# The functions that PyTorch has under the same name, by their number of operands.
_FUNCTIONS = {
    1: """
        abs neg sign floor ceil round trunc square sqrt rsqrt reciprocal exp exp2 expm1 log log2 log10 log1p erf erfc
        sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh isnan isinf isfinite logical_not
    """.split(),
    2: """
        add subtract divide floor_divide remainder fmod pow atan2 logical_and logical_or logical_xor equal not_equal
        less less_equal greater greater_equal
    """.split(),
    3: "clamp where lerp addcmul addcdiv".split(),
}
_ARGUMENTS: dict[str, tuple[str, ...]] = {
    "add": ("alpha",),
    "subtract": ("alpha",),
    "divide": ("rounding_mode",),
    "round": ("decimals",),
    "addcmul": ("value",),
    "addcdiv": ("value",),
}


def _constant(name: str, constant: ConstantOperand, needs_tensor: bool) -> Snippet:
    """Writes a constant as a number where that will do, and otherwise as a tensor like the first input."""
    assert constant.values is not None
    if len(constant.values) > 1:
        tensor = method("new_tensor", Argument(name, constant.values))
        return [*tensor, *call(".view", Argument("shape", constant.shape))]
    number = Argument(name, constant.values[0])
    return method("new_tensor", number) if needs_tensor else [number]


def _per_channel(name: str, value: Real | tuple[Real, ...], node: Node, needs_tensor: bool = False) -> Snippet:
    """Writes an option that is one number, or one for each channel."""
    values = value if isinstance(value, tuple) else (value,)
    if len(values) not in (1, node.shape[0]):
        raise unsupported_option(node, name, "give one number, or one for each channel")
    shape = (-1,) + (1,) * (node.rank - 1)
    return _constant(name, ConstantOperand(1, values, shape), needs_tensor)


def _combined(function: str, operands: Sequence[Snippet]) -> Snippet:
    """Applies an operator, or `maximum` or `minimum`, to any number of operands from left to right."""
    if function in _OPERATORS:
        return joined(_OPERATORS[function], operands)
    result = operands[0]
    for operand in operands[1:]:
        result = call(f"torch.{function}", result, operand)
    return result


@lowers(Add, Subtract, Multiply, Divide, Maximum, Minimum)
def _join(node: Node, layer: Arithmetic) -> list[TorchOperation]:
    operands = operands_of(node, layer)
    if layer.constant is not None:
        operands.append(_per_channel("constant", layer.constant, node, needs_tensor=layer.type in _EXTREMES))
    if len(operands) == 1:
        return [IDENTITY]
    return [TorchOperation(expression=_combined(layer.type, operands))]


@lowers(Identity, value_options="scale offset")
def _identity(node: Node, layer: Identity) -> list[TorchOperation]:
    if not layer.settings():
        return [IDENTITY]
    expression: Snippet = [X]
    if layer.scale != 1:
        expression += [" * ", *_per_channel("scale", layer.scale, node)]
    if layer.offset != 0:
        expression += [" + ", *_per_channel("offset", layer.offset, node)]
    return [TorchOperation(expression=expression)]


@lowers(Sqrt, Log, Sin, Cos, Erf, Sign)
def _value_function(node: Node, layer: Layer) -> list[TorchOperation]:
    return [TorchOperation(expression=call(f"torch.{layer.type}", X))]


@lowers(Pow)
def _pow(node: Node, layer: Pow) -> list[TorchOperation]:
    return [TorchOperation(expression=call("torch.pow", X, Argument("exponent", layer.exponent)))]


@lowers(Clamp, value_options="min max")
def _clamp(node: Node, layer: Clamp) -> list[TorchOperation]:
    lowest = Argument("lowest", None if layer.min == -inf else layer.min, default=None)
    highest = Argument("highest", None if layer.max == inf else layer.max, default=None)
    if lowest.value is None and highest.value is None:
        return [IDENTITY]
    return [TorchOperation(expression=call("torch.clamp", X, min=lowest, max=highest))]


@lowers(Math)
def _math(node: Node, layer: Math) -> list[TorchOperation]:
    function = layer.function
    if not isinstance(function, Function):
        raise unsupported(node)
    arguments = keyword_arguments(node, layer, _ARGUMENTS.get(function, ()))
    numbers = layer.numbers()
    if function == Function.CLAMP and list(numbers) == [1, 2]:
        return _clamp(node, Clamp(min=numbers[1], max=numbers[2]))

    takes_numbers = function in _OPERATORS or function == Function.POW
    operands = operands_of(node, layer)
    for constant in sorted(layer.constants):
        operands.insert(constant.position, _constant("constant", constant, needs_tensor=not takes_numbers))

    if function == Function.AVERAGE:
        expression: Snippet = ["(", *_combined("add", operands), f") / {len(operands)}"]
    elif function in (*_OPERATORS, *_EXTREMES) and not arguments:
        expression = _combined(function, operands)
    elif function in _FUNCTIONS.get(len(operands), ()):
        expression = _function_call(function, operands, arguments)
    else:
        raise unsupported(node)
    return [TorchOperation(expression=expression)]


def _function_call(function: Function, operands: list[Snippet], arguments: dict[str, Argument]) -> Snippet:
    name = "eq" if function == Function.EQUAL else function  # torch.equal compares whole tensors
    if function == Function.WHERE:
        operands = [[*operands[0], ".bool()"], *operands[1:]]
    expression = call(f"torch.{name}", *operands, **arguments)
    if function in _PREDICATES:
        return [*expression, ".type_as(", X, ")"]
    return expression
