"""The rules of operators with MACs: convolutions, matrix products, attention and recurrent layers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.layer import Layer
from ....core.options import exact_number, one_or_per_axis
from ....layers.imported.functions import Function, OtherFunction
from ....layers.imported.sequences import Rnn
from ....layers.recurrent import Gru, Lstm
from ...operators import math_ops, product_ops, shape_ops, stated_ops, weighted_ops
from ...operators.tensors import Tensor, rearranged_tensor
from ...operators.traces import TraceBuilder
from .table import add_rule, rule

# Convolutions


def _conv(builder: TraceBuilder, tensor: Tensor, kernel: Tensor, bias: Tensor | None, *options: Any) -> Tensor:
    stride, padding, dilation, groups = options
    window = _window_options(stride, padding, dilation, groups)
    return weighted_ops.convolve(builder, tensor, kernel, bias, groups, transposed=False, **window)


def _conv_transpose(
    builder: TraceBuilder, tensor: Tensor, kernel: Tensor, bias: Tensor | None, *options: Any
) -> Tensor:
    stride, padding, output_padding, groups, dilation = options
    window = _window_options(stride, padding, dilation, groups)
    window["output_padding"] = one_or_per_axis(output_padding)
    return weighted_ops.convolve(builder, tensor, kernel, bias, groups, transposed=True, **window)


def check_kernel(builder: TraceBuilder, rank: int, kernel: Tensor) -> None:
    """Refuses a kernel that has not `rank` spatial axes, such as that of `Conv1d(4, 2, (3, 3))`."""
    if kernel.rank != rank + 2:
        raise SourceError(Code.RANK, f"a kernel of {builder.describe(kernel)} does not suit a {rank}D convolution")


def _with_rank(
    rank: int, convolve: Callable[..., Tensor], builder: TraceBuilder, tensor: Tensor, kernel: Tensor, *options: Any
) -> Tensor:
    check_kernel(builder, rank, kernel)
    return convolve(builder, tensor, kernel, *options)


for _rank in (1, 2, 3):
    add_rule(f"conv{_rank}d", partial(_with_rank, _rank, _conv), is_product=True)
    add_rule(f"conv_transpose{_rank}d", partial(_with_rank, _rank, _conv_transpose), is_product=True)


@rule("convolution _convolution", is_product=True)
def _convolution(builder: TraceBuilder, tensor: Tensor, kernel: Tensor, bias: Tensor | None, *options: Any) -> Tensor:
    stride, padding, dilation, transposed, output_padding, groups, *_ = options
    if transposed:
        return _conv_transpose(builder, tensor, kernel, bias, stride, padding, output_padding, groups, dilation)
    return _conv(builder, tensor, kernel, bias, stride, padding, dilation, groups)


def _window_options(stride: list[int], padding: list[int] | str, dilation: list[int], groups: int) -> dict[str, Any]:
    """Converts a convolution's options. Those that a layer would take but PyTorch would not are refused as it does."""
    if min(*stride, *dilation, groups) < 1:
        raise ValueError("a convolution's stride, dilation and groups must be positive")
    is_strided_same = padding == "same" and max(stride) > 1
    is_negative = isinstance(padding, list) and min(padding) < 0
    if is_strided_same or is_negative:
        raise ValueError(f"PyTorch refuses a convolution with padding={padding!r} and stride={stride}")
    return {
        "stride": one_or_per_axis(stride),
        "dilation": one_or_per_axis(dilation),
        "padding": padding if isinstance(padding, str) else one_or_per_axis(padding),
    }


@rule("deform_conv2d", is_product=True)
def _deformable_conv(
    builder: TraceBuilder, tensor: Tensor, kernel: Tensor, offset: Tensor, mask: Tensor, bias: Tensor, *options: Any
) -> Tensor:
    """Adds a sampling at the offsets, and then a plain convolution. torchvision passes zeros for a missing bias."""
    stride_h, stride_w, padding_h, padding_w, dilation_h, dilation_w, groups, *_ = options
    window = ([stride_h, stride_w], [padding_h, padding_w], [dilation_h, dilation_w])
    sampled = stated_ops.operation(builder, OtherFunction("deform"), [tensor, offset, mask], tensor.shape)
    return _conv(builder, sampled, kernel, bias if bias.weights else None, *window, groups)


# Matrix products

add_rule("matmul mm bmm", product_ops.matmul, is_product=True)
add_rule("mv dot vdot", product_ops.matmul)


@rule("linear", is_product=True)
def _linear(builder: TraceBuilder, tensor: Tensor, matrix: Tensor, bias: Tensor | None) -> Tensor:
    has_fixed_weights = bool(matrix.weights) and matrix.rank == 2 and (bias is None or bias.is_static)
    if has_fixed_weights and not tensor.is_empty:
        return weighted_ops.linear(builder, tensor, matrix, bias)
    if matrix.rank > 1:
        matrix = shape_ops.transpose(builder, matrix)
    return product_ops.matmul(builder, tensor, matrix, bias)


