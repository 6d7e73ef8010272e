"""The functions of layers without MACs: norms, softmax, dropout, pooling, padding and resizing."""

from functools import partial
from math import floor, prod
from typing import Any

from .....core.codes import Code
from .....core.errors import SourceError
from .....core.options import one_or_per_axis
from .....core.shapes import with_axis
from .....layers.norm import Lrn
from .....layers.pooling import MaxPool
from ....operators import math_ops
from ....operators.tensors import Tensor
from ....operators.traces import TraceBuilder
from .pointwise import of_one
from .table import (
    add_function,
    add_without_macs,
    apply_rule,
    function,
    per_axis,
    pytorch_error,
    whole_number,
    whole_numbers,
)

Weight = Tensor | None

_PADDING_MODES = ("constant", "reflect", "replicate", "circular")
_INTERPOLATION_RANKS = {"linear": 1, "bilinear": 2, "bicubic": 2, "trilinear": 3}

# Norms


@function("F.batch_norm")
def _batch_norm(
    builder: TraceBuilder,
    input: Tensor,
    running_mean: Weight,
    running_var: Weight,
    weight: Weight = None,
    bias: Weight = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Any:
    if training and input.rank > 1 and input.value_count == input.size(1):
        raise pytorch_error(f"a batch norm needs more than one value per channel, but gets {builder.describe(input)}")
    weights = (weight, bias, running_mean, running_var)
    return apply_rule(builder, "batch_norm", input, *weights, training, momentum, eps, False)


@function("F.instance_norm")
def _instance_norm(
    builder: TraceBuilder,
    input: Tensor,
    running_mean: Weight = None,
    running_var: Weight = None,
    weight: Weight = None,
    bias: Weight = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Any:
    if use_input_stats and prod(input.shape[2:]) == 1:
        raise pytorch_error(f"an instance norm needs more than one position, but gets {builder.describe(input)}")
    weights = (weight, bias, running_mean, running_var)
    return apply_rule(builder, "instance_norm", input, *weights, use_input_stats, momentum, eps, False)


@function("F.group_norm")
def _group_norm(
    builder: TraceBuilder, input: Tensor, num_groups: int, weight: Weight = None, bias: Weight = None, eps: float = 1e-5
) -> Any:
    return apply_rule(builder, "group_norm", input, whole_number(num_groups), weight, bias, eps, False)


@function("F.layer_norm")
def _layer_norm(
    builder: TraceBuilder,
    input: Tensor,
    normalized_shape: Any,
    weight: Weight = None,
    bias: Weight = None,
    eps: float = 1e-5,
) -> Any:
    return apply_rule(builder, "layer_norm", input, whole_numbers(normalized_shape), weight, bias, eps, False)


@function("F.rms_norm")
def _rms_norm(
    builder: TraceBuilder, input: Tensor, normalized_shape: Any, weight: Weight = None, eps: Any = None
) -> Any:
    return apply_rule(builder, "rms_norm", input, whole_numbers(normalized_shape), weight, eps)


@function("F.local_response_norm")
def _local_response_norm(
    builder: TraceBuilder, input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0
) -> Tensor:
    return math_ops.unary(builder, Lrn(size=whole_number(size), alpha=alpha, beta=beta, k=k), input)


# Activations with an axis or weights, dropout and embeddings


def _softmax(operator: str, builder: TraceBuilder, input: Tensor, dim: int | None = None) -> Any:
    if dim is None:
        dim = 0 if input.rank in (0, 1, 3) else 1  # as PyTorch still chooses, with a warning
    return apply_rule(builder, operator, input, whole_number(dim), None)


add_function("softmax F.softmax", partial(_softmax, "softmax"))
add_function("log_softmax F.log_softmax", partial(_softmax, "log_softmax"))
add_function(
    "F.softmin", lambda builder, input, dim=None: _softmax("softmax", builder, of_one("neg", builder, input), dim)
)
add_function("F.prelu", lambda builder, input, weight: apply_rule(builder, "prelu", input, weight))


@function("F.glu")
def _gated_linear_unit(builder: TraceBuilder, input: Tensor, dim: int = -1) -> Tensor:
    axis = builder.axis(input, dim)
    half, rest = divmod(input.size(axis), 2)
    if rest:
        raise pytorch_error(f"glu() cannot halve axis {axis} of {builder.describe(input)}")
    options = {} if dim == -1 else {"dim": dim}
    return add_without_macs(builder, "glu", [input], with_axis(input.shape, axis, half), **options)


def _dropout(
    operator: str, builder: TraceBuilder, input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Any:
    if not 0 <= p <= 1:
        raise pytorch_error(f"a dropout probability has to be between 0 and 1, but is {p}")
    return apply_rule(builder, operator, input, float(p), training)


add_function("F.dropout", partial(_dropout, "dropout"), keeps_memory_order=True, inplace_position=3)
add_function("F.dropout1d F.dropout2d F.dropout3d", partial(_dropout, "feature_dropout"), inplace_position=3)
add_function("F.alpha_dropout F.feature_alpha_dropout", partial(_dropout, "alpha_dropout"), inplace_position=3)


@function("F.embedding")
def _embedding(builder: TraceBuilder, input: Tensor, weight: Tensor, padding_idx: int | None = None) -> Any:
    return apply_rule(builder, "embedding", weight, input.cast("int64"))


# Pooling


def _pooling_window(rank: int, kernel_size: Any, stride: Any, padding: Any) -> list[list[int]]:
    kernel = per_axis(kernel_size, rank)
    paddings = per_axis(padding, rank)
    if any(not 0 <= amount <= size // 2 for amount, size in zip(paddings, kernel)):
        raise pytorch_error(f"a pooling's padding of {padding} must be at most half its kernel_size of {kernel_size}")
    return [kernel, kernel if stride in (None, (), []) else per_axis(stride, rank), paddings]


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


def _adaptive_sizes(rank: int, input: Tensor, output_size: Any) -> list[int]:
    if not isinstance(output_size, list | tuple):
        return per_axis(output_size, rank)
    if len(output_size) != rank:
        raise pytorch_error(f"an adaptive pooling in {rank}D cannot give the size {tuple(output_size)}")
    return [input.size(axis) if size is None else whole_number(size) for axis, size in enumerate(output_size, -rank)]


def _adaptive_average_pool(rank: int, builder: TraceBuilder, input: Tensor, output_size: Any) -> Any:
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
    options: dict[str, Any] = {"output_size": sizes}
    if rank == 3:
        options.update(stride=strides, padding=paddings)
    return add_without_macs(builder, f"max_unpool{rank}d", [input, indices], (*input.shape[:-rank], *sizes), **options)


for _rank in (1, 2, 3):
    add_function(f"F.max_pool{_rank}d max_pool{_rank}d", partial(_max_pool, _rank), is_method=False)
    add_function(f"F.avg_pool{_rank}d", partial(_average_pool, _rank))
    add_function(f"F.adaptive_avg_pool{_rank}d", partial(_adaptive_average_pool, _rank))
    add_function(f"F.adaptive_max_pool{_rank}d", partial(_adaptive_max_pool, _rank))
for _rank in (2, 3):
    add_function(f"F.max_unpool{_rank}d", partial(_max_unpool, _rank))


@function("F.unfold")
def _patches(
    builder: TraceBuilder, input: Tensor, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Any:
    """Lists the patches of an image, which lie where the windows of a pooling would."""
    batch_size, channels, *_ = input.shape
    given = {"kernel_size": kernel_size, "dilation": dilation, "padding": padding, "stride": stride}
    options = {name: per_axis(value, 2) for name, value in given.items()}
    window = {name.removesuffix("_size"): one_or_per_axis(sizes) for name, sizes in options.items()}
    positions = prod(MaxPool(**window).infer(input.shape[1:]).shape[1:])
    shape = (batch_size, channels * prod(options["kernel_size"]), positions)
    return add_without_macs(builder, "im2col", [input], shape, **options)


# Padding and resizing


@function("F.pad")
def _pad(builder: TraceBuilder, input: Tensor, pad: Any, mode: str = "constant", value: float | None = None) -> Any:
    amounts = whole_numbers(pad)
    padded_count, is_odd = divmod(len(amounts), 2)
    other_count = input.rank - padded_count
    if is_odd or other_count < 0 or mode not in _PADDING_MODES or (mode != "constant" and other_count not in (1, 2)):
        raise pytorch_error(f"a {mode} padding of {tuple(amounts)} does not suit {builder.describe(input)}")
    return apply_rule(builder, "pad", input, amounts, mode, value)


@function("F.interpolate F.upsample")
def _interpolate(
    builder: TraceBuilder,
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Any:
    rank = input.rank - 2
    if rank not in (1, 2, 3) or _INTERPOLATION_RANKS.get(mode, rank) != rank:
        raise SourceError(Code.RANK, f"a {mode} interpolation cannot take {builder.describe(input)}")
    if (size is None) == (scale_factor is None):
        raise pytorch_error("an interpolation needs either size or scale_factor")
    if align_corners is not None and mode not in _INTERPOLATION_RANKS:
        raise pytorch_error(f"align_corners cannot be set with the mode {mode}")
    given = scale_factor if size is None else size
    amounts = list(given) if isinstance(given, list | tuple) else [given] * rank
    if len(amounts) != rank:
        raise SourceError(
            Code.RANK, f"{tuple(amounts)} has no number for each spatial axis of {builder.describe(input)}"
        )
    sizes = None if size is None else whole_numbers(amounts)
    scales = None if sizes else [float(amount) for amount in amounts]
    if scales and (recompute_scale_factor or mode == "area"):
        sizes = [floor(old_size * scale) for old_size, scale in zip(input.shape[2:], scales)]
    if mode == "area":
        return _adaptive_average_pool(rank, builder, input, sizes)
    if mode in _INTERPOLATION_RANKS:
        operator = f"_upsample_{mode}{rank}d_aa" if antialias else f"upsample_{mode}{rank}d"
        return apply_rule(builder, operator, input, sizes, bool(align_corners), scales)
    operator = {"nearest": "upsample_nearest", "nearest-exact": "_upsample_nearest_exact"}[mode]
    return apply_rule(builder, f"{operator}{rank}d", input, sizes, scales)


add_function("F.upsample_nearest", partial(_interpolate, mode="nearest"))
add_function("F.upsample_bilinear", partial(_interpolate, mode="bilinear", align_corners=True))


@function("F.pixel_shuffle pixel_shuffle", is_method=False)
def _pixel_shuffle(builder: TraceBuilder, input: Tensor, upscale_factor: int) -> Any:
    return apply_rule(builder, "pixel_shuffle", input, whole_number(upscale_factor))


@function("F.pixel_unshuffle pixel_unshuffle", is_method=False)
def _pixel_unshuffle(builder: TraceBuilder, input: Tensor, downscale_factor: int) -> Any:
    return apply_rule(builder, "pixel_unshuffle", input, whole_number(downscale_factor))


@function("F.channel_shuffle channel_shuffle", is_method=False)
def _channel_shuffle(builder: TraceBuilder, input: Tensor, groups: int) -> Any:
    return apply_rule(builder, "channel_shuffle", input, whole_number(groups))
