"""Functions with MACs: convolutions and matrix products."""

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any

from .....core.codes import Code
from .....core.errors import SourceError
from ....operators import einsum, shape_ops
from ....operators.tensors import Tensor, derived_tensor
from ....operators.traces import TraceBuilder
from ....pytorch.rules.products import check_kernel
from .pointwise import apply_binary
from .table import (
    UnsupportedArguments,
    add_function,
    apply_rule,
    function,
    per_axis,
    pytorch_error,
    tensor_argument,
    whole_number,
)


def _check_bias(builder: TraceBuilder, bias: Tensor | None, outputs: int) -> None:
    if bias is not None and bias.is_static and bias.value_count not in (1, outputs):
        raise pytorch_error(f"a bias of {builder.describe(bias)} does not suit {outputs} outputs")


def _convolve(
    rank: int,
    builder: TraceBuilder,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Any:
    check_kernel(builder, rank, weight)
    _check_bias(builder, bias, weight.size(0))
    padding = padding if isinstance(padding, str) else per_axis(padding, rank)
    window = (per_axis(stride, rank), padding, per_axis(dilation, rank))
    return apply_rule(builder, f"conv{rank}d", input, weight, bias, *window, whole_number(groups))


def _convolve_transposed(
    rank: int,
    builder: TraceBuilder,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
) -> Any:
    check_kernel(builder, rank, weight)
    _check_bias(builder, bias, weight.size(1) * whole_number(groups))
    window = [per_axis(option, rank) for option in (stride, padding, output_padding)]
    return apply_rule(builder, f"conv_transpose{rank}d", input, weight, bias, *window, groups, per_axis(dilation, rank))


for _rank in (1, 2, 3):
    add_function(f"F.conv{_rank}d conv{_rank}d", partial(_convolve, _rank), is_method=False)
    add_function(f"F.conv_transpose{_rank}d", partial(_convolve_transposed, _rank))


@function("torchvision.deform_conv2d")
def _convolve_at_offsets(
    builder: TraceBuilder, input: Tensor, weight: Tensor, offset: Tensor, mask: Tensor, bias: Tensor, *options: int
) -> Any:
    output = apply_rule(builder, "deform_conv2d", input, weight, offset, mask, bias, *options)
    *_, offset_groups, _ = options
    offset_shape = (input.size(0), 2 * offset_groups * prod(weight.shape[2:]), *output.shape[2:])
    if offset.shape != offset_shape:
        raise pytorch_error(
            f"a deformable convolution needs offsets of {offset_shape}, but gets {builder.describe(offset)}"
        )
    return output


@function("F.linear")
def linear(builder: TraceBuilder, input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Any:
    _check_bias(builder, bias, weight.size(0))
    return apply_rule(builder, "linear", input, weight, bias)


@function("F.bilinear")
def _bilinear(builder: TraceBuilder, input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Any:
    return apply_rule(builder, "bilinear", input1, input2, weight, bias)


@function("matmul")
def _matmul(builder: TraceBuilder, input: Tensor, other: Tensor) -> Any:
    return apply_rule(builder, "matmul", input, tensor_argument(other))


def _product_of_rank(name: str, rank: int, builder: TraceBuilder, input: Tensor, mat2: Tensor) -> Any:
    if not input.rank == mat2.rank == rank or input.shape[:-2] != mat2.shape[:-2]:
        operands = f"{builder.describe(input)} and {builder.describe(mat2)}"
        raise SourceError(Code.RANK, f"{name}() cannot multiply {operands}", "matmul() takes any rank, and broadcasts")
    return _matmul(builder, input, mat2)


add_function("mm", partial(_product_of_rank, "mm", 2))
add_function("bmm", partial(_product_of_rank, "bmm", 3))


@function("mv dot")
def _product_with_vector(builder: TraceBuilder, input: Tensor, vector: Tensor) -> Any:
    if input.is_static and vector.is_static and input.size(-1) == vector.size(0):
        return derived_tensor(input.shape[:-1], [input, vector])  # as in a spectral norm, which has no MACs
    return _matmul(builder, input, vector)


@function("addmm baddbmm")
def _add_product(
    builder: TraceBuilder, input: Tensor, left: Tensor, right: Tensor, *, beta: Any = 1, alpha: Any = 1
) -> Any:
    return apply_rule(builder, "addmm", input, left, right, beta, alpha)


@function("cdist", is_method=False)
def _distances(builder: TraceBuilder, x1: Tensor, x2: Tensor, p: float = 2.0) -> Any:
    return apply_rule(builder, "cdist", x1, x2, p)


@function("einsum", is_method=False, may_leave_gaps=True)
def product_of_two(builder: TraceBuilder, equation: str, *operands: Any) -> Any:
    """Multiplies two tensors as PyTorch does: by a batch of matrix products, or value by value if no axis is summed."""
    tensors = operands[0] if isinstance(operands[0], list | tuple) else operands
    left, right = tensors
    parsed = einsum.parse_equation(builder.name_for("einsum"), equation, [left.rank, right.rank])
    left_axes, right_axes = parsed.operands
    sizes = dict(zip(left_axes, left.shape)) | dict(zip(right_axes, right.shape))
    shared = [axis for axis in left_axes if axis in right_axes]
    is_plain = (
        len(set(left_axes)) == left.rank
        and len(set(right_axes)) == right.rank
        and all(axis in shared or axis in parsed.result for axis in sizes)
    )
    if not is_plain:
        raise UnsupportedArguments("a diagonal, or a sum within one operand")
    if any(left.size(left_axes.index(axis)) != sizes[axis] for axis in shared):
        if 1 in (*left.shape[1:], *right.shape[1:]):
            raise UnsupportedArguments("operands that may broadcast")
        return einsum.einsum(builder, equation, tensors)  # which reports the error
    summed = [axis for axis in shared if axis not in parsed.result and sizes[axis] > 1]
    batch = [axis for axis in parsed.result if axis in shared]
    rows = [axis for axis in parsed.result if axis not in right_axes]
    columns = [axis for axis in parsed.result if axis not in left_axes]
    product_axes = [*batch, *rows, *columns]
    left_matrices = _grouped(builder, left, left_axes, [batch, rows, summed])
    right_matrices = _grouped(builder, right, right_axes, [batch, summed, columns])
    if summed:
        product = _matmul(builder, left_matrices, right_matrices)
    else:
        product = apply_binary("mul", builder, left_matrices, right_matrices)
    product = shape_ops.reshape(builder, product, [sizes[axis] for axis in product_axes])
    return shape_ops.permute(builder, product, [product_axes.index(axis) for axis in parsed.result])


def _grouped(builder: TraceBuilder, tensor: Tensor, axes: str, groups: Sequence[Sequence[str]]) -> Tensor:
    """Makes one axis of each group of an operand's axes. Any axis that no group has is of size 1."""
    order = [axes.index(axis) for group in groups for axis in group]
    order += [axis for axis in range(tensor.rank) if axis not in order]
    shape = [prod(tensor.size(axes.index(axis)) for axis in group) for group in groups]
    return shape_ops.reshape(builder, shape_ops.permute(builder, tensor, order), shape)
