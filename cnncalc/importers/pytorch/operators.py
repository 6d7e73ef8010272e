"""What each of PyTorch's operators stands for. A rule takes the graph and the operator's arguments, in their order.

An operator that is neither here nor in `kinds` is taken apart if PyTorch composes it of others, or is an error.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ...core.layer import Layer
from ...core.options import one_or_per_axis
from ...layers import LAYER_TYPES
from ...layers.activations import Dropout, LeakyRelu, LogSoftmax, Softmax
from ...layers.imported.functions import Function, OtherFunction
from ...layers.imported.sequences import RmsNorm, Rnn
from ...layers.norm import BatchNorm, GroupNorm, InstanceNorm, LayerNorm
from ...layers.recurrent import Gru, Lstm
from ..operators import index_ops, join_ops, math_ops, product_ops, shape_ops, spatial_ops, stated_ops, weighted_ops
from ..operators.tensors import Tensor, derived_tensor
from ..operators.traces import TraceBuilder

Rule = Callable[..., Any]  # gives a tensor, several, or NotImplemented to have the operator taken apart
R = TypeVar("R", bound=Rule)
RULES: dict[str, Rule] = {}
PRODUCTS: set[str] = set()  # whose MACs count even when no operand depends on the input
CHECKED: set[str] = set()  # whose layers check all that PyTorch does, so that its slow shape functions need not run


def rule(names: str, product: bool = False, checked: bool = False) -> Callable[[R], R]:
    def register(function: R) -> R:
        RULES.update(dict.fromkeys(names.split(), function))
        PRODUCTS.update(names.split() if product else ())
        CHECKED.update(names.split() if product or checked else ())
        return function

    return register


@rule("conv1d conv2d conv3d", product=True)
def _conv(graph: TraceBuilder, tensor: Tensor, kernel: Tensor, bias: Tensor | None, *options: Any) -> Tensor:
    stride, padding, dilation, groups = options
    return _convolution(graph, tensor, kernel, bias, stride, padding, dilation, False, [0], groups)


@rule("conv_transpose1d conv_transpose2d conv_transpose3d", product=True)
def _conv_transpose(graph: TraceBuilder, tensor: Tensor, kernel: Tensor, bias: Tensor | None, *options: Any) -> Tensor:
    stride, padding, output_padding, groups, dilation = options
    return _convolution(graph, tensor, kernel, bias, stride, padding, dilation, True, output_padding, groups)


@rule("convolution _convolution", product=True)
def _convolution(graph: TraceBuilder, tensor: Tensor, kernel: Tensor, bias: Tensor | None, *options: Any) -> Tensor:
    stride, padding, dilation, transposed, output_padding, groups = options[:6]
    if min(*stride, *dilation, groups) < 1:
        raise ValueError("a convolution's stride, dilation and groups must be positive")
    if (padding == "same" and max(stride) > 1) or (not isinstance(padding, str) and min(padding) < 0):
        raise ValueError(f"PyTorch refuses a convolution with padding={padding!r} and stride={stride}")
    window = {"stride": one_or_per_axis(stride), "dilation": one_or_per_axis(dilation)}
    window |= {"padding": padding if isinstance(padding, str) else one_or_per_axis(padding)}
    window |= {"output_padding": one_or_per_axis(output_padding)} if transposed else {}
    return weighted_ops.convolve(graph, tensor, kernel, bias, groups, transposed, **window)


@rule("linear", product=True)
def _linear(graph: TraceBuilder, tensor: Tensor, matrix: Tensor, bias: Tensor | None) -> Tensor:
    if matrix.node is None and matrix.weights and matrix.rank == 2 and not tensor.is_empty and not (bias and bias.node):
        return weighted_ops.linear(graph, tensor, matrix, bias)
    return product_ops.matmul(graph, tensor, shape_ops.transpose(graph, matrix) if matrix.rank > 1 else matrix, bias)


@rule("addmm baddbmm", product=True)
@rule("addmv")
def _add_product(graph: TraceBuilder, bias: Tensor, left: Tensor, right: Tensor, *_: Any) -> Tensor:
    return product_ops.matmul(graph, left, right, bias)


@rule("bilinear", product=True)
def _bilinear(graph: TraceBuilder, left: Tensor, right: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    units, rows, columns = weight.shape
    half = weighted_ops.linear(graph, left, derived_tensor((units * columns, rows), [weight]), None)
    half = shape_ops.reshape(graph, half, (*left.shape[:-1], units, columns))
    product = product_ops.matmul(graph, half, shape_ops.reshape(graph, right, (*right.shape, 1)))
    product = shape_ops.reshape(graph, product, product.shape[:-1])
    return math_ops.elementwise(graph, Function.ADD, [product, bias]) if bias else product


@rule("cdist", product=True)
def _distances(graph: TraceBuilder, left: Tensor, right: Tensor, *_: Any) -> Tensor:
    """As an RBF layer, a MAC for each feature of each pair."""
    return product_ops.matmul(graph, left, shape_ops.transpose(graph, right))


@rule("deform_conv2d", product=True)
def _deformable(
    graph: TraceBuilder, tensor: Tensor, kernel: Tensor, offset: Tensor, mask: Tensor, bias: Tensor, *rest: Any
) -> Any:
    sampled = stated_ops.operation(graph, OtherFunction("deform"), [tensor, offset, mask], tensor.shape)
    return _conv(graph, sampled, kernel, bias if bias.weights else None, rest[:2], rest[2:4], rest[4:6], rest[6])


@rule("scaled_dot_product_attention", product=True)
def _attention(graph: TraceBuilder, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, *_: Any) -> Tensor:
    return product_ops.attend(graph, query, key, value, mask)


def _recurrent(kind: type[Layer], graph: TraceBuilder, tensor: Tensor, states: Any, weights: Any, *options: Any) -> Any:
    bias, layers, _, _, bidirectional, batch_first = options
    if isinstance(bias, list):  # a packed sequence, whose second argument is the size of the batch at each step
        if states.value_count != tensor.shape[0]:
            return NotImplemented
        steps = shape_ops.reshape(graph, tensor, (1, *tensor.shape))
        made = _recurrent(kind, graph, steps, weights, *options, True)
        return made if made is NotImplemented else [shape_ops.reshape(graph, made[0], made[0].shape[1:]), *made[1:]]
    states = states if isinstance(states, list) else [states]
    if states[0].shape != states[-1].shape:  # it has projections
        return NotImplemented
    layer = kind(
        units=weights[1].shape[1],
        layers=layers,
        bidirectional=bidirectional,
        bias=bias,
        in_channels=weights[0].shape[1],
    )
    sequence = weighted_ops.apply_to_sequence(graph, layer, tensor, batch_first, weights, states)
    return [sequence, *[weighted_ops.last_state(graph, sequence, each.shape) for each in states]]


@rule("batch_norm", checked=True)
def _batch_norm(graph: TraceBuilder, tensor: Tensor, *arguments: Any) -> Tensor:
    return weighted_ops.channel_norm(graph, BatchNorm, tensor, arguments[:4])


@rule("instance_norm", checked=True)
def _instance_norm(graph: TraceBuilder, tensor: Tensor, *arguments: Any) -> Tensor:
    return weighted_ops.channel_norm(graph, InstanceNorm, tensor, arguments[:4])


@rule("group_norm", checked=True)
def _group_norm(graph: TraceBuilder, tensor: Tensor, groups: int, *arguments: Any) -> Tensor:
    return weighted_ops.channel_norm(graph, GroupNorm, tensor, arguments[:2], groups=groups)


@rule("layer_norm", checked=True)
def _layer_norm(
    graph: TraceBuilder, tensor: Tensor, sizes: list[int], scale: Tensor | None, shift: Any, *_: Any
) -> Tensor:
    return weighted_ops.layer_norm(graph, LayerNorm, tensor, sizes, scale, shift)


@rule("rms_norm", checked=True)
def _rms_norm(graph: TraceBuilder, tensor: Tensor, sizes: list[int], scale: Tensor | None, *_: Any) -> Tensor:
    return weighted_ops.layer_norm(graph, RmsNorm, tensor, sizes, scale, None)


@rule("leaky_relu")
def _leaky_relu(graph: TraceBuilder, tensor: Tensor, slope: float) -> Tensor:
    return math_ops.unary(graph, LeakyRelu(slope=slope), tensor)


def _pool(
    type: str, rank: int, graph: TraceBuilder, tensor: Tensor, kernel: Any, stride: Any, padding: Any, *rest: Any
) -> Tensor:
    dilation, ceil = rest[:2] if type == "maxpool" else ([1], rest[0])
    if min(*kernel, *stride, *dilation) < 1:
        raise ValueError("a pooling's kernel, stride and dilation must be positive")
    window = {"kernel": kernel, "stride": stride or kernel, "padding": padding, "dilation": dilation}
    layer = LAYER_TYPES[type](ceil=ceil, **{name: one_or_per_axis(sizes) for name, sizes in window.items()})
    return spatial_ops.apply_to_maps(graph, layer, tensor, rank)


def _adaptive(kind: str, rank: int, graph: TraceBuilder, tensor: Tensor, sizes: list[int]) -> Tensor:
    if set(sizes) == {1}:
        return spatial_ops.apply_to_maps(graph, LAYER_TYPES[f"global_{kind}pool"](keepdims=True), tensor, rank)
    return spatial_ops.apply_to_maps(
        graph, LAYER_TYPES[f"adaptive_{kind}pool"](size=one_or_per_axis(sizes)), tensor, rank
    )


def _with_indices(pool: Rule, graph: TraceBuilder, *arguments: Any) -> list[Tensor]:
    return [pool(graph, *arguments)] * 2


def _upsample(mode: str, graph: TraceBuilder, tensor: Tensor, sizes: list[int] | None, *rest: Any) -> Tensor:
    return spatial_ops.resize(graph, tensor, sizes=sizes or (), scales=() if sizes else rest[-1], mode=mode)


@rule("pad constant_pad_nd")
def _pad(graph: TraceBuilder, tensor: Tensor, amounts: list[int], *rest: Any) -> Tensor:
    mode, value = rest if isinstance(rest[0], str) else ("constant", rest[0])
    if mode in ("reflect", "circular"):
        _check_margins(tensor, amounts, mode)
    pairs = list(zip(amounts[::2], amounts[1::2]))
    return spatial_ops.pad(graph, tensor, [*pairs, *[(0, 0)] * tensor.rank][: tensor.rank][::-1], mode, value or 0)


def _check_margins(tensor: Tensor, amounts: list[int], mode: str) -> None:
    """These modes copy positions of the tensor itself, of which there must be enough."""
    for position, amount in enumerate(amounts[: 2 * tensor.rank]):
        size = tensor.size(-1 - position // 2)
        if amount > size or (amount == size and mode == "reflect"):
            raise ValueError(f"a {mode} padding of {amount} is too large for an axis of {size}")


@rule("dropout feature_dropout alpha_dropout feature_alpha_dropout", checked=True)
def _dropout(graph: TraceBuilder, tensor: Tensor, rate: float, _: bool) -> Tensor:
    return math_ops.unary(graph, Dropout(rate=rate), tensor) if rate else tensor


@rule("view reshape")
def _reshape(graph: TraceBuilder, tensor: Tensor, sizes: Any) -> Any:
    return shape_ops.reshape(graph, tensor, sizes) if isinstance(sizes, list) else tensor  # or else it is a dtype


@rule("copy")
def _copy(graph: TraceBuilder, target: Tensor, source: Tensor, *_: Any) -> Tensor:
    return (
        source if source.shape == target.shape else stated_ops.operation(graph, Function.EXPAND, [source], target.shape)
    )


def _rearrange(type: str, option: str, graph: TraceBuilder, tensor: Tensor, count: int) -> Any:
    fits = tensor.rank == 4 or type == "channel_shuffle"
    return spatial_ops.apply_to_maps(graph, LAYER_TYPES[type](**{option: count}), tensor) if fits else NotImplemented


rule("matmul mm bmm", product=True)(product_ops.matmul)
rule("mv dot vdot")(product_ops.matmul)
rule("lstm", product=True)(partial(_recurrent, Lstm))
rule("rnn_tanh rnn_relu", product=True)(partial(_recurrent, Rnn))
rule("gru", product=True)(partial(_recurrent, Gru))
rule("embedding", checked=True)(lambda graph, table, indices, *_: weighted_ops.look_up(graph, table, indices))
rule("prelu", checked=True)(weighted_ops.prelu)
rule("softmax _softmax", checked=True)(lambda graph, tensor, axis, _: math_ops.softmax(graph, Softmax, tensor, axis))
rule("log_softmax", checked=True)(lambda graph, tensor, axis, _: math_ops.softmax(graph, LogSoftmax, tensor, axis))
rule("flatten")(shape_ops.flatten)
rule("unbind")(index_ops.unstack)
rule("permute")(shape_ops.permute)
rule("transpose")(shape_ops.transpose)
rule("t")(lambda graph, tensor: shape_ops.transpose(graph, tensor, 0, -1) if tensor.rank > 1 else tensor)
rule("slice")(lambda graph, tensor, axis, *part: index_ops.slice_axis(graph, tensor, axis, slice(*part)))
rule("select")(index_ops.slice_axis)
rule("split unsafe_split split_with_sizes")(
    lambda graph, tensor, sizes, axis: index_ops.split(graph, tensor, axis, sizes)
)
rule("cat")(join_ops.concat)
rule("stack")(join_ops.stack)
rule("pixel_shuffle")(partial(_rearrange, "pixel_shuffle", "factor"))
rule("pixel_unshuffle")(partial(_rearrange, "pixel_unshuffle", "factor"))
rule("channel_shuffle")(partial(_rearrange, "channel_shuffle", "groups"))
for _rank, _mode in enumerate(("linear", "bilinear", "trilinear"), 1):
    _maximum = RULES[f"max_pool{_rank}d"] = partial(_pool, "maxpool", _rank)
    RULES[f"max_pool{_rank}d_with_indices"] = partial(_with_indices, _maximum)
    RULES[f"avg_pool{_rank}d"] = partial(_pool, "avgpool", _rank)
    RULES[f"adaptive_max_pool{_rank}d"] = partial(_with_indices, partial(_adaptive, "max", _rank))
    rule(f"adaptive_avg_pool{_rank}d", checked=True)(partial(_adaptive, "avg", _rank))
    rule(f"upsample_nearest{_rank}d _upsample_nearest_exact{_rank}d", checked=True)(partial(_upsample, "nearest"))
    rule(f"upsample_{_mode}{_rank}d _upsample_{_mode}{_rank}d_aa", checked=True)(partial(_upsample, _mode))
rule("upsample_bicubic2d _upsample_bicubic2d_aa", checked=True)(partial(_upsample, "bicubic"))
