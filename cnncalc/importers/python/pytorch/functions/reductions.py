"""Functions that reduce axes or order their values, and the losses that some models work out themselves."""

import math
from functools import partial
from typing import Any

from .....core.dtypes import is_floating_point
from .....core.shapes import with_axis
from ....operators import stated_ops
from ....operators.tensors import Tensor
from ....operators.traces import TraceBuilder
from ....pytorch.rules import without_macs
from .constants import constant, values_of
from .pointwise import apply_binary, apply_unary, clamp
from .table import (
    DType,
    NamedResults,
    UnsupportedArguments,
    add_function,
    add_without_macs,
    function,
    operator_call,
    pytorch_error,
    whole_numbers,
)

# How to work out the value of a constant of integers.
_ARITHMETIC: dict[str, Any] = {"sum": sum, "prod": math.prod, "max": max, "min": min}
_RESULT_DTYPES = {"argmax": "int64", "argmin": "int64", "any": "bool", "all": "bool"}
_LOSS_REDUCTIONS = {"none": 0, "mean": 1, "sum": 2}  # as PyTorch's operators number them


def _results(name: str, builder: TraceBuilder, input: Tensor, count: int, **arguments: Any) -> list[Tensor]:
    """Adds a reduction that has `count` results."""
    if arguments["dim"] is not None:
        arguments["dim"] = whole_numbers(arguments["dim"])
    call = operator_call(name, {"self": input, **arguments}, {})
    return without_macs.add_layers(builder, call, [without_macs.ResultType((), input.dtype)] * count)


