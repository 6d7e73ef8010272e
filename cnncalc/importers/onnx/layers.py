"""ONNX's operators that have weights or windows, multiply, or work value by value."""

from typing import Any

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.options import one_or_per_axis, padding_from_pairs
from ...core.weights import WeightTensor
from ...core.window import Window, padded_window
from ...layers import LAYER_TYPES
from ...layers.activations import LeakyRelu, LogSoftmax, Softmax
from ...layers.imported.functions import Function, OtherFunction, function_named
from ...layers.imported.sequences import RmsNorm, Rnn
from ...layers.norm import BatchNorm, GroupNorm, InstanceNorm, LayerNorm, Lrn
from ..operators import einsum, math_ops, product_ops, shape_ops, spatial_ops, stated_ops, weighted_ops
from ..operators.tensors import Tensor, constant_tensor, derived_tensor, weight_tensor
from .origins import is_generated
from .rules import RULES, rule
from .values import Call

_FUNCTIONS = {"Sub": "subtract", "Mul": "multiply", "Div": "divide", "Sum": "add", "Max": "maximum", "Min": "minimum"}
_FUNCTIONS |= {"Swish": "silu", "FastGelu": "gelu", "QuickGelu": "gelu"}
_RELU6 = ((1, "min", 0), (2, "max", 6))  # Clip's inputs, its attributes before opset 11, and their values
_REDUCTIONS = {"ReduceL1": "norm", "ReduceL2": "norm", "ArgMax": "argmax", "ArgMin": "argmin"}
# A quantised operator's float counterpart, and where that one's inputs are among the scales and zero points.
_QUANTISED = {
    "QLinearConv": ("Conv", (0, 3, 8)),
    "ConvInteger": ("Conv", (0, 1)),
    "QLinearMatMul": ("MatMul", (0, 3)),
    "MatMulInteger": ("MatMul", (0, 1)),
    "DynamicQuantizeMatMul": ("Gemm", (0, 1, 4)),
    "MatMulIntegerToFloat": ("Gemm", (0, 1, 6)),
    "QGemm": ("Gemm", (0, 3, 6)),
    "QLinearAdd": ("Add", (0, 3)),
    "QLinearMul": ("Mul", (0, 3)),
    "QLinearConcat": ("Concat", range(2, 3000, 3)),
    **{f"QLinear{name}": (name, (0,)) for name in "Sigmoid LeakyRelu Softmax AveragePool GlobalAveragePool".split()},
}


@rule(" ".join(_QUANTISED))
def _quantised(call: Call) -> Tensor | list[Tensor]:
    if call.get("channels_last"):
        raise SourceError(Code.UNSUPPORTED, f"cnncalc cannot count {call.type} with channels_last")
    call.type, positions = _QUANTISED[call.type]
    call.inputs = [call.inputs[position] for position in positions if position < len(call.inputs)]
    return RULES[call.type](call)


@rule("Identity Cast CastLike Dropout QuantizeLinear")
def _unchanged(call: Call) -> list[Tensor]:
    return [call[0], constant_tensor(call[0].shape)] if call.outputs > 1 else [call[0]]


@rule("DequantizeLinear")
def _dequantised(call: Call) -> Tensor:
    tensor = call[0]
    if tensor.node or tensor.weights:
        return tensor
    return weight_tensor(WeightTensor("", tensor.shape, "parameter", "int32"))


@rule("DynamicQuantizeLinear")
def _quantised_as_it_runs(call: Call) -> list[Tensor]:
    return [call[0], constant_tensor(()), constant_tensor(())]


