"""Functions that work value by value: arithmetic, comparisons and activations."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from .....core.codes import Code
from .....core.dtypes import DEFAULT_DTYPE, is_floating_point
from .....core.errors import SourceError
from .....core.messages import listed
from .....layers.imported.functions import Function
from ....operators import math_ops
from ....operators.tensors import Tensor, broadcast_shape
from ....operators.traces import TraceBuilder
from ....pytorch.rules import pointwise
from .constants import constant, values_of
from .table import add_function, apply_rule, function, operator_call, tensor_argument

_OF_ONE_REAL = (
    "sqrt rsqrt reciprocal exp exp2 expm1 log log2 log10 log1p erf erfc erfinv sin cos tan asin acos atan sinh cosh "
    "tanh asinh acosh atanh sigmoid"
)
_OF_ONE = f"{_OF_ONE_REAL} abs neg sign floor ceil round trunc frac square relu selu clone"
_PREDICATES_OF_ONE = "isnan isinf isfinite logical_not"
_OF_TWO = "mul floor_divide remainder fmod maximum minimum atan2 true_divide bitwise_and bitwise_or bitwise_xor"
_PREDICATES_OF_TWO = "eq ne lt le gt ge logical_and logical_or logical_xor"
_GIVE_REALS = frozenset(f"{_OF_ONE_REAL} div true_divide atan2".split())
_GIVE_TRUTH = frozenset(f"{_PREDICATES_OF_ONE} {_PREDICATES_OF_TWO}".split())
_OTHER_NAMES = {"multiply": "mul", "negative": "neg", "absolute": "abs", "greater": "gt", "less": "lt"}
# How to work out the values of a constant.
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in "add sub mul neg abs pow eq ne lt le gt ge".split()},
    **{name: getattr(math, name) for name in "sqrt exp log log2 floor ceil sin cos".split()},
    "div": operator.truediv,
    "floor_divide": operator.floordiv,
    "rsub": lambda value, other: other - value,
    "reciprocal": lambda value: 1 / value,
    "round": round,
    "clone": lambda value: value,
}


def apply_pointwise(
    builder: TraceBuilder, name: str, arguments: dict[str, Any], defaults: Mapping[str, Any] | None = None
) -> Tensor:
    """Adds an operator, given all its arguments and the defaults of those that are optional."""
    defaults = defaults or {}
    call = operator_call(name, arguments, defaults)
    operands = [value for key, value in arguments.items() if key not in defaults]
    if not call.tensors or not all(isinstance(operand, Tensor | int | float) for operand in operands):
        raise TypeError("not tensors and numbers")
    if not call.depends_on_input:
        _check_broadcasting(builder, call.tensors)
    result = pointwise.add_layer(builder, call)
    result = result.cast(_result_dtype(name, result, operands))
    if name in _ARITHMETIC and call.has_known_values and all(map(call.is_default, defaults)):
        result.values = _work_out(_ARITHMETIC[name], operands, result).values
    return result


def _check_broadcasting(builder: TraceBuilder, tensors: list[Tensor]) -> None:
    """Checks static tensors, for which no layer is added that would do it."""
    shape = broadcast_shape(*[tensor.shape for tensor in tensors])
    for tensor in tensors:
        if any(size not in (1, whole) for size, whole in zip(reversed(tensor.shape), reversed(shape))):
            shapes = listed([builder.describe(tensor) for tensor in tensors])
            raise SourceError(Code.JOIN_MISMATCH, f"tensors of {shapes} do not broadcast to one shape")


def _result_dtype(name: str, result: Tensor, operands: list[Any]) -> str:
    """Promotes dtypes as PyTorch does."""
    if name in _GIVE_TRUTH:
        return "bool"
    tensors = [operand for operand in operands if isinstance(operand, Tensor)]
    reals = [tensor.dtype for tensor in tensors if is_floating_point(tensor.dtype)]
    if reals:
        return result.dtype if result.dtype in reals else reals[0]
    if name in _GIVE_REALS or any(isinstance(operand, float) for operand in operands):
        return DEFAULT_DTYPE
    if all(tensor.dtype == "bool" for tensor in tensors):
        return "bool" if len(tensors) == len(operands) else "int64"
    return next(tensor.dtype for tensor in tensors if tensor.dtype != "bool")


def _work_out(arithmetic: Callable[..., Any], operands: list[Any], result: Tensor) -> Tensor:
    """Computes a constant, if each operand has one value or as many as the result."""
    count = result.value_count
    columns = [_operand_values(operand) for operand in operands]
    if not count or any(len(column) not in (1, count) for column in columns):
        return result
    rows = zip(*[column * (count // len(column)) for column in columns])
    if arithmetic is operator.pow:
        arithmetic = math.pow  # which cannot make a huge integer
    try:
        return constant(result.shape, [arithmetic(*row) for row in rows], result.dtype)
    except (ArithmeticError, ValueError):  # where PyTorch gives an infinity or NaN
        return result


def _operand_values(operand: Tensor | float) -> list[Any]:
    """Lists the values of a tensor or a number. There are none if they are not known."""
    if isinstance(operand, Tensor):
        return values_of(operand) or []
    return [operand]


def _are_real_outputs(*operands: Any) -> bool:
    """Whether operands are real numbers that layers have made, so that a result has no dtype or values to work out."""
    for operand in operands:
        if not isinstance(operand, Tensor) or operand.node is None or not is_floating_point(operand.dtype):
            return False
    return True


def apply_unary(name: str, builder: TraceBuilder, input: Tensor) -> Tensor:
    """Applies an operator that takes one operand."""
    activation = pointwise.activation_named(name)
    if activation and _are_real_outputs(input):
        return math_ops.unary(builder, builder.layer(activation), input)
    return apply_pointwise(builder, name, {"self": input})


def apply_binary(name: str, builder: TraceBuilder, input: Any, other: Any) -> Tensor:
    """Applies an operator that takes two operands, of which one may be a number."""
    return apply_pointwise(builder, name, {"self": input, "other": other})


def _sum_or_difference(
    name: str, builder: TraceBuilder, input: Any, other: Any, old_style_other: Any = None, *, alpha: float = 1
) -> Tensor:
    """PyTorch still takes the old order of arguments, `add(input, alpha, other)`."""
    if old_style_other is not None:
        alpha = other
        other = old_style_other
    if name == "add" and alpha == 1 and _are_real_outputs(input, other):
        return math_ops.elementwise(builder, Function.ADD, (input, other))
    return apply_pointwise(builder, name, {"self": input, "other": other, "alpha": alpha}, {"alpha": 1})


for _name in f"{_OF_ONE} {_PREDICATES_OF_ONE} bitwise_not".split():
    add_function(_name, partial(apply_unary, _name), keeps_memory_order=True)
for _name in f"{_OF_TWO} {_PREDICATES_OF_TWO}".split():
    add_function(_name, partial(apply_binary, _name), keeps_memory_order=True)
for _name, _operator in _OTHER_NAMES.items():
    add_function(_name, partial(apply_unary if _operator in _OF_ONE.split() else apply_binary, _operator))
for _name, _operator in {"add": "add", "sub subtract": "sub", "rsub": "rsub"}.items():
    add_function(_name, partial(_sum_or_difference, _operator), keeps_memory_order=True)
add_function("F.sigmoid", partial(apply_unary, "sigmoid"), keeps_memory_order=True)
add_function("F.tanh", partial(apply_unary, "tanh"), keeps_memory_order=True)
add_function("F.logsigmoid", partial(apply_unary, "log_sigmoid"))


@function("div divide", keeps_memory_order=True)
def _divide(builder: TraceBuilder, input: Any, other: Any, *, rounding_mode: str | None = None) -> Tensor:
    arguments = {"self": input, "other": other, "rounding_mode": rounding_mode}
    quotient = apply_pointwise(builder, "div", arguments, {"rounding_mode": None})
    return quotient.cast(input.dtype) if rounding_mode else quotient


@function("pow", keeps_memory_order=True)
def _power(builder: TraceBuilder, input: Any, exponent: Any) -> Tensor:
    return apply_binary("pow", builder, input, exponent)


@function("clamp clip", keeps_memory_order=True)
def clamp(builder: TraceBuilder, input: Tensor, min: Any = None, max: Any = None) -> Tensor:
    return apply_pointwise(builder, "clamp", {"self": input, "min": min, "max": max}, {"min": None, "max": None})


add_function("clamp_min", lambda builder, input, min: clamp(builder, input, min=min))
add_function("clamp_max", lambda builder, input, max: clamp(builder, input, max=max))


@function("where", is_method=False)
def _where(builder: TraceBuilder, condition: Tensor, input: Any, other: Any) -> Tensor:
    return apply_pointwise(builder, "where", {"condition": condition.cast("bool"), "self": input, "other": other})


@function("masked_fill")
def masked_fill(builder: TraceBuilder, input: Tensor, mask: Tensor, value: Any) -> Tensor:
    arguments = {"self": input, "mask": mask.cast("bool"), "value": value}
    return apply_pointwise(builder, "masked_fill", arguments).cast(input.dtype)


def _add_scaled(
    name: str, builder: TraceBuilder, input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1
) -> Tensor:
    arguments = {"self": input, "tensor1": tensor1, "tensor2": tensor2, "value": value}
    return apply_pointwise(builder, name, arguments, {"value": 1})


for _name in ("addcmul", "addcdiv"):
    add_function(_name, partial(_add_scaled, _name))


@function("lerp")
def _interpolate_linearly(builder: TraceBuilder, input: Tensor, end: Tensor, weight: Any) -> Tensor:
    return apply_pointwise(builder, "lerp", {"self": input, "end": end, "weight": weight})


# Activations

# Their options with the defaults, in PyTorch's order. All but those of `_NEVER_IN_PLACE` then take `inplace`.
ACTIVATIONS: dict[str, dict[str, Any]] = {
    **{name: {} for name in "relu relu6 selu silu mish hardswish hardsigmoid".split()},
    "elu": {"alpha": 1.0},
    "celu": {"alpha": 1.0},
    "hardtanh": {"min_val": -1.0, "max_val": 1.0},
    "gelu": {"approximate": "none"},
    "softplus": {"beta": 1.0, "threshold": 20.0},
    "hardshrink": {"lambd": 0.5},
    "softshrink": {"lambd": 0.5},
}
_NEVER_IN_PLACE = ("gelu", "softplus", "hardshrink", "softshrink")


def _activation(name: str, builder: TraceBuilder, input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    defaults = ACTIVATIONS[name]
    names = list(defaults) if name in _NEVER_IN_PLACE else [*defaults, "inplace"]
    if len(args) > len(names) or not kwargs.keys() <= set(names[len(args) :]):
        raise TypeError("an unknown argument")
    given = dict(zip(names, args)) | kwargs
    options = {option: given.get(option, default) for option, default in defaults.items()}
    if not all(isinstance(value, str if option == "approximate" else int | float) for option, value in options.items()):
        raise TypeError("an option of another type")
    return apply_pointwise(builder, name, {"self": tensor_argument(input), **options}, defaults)


def _activation_without_options(name: str, builder: TraceBuilder, input: Tensor, inplace: bool = False) -> Tensor:
    return apply_unary(name, builder, input)


for _name, _defaults in ACTIVATIONS.items():
    _apply = _activation if _defaults else _activation_without_options
    _position = None if _name in _NEVER_IN_PLACE else len(_defaults) + 1
    add_function(f"F.{_name}", partial(_apply, _name), keeps_memory_order=True, inplace_position=_position)


@function("F.leaky_relu", keeps_memory_order=True, inplace_position=2)
def _leaky_relu(builder: TraceBuilder, input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Any:
    return apply_rule(builder, "leaky_relu", input, float(negative_slope))


@function("F.rrelu", inplace_position=4)
def _randomised_relu(
    builder: TraceBuilder,
    input: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = False,
    inplace: bool = False,
) -> Tensor:
    arguments = {"self": input, "lower": lower, "upper": upper, "training": training}
    return apply_pointwise(builder, "rrelu", arguments, {"lower": 1 / 8, "upper": 1 / 3, "training": False})


@function("F.threshold", inplace_position=3)
def _threshold(builder: TraceBuilder, input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    return apply_pointwise(builder, "threshold", {"self": input, "threshold": threshold, "value": value})


@function("F.softsign")
def _softsign(builder: TraceBuilder, input: Tensor) -> Tensor:
    return apply_binary("div", builder, input, apply_binary("add", builder, apply_unary("abs", builder, input), 1))


@function("F.tanhshrink")
def _tanhshrink(builder: TraceBuilder, input: Tensor) -> Tensor:
    return apply_binary("sub", builder, input, apply_unary("tanh", builder, input))
