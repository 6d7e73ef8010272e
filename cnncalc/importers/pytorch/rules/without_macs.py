"""Adds the layers of an operator without MACs, once PyTorch has checked it and given the shapes of its results."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ....core.shapes import Shape
from ....layers.imported.functions import AnyFunction, Function, OtherFunction, function_named
from ...operators import math_ops, shape_ops, stated_ops
from ...operators.tensors import Tensor, constant_tensor
from ...operators.traces import TraceBuilder
from . import kinds
from .pointwise import plain_value
from .table import OperatorCall

_WINDOW_FUNCTIONS = {"unfold": Function.UNFOLD, "im2col": Function.IM2COL}
# The function of each result, where that is not one function of the operator's own name.
_REDUCTIONS: dict[str, tuple[AnyFunction, ...]] = {
    "max": (Function.MAX, Function.ARGMAX),
    "min": (Function.MIN, Function.ARGMIN),
    "median": (Function.MEDIAN, OtherFunction("argmedian")),
    "amax": (Function.MAX,),
    "amin": (Function.MIN,),
    "aminmax": (Function.MIN, Function.MAX),
    "var_mean": (Function.VAR, Function.MEAN),
    "std_mean": (Function.STD, Function.MEAN),
    "linalg_vector_norm": (Function.NORM,),
}
_DEFAULT_NORM_ORDER = 2
_STORAGE_ARGUMENTS = ("dtype", "layout", "device", "pin_memory", "memory_format")  # they are no part of the function


class ResultType(NamedTuple):
    """The shape and dtype of one result of an operator."""

    shape: Shape
    dtype: str


def add_layers(builder: TraceBuilder, call: OperatorCall, results: Sequence[ResultType]) -> list[Tensor]:
    """Returns a tensor for each result."""
    if call.name in kinds.FILLS:
        return [constant_tensor(result.shape) for result in results]
    if call.name in kinds.REDUCTIONS:
        functions = _REDUCTIONS.get(call.name, (function_named(call.name),))
        return [_reduce(builder, call, function) for function in functions[: len(results)]]
    return [_add_result(builder, call, result) for result in results]


def _reduce(builder: TraceBuilder, call: OperatorCall, function: AnyFunction) -> Tensor:
    axes = call.arguments.get("dim")
    if isinstance(axes, int):
        axes = [axes]
    keepdims = call.arguments.get("keepdim", False)
    options = _reduction_options(function, call.arguments)
    return math_ops.reduce(builder, function, call.tensors[0], axes or (), keepdims, **options)


def _reduction_options(function: AnyFunction, arguments: dict[str, Any]) -> dict[str, Any]:
    if function is Function.NORM:
        order = arguments.get("ord", arguments.get("p"))
        return {"order": _DEFAULT_NORM_ORDER if order is None else plain_value(order)}
    if function in (Function.VAR, Function.STD):
        correction = arguments.get("correction")
        if correction is None:
            correction = 1 if arguments.get("unbiased", True) else 0
        return {"correction": plain_value(correction)}
    return {}


def _add_result(builder: TraceBuilder, call: OperatorCall, result: ResultType) -> Tensor:
    tensor = call.tensors[0]
    if call.name in kinds.RESHAPES or call.name == "reshape" or (call.name == "view" and "size" in call.arguments):
        return shape_ops.reshape(builder, tensor, result.shape)
    match call.name, call.arguments:
        case "expand", _:
            return stated_ops.expand(builder, tensor, result.shape)
        case "repeat", {"repeats": repeats}:
            return stated_ops.tile(builder, tensor, repeats)
        case "repeat_interleave", {"repeats": int(times), "dim": int(axis)}:
            return stated_ops.repeat(builder, tensor, axis, times)
        case "flip", {"dims": axes}:
            return stated_ops.flip(builder, tensor, axes)
        case "roll", {"shifts": shifts, "dims": axes}:
            return stated_ops.roll(builder, tensor, shifts, axes)
        case "cumsum", {"dim": axis} if tensor.rank:
            return stated_ops.cumsum(builder, tensor, axis)
    function = _WINDOW_FUNCTIONS.get(call.name) or OtherFunction(call.name.strip("_"))
    return stated_ops.operation(builder, function, call.tensors, result.shape, dtype=result.dtype, **_options(call))


def _options(call: OperatorCall) -> dict[str, Any]:
    """Picks the arguments that are neither tensors nor at their defaults."""
    options = {}
    for name, value in call.arguments.items():
        members = value if isinstance(value, list) else [value]
        if any(member is None or isinstance(member, Tensor) for member in members):
            continue
        if name not in _STORAGE_ARGUMENTS and not call.is_default(name):
            options[name] = plain_value(value)
    return options