def _window(call: Call, kernel: tuple[int, ...]) -> dict[str, Any]:
    rank, mode = len(kernel), call.get("auto_pad", "NOTSET")
    strides, dilations = call.get("strides") or [1] * rank, call.get("dilations") or [1] * rank
    pads = call.get("pads") or [0] * 2 * rank
    if min(*kernel, *strides, *dilations, call.get("group", 1)) < 1 or not rank == len(strides) == len(pads) / 2:
        raise ValueError("its kernel, strides, dilations, pads and group do not fit together")
    pairs = [(0, 0)] * rank if mode == "VALID" else list(zip(pads[:rank], pads[rank:]))
    options: dict[str, Any] = {"stride": one_or_per_axis(strides), "dilation": one_or_per_axis(dilations)}
    if call.type == "ConvTranspose":
        extras = call.get("output_padding") or [0] * rank
        options["output_padding"] = one_or_per_axis(extras)
        if mode.startswith("SAME") or call.get("output_shape"):
            sizes = call[0].shape[2:]
            wanted = call.get("output_shape", [size * stride for size, stride in zip(sizes, strides)])[-rank:]
            full = [Window(*each).transposed_output(size) for *each, size in zip(kernel, strides, dilations, sizes)]
            totals = [size + extra - goal for size, extra, goal in zip(full, extras, wanted)]
            pairs = [(total // 2, total - total // 2)[:: 1 if mode == "SAME_UPPER" else -1] for total in totals]
    elif mode == "SAME_UPPER":
        return options | {"padding": "same"}
    elif mode == "SAME_LOWER":
        sizes = call[0].shape[2:]
        windows = [padded_window(*each, "same", size) for *each, size in zip(kernel, strides, dilations, sizes)]  # type: ignore[call-arg]
        pairs = [(each.after, each.before) for each in windows]
    return options | {"padding": padding_from_pairs(pairs)}


@rule("Conv ConvTranspose FusedConv")
def _conv(call: Call) -> Tensor:
    groups, transposed = call.get("group", 1), call.type == "ConvTranspose"
    window = _window(call, call[1].shape[2:])
    output = weighted_ops.convolve(call.graph, call[0], call[1], call.optional(2), groups, transposed, **window)
    return math_ops.elementwise(call.graph, Function.ADD, [output, call[3]]) if call.optional(3) else output


@rule("DeformConv")
def _deformable(call: Call) -> Tensor:
    sampled = stated_ops.operation(
        call.graph, OtherFunction("deform"), [call[0], call[2], *filter(None, [call.optional(4)])], call[0].shape
    )
    window = _window(call, call[1].shape[2:])
    return weighted_ops.convolve(call.graph, sampled, call[1], call.optional(3), call.get("group", 1), False, **window)


@rule("MaxPool AveragePool LpPool")
def _pool(call: Call) -> list[Tensor]:
    kernel = tuple(call.get("kernel_shape", ()))
    ceil = bool(call.get("ceil_mode")) and not call.get("auto_pad", "").startswith("SAME")
    kind = LAYER_TYPES["maxpool" if call.type == "MaxPool" else "avgpool"]
    layer = kind(**_window(call, kernel), kernel=one_or_per_axis(kernel), ceil=ceil)
    return [spatial_ops.apply_to_maps(call.graph, layer, call[0])] * 2


@rule("GlobalAveragePool GlobalMaxPool GlobalLpPool")
def _global_pool(call: Call) -> Tensor:
    kind = LAYER_TYPES["global_maxpool" if call.type == "GlobalMaxPool" else "global_avgpool"]
    return spatial_ops.apply_to_maps(call.graph, kind(keepdims=True), call[0])


@rule("Gemm FusedGemm MatMul FusedMatMul")
def _product(call: Call) -> Tensor:
    graph = call.graph
    left, right = (shape_ops.transpose(graph, call[at]) if call.get(f"trans{'AB'[at]}") else call[at] for at in (0, 1))
    if call.type == "Gemm" and call.opset < 7 and left.rank > 2:  # Caffe2 flattened it
        left = shape_ops.reshape(graph, left, (left.shape[0], -1))
    return product_ops.matmul(graph, left, right, call.optional(2))


@rule("Einsum")
def _einsum(call: Call) -> Tensor:
    return einsum.einsum(call.graph, call.get("equation", ""), call.tensors)


@rule("Attention")
def _attention(call: Call) -> Tensor:
    graph = call.graph
    if call.optional(4) or "num_heads" in call.attributes:
        raise SourceError(
            Code.UNSUPPORTED, "cnncalc cannot count Attention with a cache or with projections of its own"
        )
    if call[0].rank == 4:
        return product_ops.attend(graph, call[0], call[1], call[2], call.optional(3))
    heads = (call.get("q_num_heads"), *[call.get("kv_num_heads")] * 2)
    apart = (shape_ops.reshape(graph, each, (*each.shape[:2], count, -1)) for each, count in zip(call.tensors, heads))
    query, key, value = (shape_ops.transpose(graph, each, 1, 2) for each in apart)
    mixed = shape_ops.transpose(graph, product_ops.attend(graph, query, key, value, call.optional(3)), 1, 2)
    return shape_ops.reshape(graph, mixed, (*mixed.shape[:2], -1))


@rule("LSTM GRU RNN")
def _recurrent(call: Call) -> list[Tensor]:
    graph, batch_first = call.graph, bool(call.get("layout"))
    if call.optional(7):
        raise SourceError(Code.UNSUPPORTED, "cnncalc cannot count an LSTM with peepholes")
    (ways, _, channels), units = call[1].shape, call[2].shape[2]
    kind = LAYER_TYPES.get(call.type.lower(), Rnn)
    layer = kind(units=units, bidirectional=ways == 2, bias=bool(call.optional(3)), in_channels=channels)
    weights, states = [call[1], call[2], call.optional(3)], [call.optional(5), call.optional(6)]
    sequence = weighted_ops.apply_to_sequence(graph, layer, call[0], batch_first, weights, states)
    last = (sequence.shape[0], ways, units) if batch_first else (ways, sequence.shape[1], units)
    apart = shape_ops.reshape(graph, sequence, (*sequence.shape[:2], ways, units))
    lasts = [weighted_ops.last_state(graph, sequence, last) for _ in range(call.outputs - 1)]
    return [apart if batch_first else shape_ops.transpose(graph, apart, 1, 2), *lasts]


def _affine(call: Call) -> list[Tensor | None]:
    """ONNX needs a scale, so an exporter makes one of ones for a norm that learns none."""
    made_up = all(is_generated(each.name) for each in call[1].weights) and call.value(1).is_all(1) is not False
    return [None, None] if made_up and not call[1].node and call.graph.is_from_pytorch else [call[1], call.optional(2)]


@rule("BatchNormalization")
def _batch_norm(call: Call) -> list[Tensor]:
    if call[0].node is None:  # a kernel is being standardised
        return [derived_tensor(call[0].shape, [call[0], *filter(None, _affine(call))]), *[call[3]] * 4]
    return [
        weighted_ops.channel_norm(call.graph, BatchNorm, call[0], [*_affine(call), call[3], call[4]]),
        *[call[3]] * 4,
    ]


@rule("InstanceNormalization")
def _instance_norm(call: Call) -> Tensor:
    return weighted_ops.channel_norm(call.graph, InstanceNorm, call[0], _affine(call))


@rule("GroupNormalization")
def _group_norm(call: Call) -> Tensor:
    # Before opset 21 the weights were for each group, and exporters disagreed.
    weights = [each and derived_tensor([call[0].size(1)], [each]) for each in _affine(call)]
    return weighted_ops.channel_norm(call.graph, GroupNorm, call[0], weights, groups=call.get("num_groups"))


@rule("LayerNormalization RMSNormalization SimplifiedLayerNormalization")
def _layer_norm(call: Call) -> list[Tensor]:
    axis, (scale, shift) = call.graph.axis(call[0], call.get("axis", -1)), _affine(call)
    sizes = call[1].shape if call[1].rank == call[0].rank - axis else call[0].shape[axis:]
    statistics = constant_tensor(call[0].shape[:axis] + (1,) * len(sizes))
    kind = LayerNorm if call.type == "LayerNormalization" else RmsNorm
    return [weighted_ops.layer_norm(call.graph, kind, call[0], sizes, scale, shift), statistics, statistics]


@rule("LRN")
def _lrn(call: Call) -> Tensor:
    return math_ops.unary(call.graph, Lrn(size=call.get("size", 5)), call[0])


@rule("PRelu")
def _prelu(call: Call) -> Tensor:
    return weighted_ops.prelu(call.graph, call[0], call[1])


@rule("LeakyRelu")
def _leaky_relu(call: Call) -> Tensor:
    return math_ops.unary(call.graph, LeakyRelu(slope=call.attributes.get("alpha", 0.01)), call[0])


@rule("Softmax LogSoftmax")
def _softmax(call: Call) -> Tensor:
    type = Softmax if call.type == "Softmax" else LogSoftmax
    return math_ops.softmax(call.graph, type, call[0], call.get("axis", -1 if call.opset >= 13 else 1))


@rule("Clip")
def _clip(call: Call) -> Tensor:
    bounds = [
        call.attributes.get(name) == bound or (call.optional(at) and call.value(at).is_all(bound))
        for at, name, bound in _RELU6
    ]
    function = "relu6" if all(bounds) else "clamp" if any(each.node for each in call.tensors[1:]) else "hardtanh"
    return _function(call, function, call.tensors)


@rule(
    "Relu Sigmoid Tanh Elu Selu Celu Gelu FastGelu QuickGelu Swish Mish HardSwish HardSigmoid Softplus "
    "Softsign ThresholdedRelu Shrink Abs Neg Sign Exp Log Sqrt Reciprocal Erf Floor Ceil Round Sin Cos Tan Asin Acos "
    "Atan Sinh Cosh Asinh Acosh Atanh Not IsNaN IsInf BitwiseNot "
    "Add Sub Mul Div Pow Mod Sum Mean Max Min Where Equal Less Greater LessOrEqual GreaterOrEqual And Or Xor BitShift "
    "BitwiseAnd BitwiseOr BitwiseXor ImageScaler Affine ParametricSoftplus ScaledTanh",
)
def _elementwise(call: Call) -> Tensor:
    tensors = call.tensors
    if call.get("broadcast") and "axis" in call.attributes:  # before opset 7
        ones = (1,) * (call[0].rank - call.get("axis") - call[1].rank)
        tensors[1] = shape_ops.reshape(call.graph, call[1], call[1].shape + ones)
    return _function(call, _FUNCTIONS.get(call.type, call.type.lower()), tensors)


def _function(call: Call, name: str, tensors: list[Tensor]) -> Tensor:
    layer_type = LAYER_TYPES.get(name)
    if layer_type and layer_type.role == "activation" and all(tensor.is_constant for tensor in tensors[1:]):
        return math_ops.unary(call.graph, layer_type(), tensors[0])
    return math_ops.elementwise(call.graph, function_named(name), tensors)


@rule(
    "ReduceMean ReduceSum ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp "
    "ReduceSumSquare ArgMax ArgMin",
)
def _reduce(call: Call) -> Tensor:
    axes = [call.get("axis", 0)] if call.type.startswith("Arg") else call.numbers(1, "axes")
    if not axes and call.get("noop_with_empty_axes"):
        return call[0]
    arguments = {"order": int(call.type[-1])} if call.type in ("ReduceL1", "ReduceL2") else {}
    function = _REDUCTIONS.get(call.type, call.type.removeprefix("Reduce").lower())
    return math_ops.reduce(
        call.graph, function_named(function), call[0], axes, bool(call.get("keepdims", 1)), **arguments
    )
