"""The functions of layers without MACs: norms, softmax, dropout and embeddings."""

from functools import partial
from math import prod
from typing import Any

from .....layers.norm import Lrn
from ....operators import math_ops
from ....operators.tensors import Tensor, constant_tensor, derived_tensor
from ....operators.traces import TraceBuilder
from .constants import constant, from_data, values_of
from .pointwise import apply_binary, apply_unary
from .table import (
    DType,
    UnsupportedArguments,
    add_function,
    apply_rule,
    function,
    pytorch_error,
    whole_number,
    whole_numbers,
)

Weight = Tensor | None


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
    operands = [tensor for tensor in (input, *weights) if tensor is not None]
    if input.weights and all(tensor.is_static for tensor in operands):  # it standardises a kernel
        return derived_tensor(input.shape, operands)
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
    sizes = whole_numbers(normalized_shape)
    if input.is_static and list(input.shape[-len(sizes) :]) != sizes:  # for which no layer is added that would check
        raise pytorch_error(f"a layer norm over {tuple(sizes)} cannot take {builder.describe(input)}")
    return apply_rule(builder, "layer_norm", input, sizes, weight, bias, eps, False)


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


@function("transforms.normalize")
def _standardize_image(builder: TraceBuilder, tensor: Tensor, mean: Any, std: Any) -> Tensor:
    """Stands for torchvision's `normalize`, which takes a number for each channel."""
    builder.axis(tensor, -3)
    result = apply_unary("clone", builder, tensor)
    builder.set_in_place(True)  # the rest overwrites that copy
    for name, numbers in (("sub", mean), ("div", std)):
        by_channel = from_data(builder, numbers, DType(tensor.dtype))
        if not by_channel.is_constant or by_channel.rank > 1 or by_channel.value_count not in (1, tensor.size(-3)):
            raise UnsupportedArguments("other numbers than one for each channel")
        operand = constant((by_channel.value_count, 1, 1), values_of(by_channel), tensor.dtype)
        result = apply_binary(name, builder, result, operand)
    return result


# Activations with an axis or weights, dropout and embeddings


def _softmax(operator: str, builder: TraceBuilder, input: Tensor, dim: int | None = None) -> Any:
    if dim is None:
        dim = 0 if input.rank in (0, 1, 3) else 1  # as PyTorch still chooses, with a warning
    return apply_rule(builder, operator, input, whole_number(dim), None)


def _softmax_along_stated_axis(operator: str, builder: TraceBuilder, input: Tensor, dim: int | None = None) -> Any:
    if dim is None:
        raise pytorch_error(f"{operator}() needs a dim")
    return _softmax(operator, builder, input, dim)


for _name in ("softmax", "log_softmax"):
    add_function(_name, partial(_softmax_along_stated_axis, _name))
    add_function(f"F.{_name}", partial(_softmax, _name))
add_function(
    "F.softmin", lambda builder, input, dim=None: _softmax("softmax", builder, apply_unary("neg", builder, input), dim)
)
add_function("F.prelu", lambda builder, input, weight: apply_rule(builder, "prelu", input, weight))


@function("F.gumbel_softmax")
def _gumbel_softmax(
    builder: TraceBuilder, logits: Tensor, tau: Any = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1
) -> Any:
    if hard:
        raise UnsupportedArguments("hard=True")
    noise = constant_tensor(logits.shape, dtype=logits.dtype)
    noisy = apply_binary("div", builder, apply_binary("add", builder, logits, noise), tau)
    return _softmax("softmax", builder, noisy, dim)


@function("F.glu")
def _gated_linear_unit(builder: TraceBuilder, input: Tensor, dim: int = -1) -> Any:
    return apply_rule(builder, "glu", input, dim)


def _dropout(
    operator: str, builder: TraceBuilder, input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Any:
    if not 0 <= p <= 1:
        raise pytorch_error(f"a dropout probability has to be between 0 and 1, but is {p}")
    return apply_rule(builder, operator, input, float(p), training)


def _alpha_dropout(
    builder: TraceBuilder, input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False
) -> Any:
    return _dropout("alpha_dropout", builder, input, p, training)


_add_dropout = partial(add_function, inplace_position=3, hands_on_input=True)
_add_dropout("F.dropout", partial(_dropout, "dropout"), keeps_memory_order=True)
_add_dropout("F.dropout1d F.dropout2d F.dropout3d", partial(_dropout, "feature_dropout"))
_add_dropout("F.alpha_dropout F.feature_alpha_dropout", _alpha_dropout)


@function("F.embedding")
def _embedding(builder: TraceBuilder, input: Tensor, weight: Tensor, padding_idx: int | None = None) -> Any:
    if padding_idx is None:
        return apply_rule(builder, "embedding", weight, input.cast("int64"))
    return apply_rule(builder, "embedding", weight, input.cast("int64"), padding_idx % weight.size(0))