def reduce_axes(name: str, builder: TraceBuilder, input: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    """Applies the reduction with this name, such as `sum`, along `dim` or over all axes."""
    (result,) = _results(name, builder, input, 1, dim=dim, keepdim=keepdim)
    dtype = _RESULT_DTYPES.get(name, input.dtype)
    if name in ("sum", "prod") and not is_floating_point(dtype):
        dtype = "int64"
    values = values_of(input)
    if values and name in _ARITHMETIC and dtype == "int64" and result.value_count == 1:
        return constant(result.shape, [_ARITHMETIC[name](values)], dtype)
    return result.cast(dtype)


def _extreme(name: str, builder: TraceBuilder, input: Tensor, dim: Any = None, keepdim: bool = False) -> Any:
    """Stands for `max`, which compares two tensors, reduces all of one, or gives values and indices along an axis."""
    if isinstance(dim, Tensor) and name != "median":
        return apply_binary(name, builder, input, dim)
    if dim is None:
        return reduce_axes(name, builder, input)
    if not isinstance(dim, int):
        raise pytorch_error(f"{name}() takes one axis, and gets {dim}")
    values, indices = _results(name, builder, input, 2, dim=dim, keepdim=keepdim)
    return NamedResults(values, indices.cast("int64"))


def _variance(
    name: str,
    builder: TraceBuilder,
    input: Tensor,
    dim: Any = None,
    unbiased: bool = True,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Any:
    if isinstance(dim, bool):
        return _variance(name, builder, input, unbiased=dim)
    count = 2 if name.endswith("_mean") else 1
    results = _results(name, builder, input, count, dim=dim, keepdim=keepdim, unbiased=unbiased, correction=correction)
    return results if count > 1 else results[0]


for _name in "sum mean prod amax amin argmax argmin logsumexp any all".split():
    add_function(_name, partial(reduce_axes, _name))
for _name in ("max", "min", "median"):
    add_function(_name, partial(_extreme, _name))
for _name in ("var", "std", "var_mean", "std_mean"):
    add_function(_name, partial(_variance, _name))


@function("norm")
def _norm(builder: TraceBuilder, input: Tensor, p: Any = "fro", dim: Any = None, keepdim: bool = False) -> Tensor:
    order = 2 if p in ("fro", None) else float(p)
    return _results("linalg_vector_norm", builder, input, 1, ord=order, dim=dim, keepdim=keepdim)[0]


@function("linalg.vector_norm")
def _vector_norm(builder: TraceBuilder, x: Tensor, ord: float = 2, dim: Any = None, keepdim: bool = False) -> Tensor:
    return _norm(builder, x, ord, dim, keepdim)


@function("linalg.norm")
def _linalg_norm(builder: TraceBuilder, input: Tensor, ord: Any = None, dim: Any = None, keepdim: bool = False) -> Any:
    if ord is not None and not isinstance(dim, int):
        raise UnsupportedArguments("a norm of matrices")
    return _norm(builder, input, ord, dim, keepdim)


@function("F.normalize")
def _normalize(builder: TraceBuilder, input: Tensor, p: float = 2.0, dim: Any = 1, eps: float = 1e-12) -> Tensor:
    lengths = clamp(builder, _norm(builder, input, p, dim, keepdim=True), min=eps)
    return apply_binary("div", builder, input, stated_ops.expand(builder, lengths, input.shape))


@function("F.cosine_similarity cosine_similarity", is_method=False)
def _cosine_similarity(builder: TraceBuilder, x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    directions = [_normalize(builder, tensor, dim=dim, eps=eps) for tensor in (x1, x2)]
    return reduce_axes("sum", builder, apply_binary("mul", builder, *directions), dim)


@function("F.pairwise_distance pairwise_distance", is_method=False)
def _pairwise_distance(
    builder: TraceBuilder, x1: Tensor, x2: Tensor, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False
) -> Tensor:
    return _norm(builder, apply_binary("add", builder, apply_binary("sub", builder, x1, x2), eps), p, -1, keepdim)


@function("cumsum")
def _running_sum(builder: TraceBuilder, input: Tensor, dim: int, *, dtype: DType | None = None) -> Tensor:
    sums = stated_ops.cumsum(builder, input, dim)
    if dtype:
        return sums.cast(dtype.name)
    return sums.cast(input.dtype if is_floating_point(input.dtype) else "int64")


@function("topk")
def _largest(builder: TraceBuilder, input: Tensor, k: int, dim: int = -1, **options: bool) -> NamedResults:
    axis = builder.axis(input, dim)
    if not options.keys() <= {"largest", "sorted"}:
        raise TypeError("an unknown keyword")
    if k > input.size(axis):
        raise pytorch_error(f"topk() cannot pick {k} along axis {axis} of {builder.describe(input)}")
    given = {"k": k} if dim == -1 else {"k": k, "dim": dim}
    given |= {name: value for name, value in options.items() if not value}
    add = partial(add_without_macs, builder, "topk", [input], with_axis(input.shape, axis, k), **given)
    return NamedResults(add(), add(dtype="int64"))


@function("sort")
def _sort(builder: TraceBuilder, input: Tensor, dim: int = -1, descending: bool = False) -> NamedResults:
    builder.axis(input, dim)
    given: dict[str, Any] = {} if dim == -1 else {"dim": dim}
    if descending:
        given["descending"] = True
    add = partial(add_without_macs, builder, "sort", [input], input.shape, **given)
    return NamedResults(add(), add(dtype="int64"))


add_function("argsort", lambda builder, *args, **kwargs: _sort(builder, *args, **kwargs).indices)


@function("renorm")
def _limit_norms(builder: TraceBuilder, input: Tensor, p: float, dim: int, maxnorm: float) -> Tensor:
    builder.axis(input, dim)
    return add_without_macs(builder, "renorm", [input], input.shape, p=p, dim=dim, maxnorm=maxnorm)


def _loss(name: str, builder: TraceBuilder, input: Tensor, target: Tensor, *, reduction: str = "mean") -> Tensor:
    if input.shape != target.shape:
        raise UnsupportedArguments("shapes that differ")
    options = {} if reduction == "mean" else {"reduction": _LOSS_REDUCTIONS[reduction]}
    return add_without_macs(builder, name, [input, target], input.shape if reduction == "none" else (), **options)


for _name in ("mse_loss", "smooth_l1_loss", "binary_cross_entropy", "binary_cross_entropy_with_logits"):
    add_function(f"F.{_name}", partial(_loss, _name))


@function("F.l1_loss")
def _absolute_loss(builder: TraceBuilder, input: Tensor, target: Tensor, *, reduction: str = "mean") -> Tensor:
    distances = apply_unary("abs", builder, apply_binary("sub", builder, input, target))
    return distances if _LOSS_REDUCTIONS[reduction] == 0 else reduce_axes(reduction, builder, distances)
