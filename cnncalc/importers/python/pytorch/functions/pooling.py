"""Functions that slide a window without weights: pooling, unpooling and patches."""

from collections.abc import Sequence
from functools import partial
from math import isfinite, prod
from typing import Any

from .....core.codes import Code
from .....core.errors import ShapeError, SourceError
from .....core.options import one_or_per_axis
from .....layers.pooling import MaxPool
from ....operators import spatial_ops
from ....operators.tensors import Tensor
from ....operators.traces import TraceBuilder
from .pointwise import apply_binary, apply_unary
from .table import (
    UnsupportedArguments,
    add_function,
    add_without_macs,
    apply_rule,
    function,
    per_axis,
    pytorch_error,
    whole_number,
    whole_numbers,
)


def _pooling_window(rank: int, kernel_size: Any, stride: Any, padding: Any) -> list[list[int]]:
    """Gives the kernel, the stride and the padding, each for every axis."""
    kernel = per_axis(kernel_size, rank)
    paddings = per_axis(padding, rank)
    if any(not 0 <= amount <= size // 2 for amount, size in zip(paddings, kernel)):
        raise pytorch_error(f"a pooling's padding of {padding} must be at most half its kernel_size of {kernel_size}")
    strides = kernel if stride in (None, (), []) else per_axis(stride, rank)
    return [kernel, strides, paddings]


def _max_pool(
    rank: int,
    builder: TraceBuilder,
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    window = _pooling_window(rank, kernel_size, stride, padding)
    maxima = apply_rule(builder, f"max_pool{rank}d", input, *window, per_axis(dilation, rank), bool(ceil_mode))
    return (maxima, maxima.cast("int64")) if return_indices else maxima


def _average_pool(
    rank: int,
    builder: TraceBuilder,
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Any:
    window = _pooling_window(rank, kernel_size, stride, padding)
    return apply_rule(builder, f"avg_pool{rank}d", input, *window, bool(ceil_mode), count_include_pad, divisor_override)


def _power_average_pool(
    rank: int,
    builder: TraceBuilder,
    input: Tensor,
    norm_type: float,
    kernel_size: Any,
    stride: Any = None,
    ceil_mode: bool = False,
) -> Tensor:
    """Takes the norm of each window, in the steps that PyTorch takes."""
    if not norm_type or not isfinite(norm_type):
        raise UnsupportedArguments(f"norm_type={norm_type}")
    powers = apply_binary("pow", builder, input, norm_type)
    means = _average_pool(rank, builder, powers, kernel_size, stride, 0, ceil_mode)
    signs = apply_unary("sign", builder, means)
    magnitudes = apply_unary("relu", builder, apply_unary("abs", builder, means))
    window_size = prod(per_axis(kernel_size, rank))
    sums = apply_binary("mul", builder, apply_binary("mul", builder, signs, magnitudes), window_size)
    return apply_binary("pow", builder, sums, 1 / norm_type)


def _adaptive_sizes(rank: int, input: Tensor, output_size: Any) -> list[int]:
    if not isinstance(output_size, list | tuple):
        output_size = [output_size] * rank
    if len(output_size) == 1 and rank > 1:
        raise UnsupportedArguments("one size in a list")
    if any(size is not None and whole_number(size) < 0 for size in output_size):
        raise pytorch_error("an adaptive pooling cannot give a negative size")
    if len(output_size) != rank:
        raise pytorch_error(f"an adaptive pooling in {rank}D cannot give the size {tuple(output_size)}")
    return [input.size(axis) if size is None else whole_number(size) for axis, size in enumerate(output_size, -rank)]


def adaptive_average_pool(rank: int, builder: TraceBuilder, input: Tensor, output_size: Any) -> Any:
    return apply_rule(builder, f"adaptive_avg_pool{rank}d", input, _adaptive_sizes(rank, input, output_size))


def _adaptive_max_pool(
    rank: int, builder: TraceBuilder, input: Tensor, output_size: Any, return_indices: bool = False
) -> Any:
    maxima, indices = apply_rule(builder, f"adaptive_max_pool{rank}d", input, _adaptive_sizes(rank, input, output_size))
    return (maxima, indices.cast("int64")) if return_indices else maxima


def _max_unpool(
    rank: int,
    builder: TraceBuilder,
    input: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    output_size: Any = None,
) -> Tensor:
    if input.shape != indices.shape:
        message = f"an unpooling gets {builder.describe(input)}, but indices of {builder.describe(indices)}"
        raise SourceError(Code.JOIN_MISMATCH, message)
    kernel, strides, paddings = _pooling_window(rank, kernel_size, stride, padding)
    windows = zip(input.shape[-rank:], kernel, strides, paddings)
    usual_sizes = [(count - 1) * step + size - 2 * amount for count, size, step, amount in windows]
    sizes = usual_sizes if output_size is None else whole_numbers(output_size)[-rank:]
    if any(abs(size - usual) >= step for size, usual, step in zip(sizes, usual_sizes, strides)):
        raise pytorch_error(f"an unpooling of {builder.describe(input)} cannot give the output_size {tuple(sizes)}")
    if unpooled := spatial_ops.max_unpool(builder, input, indices, sizes):
        return unpooled
    options: dict[str, Any] = {"output_size": sizes}
    if rank == 3:
        options.update(stride=strides, padding=paddings)
    return add_without_macs(builder, f"max_unpool{rank}d", [input, indices], (*input.shape[:-rank], *sizes), **options)


for _rank in (1, 2, 3):
    add_function(f"F.max_pool{_rank}d max_pool{_rank}d", partial(_max_pool, _rank), is_method=False)
    add_function(f"F.avg_pool{_rank}d", partial(_average_pool, _rank))
    add_function(f"F.lp_pool{_rank}d", partial(_power_average_pool, _rank))
    add_function(f"F.adaptive_avg_pool{_rank}d", partial(adaptive_average_pool, _rank))
    add_function(f"F.adaptive_max_pool{_rank}d", partial(_adaptive_max_pool, _rank))
for _rank in (2, 3):
    add_function(f"F.max_unpool{_rank}d", partial(_max_unpool, _rank))


@function("F.unfold")
def _patches(
    builder: TraceBuilder, input: Tensor, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Any:
    """Lists the patches of an image, which lie where the windows of a pooling would."""
    batch_size, channels, *_ = input.shape
    options = _patch_options(kernel_size=kernel_size, dilation=dilation, padding=padding, stride=stride)
    shape = (batch_size, channels * prod(options["kernel_size"]), _patch_count(input.shape[2:], options))
    return add_without_macs(builder, "im2col", [input], shape, **options)


def _patch_options(**options: Any) -> dict[str, list[int]]:
    return {name: per_axis(value, 2) for name, value in options.items()}


def _patch_count(sizes: Sequence[int], options: dict[str, list[int]]) -> int:
    window: dict[str, Any] = {name.removesuffix("_size"): one_or_per_axis(value) for name, value in options.items()}
    height, width = sizes
    try:
        _, rows, columns = MaxPool(**window).infer((1, height, width)).shape
    except ShapeError:
        raise pytorch_error(f"no patch of {options['kernel_size']} fits into {height}×{width}") from None
    return rows * columns


@function("F.fold")
def _sum_patches(
    builder: TraceBuilder,
    input: Tensor,
    output_size: Any,
    kernel_size: Any,
    dilation: Any = 1,
    padding: Any = 0,
    stride: Any = 1,
) -> Tensor:
    batch_size, features, patch_count = input.shape
    options = _patch_options(kernel_size=kernel_size, dilation=dilation, padding=padding, stride=stride)
    sizes = per_axis(output_size, 2)
    channels, rest = divmod(features, prod(options["kernel_size"]))
    if rest or patch_count != _patch_count(sizes, options):
        raise pytorch_error(f"{builder.describe(input)} is not the patches of an image of {tuple(sizes)}")
    return add_without_macs(builder, "col2im", [input], (batch_size, channels, *sizes), output_size=sizes, **options)