@rule("addmm baddbmm", is_product=True)
@rule("addmv")
def _add_product(builder: TraceBuilder, bias: Tensor, left: Tensor, right: Tensor, *options: Any) -> Tensor:
    """Computes beta × bias + alpha × (left @ right)."""
    *_, beta, alpha = options
    if alpha == beta == 1:
        return product_ops.matmul(builder, left, right, bias)
    product = _scaled(builder, product_ops.matmul(builder, left, right), alpha)
    if beta == 0:
        return product
    scale = {} if beta == 1 else {"alpha": exact_number(beta)}
    return math_ops.elementwise(builder, Function.ADD, [product, bias], **scale)


def _scaled(builder: TraceBuilder, tensor: Tensor, factor: float) -> Tensor:
    return tensor if factor == 1 else math_ops.elementwise(builder, Function.MULTIPLY, [tensor, factor])


@rule("bilinear", is_product=True)
def _bilinear(builder: TraceBuilder, left: Tensor, right: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Multiplies the weights by the left operand, which gives a matrix for each sample, and that by the right one."""
    units, left_features, right_features = weight.shape
    matrices = weighted_ops.linear(
        builder, left, rearranged_tensor((units * right_features, left_features), [weight]), None
    )
    matrices = shape_ops.reshape(builder, matrices, (*left.shape[:-1], units, right_features))
    columns = product_ops.matmul(builder, matrices, shape_ops.unsqueeze(builder, right, [-1]))
    product = shape_ops.squeeze(builder, columns, [-1])
    if bias is None:
        return product
    return math_ops.elementwise(builder, Function.ADD, [product, bias])


@rule("cdist", is_product=True)
def _distances(builder: TraceBuilder, left: Tensor, right: Tensor, order: float, *_: Any) -> Tensor:
    """Counts a MAC for each feature of each pair, as in an RBF layer. The last layer tells it from a product."""
    products = product_ops.matmul(builder, left, shape_ops.transpose(builder, right))
    return math_ops.elementwise(builder, OtherFunction("cdist"), [products], order=exact_number(order))


@rule("scaled_dot_product_attention", is_product=True)
def _attention(
    builder: TraceBuilder, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, *options: Any
) -> Tensor:
    dropout, causal, scale, *_ = options
    not_understood = (("dropout_p", str(dropout)),) if dropout else ()
    return product_ops.attend(
        builder, query, key, value, mask, causal=causal, scale=scale, dropout=dropout, not_understood=not_understood
    )


# Recurrent layers


def _recurrent(
    layer_type: type[Layer], builder: TraceBuilder, tensor: Tensor, *arguments: Any, **options: Any
) -> list[Tensor] | None:
    """Adds a recurrent layer, and returns its sequence and its last states."""
    is_packed = isinstance(arguments[2], list)  # the weights come one later, after the size of the batch at each step
    if is_packed:
        return _packed_recurrent(layer_type, builder, tensor, *arguments, **options)
    states, weights, has_bias, layer_count, dropout, _, bidirectional, batch_first = arguments
    if isinstance(states, Tensor):
        states = [states]
    has_projections = states[0].shape != states[-1].shape
    if has_projections:
        return None
    input_weights, state_weights, *_ = weights
    layer = layer_type(
        units=state_weights.size(1),
        in_channels=input_weights.size(1),
        layers=layer_count,
        bidirectional=bidirectional,
        bias=has_bias,
        dropout=dropout,
        **options,
    )
    sequence = weighted_ops.apply_to_sequence(builder, layer, tensor, batch_first, weights, states)
    return [sequence, *[weighted_ops.last_state(builder, sequence, state.shape) for state in states]]


def _packed_recurrent(
    layer_type: type[Layer], builder: TraceBuilder, steps: Tensor, batch_sizes: Tensor, *arguments: Any, **options: Any
) -> list[Tensor] | None:
    """Adds a recurrent layer on a packed sequence, if that holds one sample."""
    if batch_sizes.value_count != steps.size(0):
        return None
    batch_first = True
    batch = shape_ops.unsqueeze(builder, steps, [0])
    outputs = _recurrent(layer_type, builder, batch, *arguments, batch_first, **options)
    if outputs is None:
        return None
    sequence, *states = outputs
    return [shape_ops.squeeze(builder, sequence, [0]), *states]


add_rule("lstm", partial(_recurrent, Lstm), is_product=True)
add_rule("gru", partial(_recurrent, Gru), is_product=True)
add_rule("rnn_tanh", partial(_recurrent, Rnn), is_product=True)
add_rule("rnn_relu", partial(_recurrent, Rnn, state_activation="relu"), is_product=True)
