"""ONNX's operators that have weights or windows, multiply, or work value by value."""

from collections import Counter
from math import prod
from typing import Any

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.weights import WeightTensor
from ...core.window import Window, padded_window
from ...layers import LAYER_TYPES
from ...layers.activations import LeakyRelu
from ...layers.general import RmsNorm, Rnn
from ...layers.norm import BatchNorm, GroupNorm, InstanceNorm, LayerNorm, Lrn
from ..operators import math_ops, shape_ops, weighted_ops
from ..operators.shape_ops import margins, tidy
from ..operators.tensors import Tensor, static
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


@rule("Identity Cast CastLike Dropout QuantizeLinear", fits_any_size=True)
def _unchanged(call: Call) -> list[Tensor]:
    return [call[0], static(call[0].shape)]


@rule("DequantizeLinear", fits_any_size=True)
def _dequantised(call: Call) -> Tensor:
    tensor = call[0]
    if tensor.node or tensor.stored:
        return tensor
    return Tensor(tensor.shape, stored=(WeightTensor("", tensor.shape, "parameter", "int32"),))


@rule("DynamicQuantizeLinear", fits_any_size=True)
def _quantised_as_it_runs(call: Call) -> list[Tensor]:
    return [call[0], static(()), static(())]


def _window(call: Call, kernel: tuple[int, ...]) -> dict[str, Any]:
    rank, mode = len(kernel), call.get("auto_pad", "NOTSET")
    strides, dilations = call.get("strides") or [1] * rank, call.get("dilations") or [1] * rank
    pads = call.get("pads") or [0] * 2 * rank
    if min(*kernel, *strides, *dilations, call.get("group", 1)) < 1 or not rank == len(strides) == len(pads) / 2:
        raise ValueError("its kernel, strides, dilations, pads and group do not fit together")
    pairs = [(0, 0)] * rank if mode == "VALID" else list(zip(pads[:rank], pads[rank:]))
    options: dict[str, Any] = {"stride": tidy(strides), "dilation": tidy(dilations)}
    sizes = call[0].shape[2:]
    if call.type == "ConvTranspose":
        extras = call.get("output_padding") or [0] * rank
        options["output_padding"] = tidy(extras)
        if mode.startswith("SAME") or call.get("output_shape"):
            wanted = call.get("output_shape", [size * stride for size, stride in zip(sizes, strides)])[-rank:]
            full = [Window(*each).transposed_output(size) for *each, size in zip(kernel, strides, dilations, sizes)]
            totals = [size + extra - goal for size, extra, goal in zip(full, extras, wanted)]
            pairs = [(total // 2, total - total // 2)[:: 1 if mode == "SAME_UPPER" else -1] for total in totals]
    elif mode == "SAME_UPPER":
        return options | {"padding": "same"}
    elif mode == "SAME_LOWER":
        windows = [padded_window(*each, "same", size) for *each, size in zip(kernel, strides, dilations, sizes)]  # type: ignore[call-arg]
        pairs = [(each.after, each.before) for each in windows]
    return options | {"padding": margins(pairs)}


@rule("Conv ConvTranspose FusedConv", fits_any_size=True)
def _conv(call: Call) -> Tensor:
    groups, transposed = call.get("group", 1), call.type == "ConvTranspose"
    window = _window(call, call[1].shape[2:])
    output = weighted_ops.convolve(call.graph, call[0], call[1], call.optional(2), groups, transposed, **window)
    return math_ops.elementwise(call.graph, "add", [output, call[3]]) if call.optional(3) else output


@rule("DeformConv")
def _deformable(call: Call) -> Tensor:
    sampled = shape_ops.operation(
        call.graph, "deform", [call[0], call[2], *filter(None, [call.optional(4)])], call[0].shape
    )
    window = _window(call, call[1].shape[2:])
    return weighted_ops.convolve(call.graph, sampled, call[1], call.optional(3), call.get("group", 1), False, **window)


@rule("MaxPool AveragePool LpPool", fits_any_size=True)
def _pool(call: Call) -> list[Tensor]:
    kernel = tuple(call.get("kernel_shape", ()))
    ceil = bool(call.get("ceil_mode")) and not call.get("auto_pad", "").startswith("SAME")
    kind = LAYER_TYPES["maxpool" if call.type == "MaxPool" else "avgpool"]
    layer = kind(**_window(call, kernel), kernel=tidy(kernel), ceil=ceil)
    return [weighted_ops.on_maps(call.graph, layer, call[0])] * 2


@rule("GlobalAveragePool GlobalMaxPool GlobalLpPool", fits_any_size=True)
def _global_pool(call: Call) -> Tensor:
    kind = LAYER_TYPES["global_maxpool" if call.type == "GlobalMaxPool" else "global_avgpool"]
    return weighted_ops.on_maps(call.graph, kind(keepdims=True), call[0])


@rule("Gemm FusedGemm MatMul FusedMatMul", fits_any_size=True)
def _product(call: Call) -> Tensor:
    graph = call.graph
    left, right = (shape_ops.transpose(graph, call[at]) if call.get(f"trans{'AB'[at]}") else call[at] for at in (0, 1))
    if call.type == "Gemm" and call.opset < 7 and left.rank > 2:  # Caffe2 flattened it
        left = shape_ops.reshape(graph, left, (left.shape[0], -1))
    return math_ops.matmul(graph, left, right, call.optional(2))


@rule("Einsum")
def _einsum(call: Call) -> Tensor:
    equation, tensors = call.get("equation", "").replace(" ", ""), call.tensors
    given, arrow, wanted = equation.partition("->")
    spare = max(
        [each.rank - len(term) + 3 for term, each in zip(given.split(","), tensors) if "..." in term], default=0
    )
    dots = "0123456789"[:spare]
    terms = [
        term.replace("...", dots[spare - each.rank + len(term) - 3 :]) for term, each in zip(given.split(","), tensors)
    ]
    sizes: dict[str, int] = {}
    for term, tensor in zip(terms, tensors, strict=True):
        for letter, size in zip(term, tensor.shape, strict=True):
            if size != 1 and sizes.get(letter, 1) not in (1, size):
                raise SourceError(Code.JOIN_MISMATCH, f"{equation} has {letter} as both {sizes[letter]} and {size}")
            sizes[letter] = max(size, sizes.get(letter, 1))
    once = sorted(letter for letter, count in Counter(given).items() if count == 1 and letter.isalpha())
    wanted = wanted.replace("...", dots) if arrow else dots + "".join(once)
    macs, held = 0, set(terms[0])
    for index, term in enumerate(terms[1:], 2):  # from left to right
        later = set(wanted).union(*terms[index:])
        summed = held.intersection(term) - later
        held = held.union(term) & later
        macs += prod(sizes[letter] for letter in held | summed) if summed else 0
    return shape_ops.operation(call.graph, "einsum", tensors, [sizes[letter] for letter in wanted], macs)


@rule("Attention")
def _attention(call: Call) -> Tensor:
    graph = call.graph
    if call.optional(4) or "num_heads" in call.attributes:
        raise SourceError(
            Code.UNSUPPORTED, "cnncalc cannot count Attention with a cache or with projections of its own"
        )
    if call[0].rank == 4:
        return math_ops.attend(graph, call[0], call[1], call[2], call.optional(3))
    heads = (call.get("q_num_heads"), *[call.get("kv_num_heads")] * 2)
    apart = (shape_ops.reshape(graph, each, (*each.shape[:2], count, -1)) for each, count in zip(call.tensors, heads))
    query, key, value = (shape_ops.transpose(graph, each, 1, 2) for each in apart)
    mixed = shape_ops.transpose(graph, math_ops.attend(graph, query, key, value, call.optional(3)), 1, 2)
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
    sequence = weighted_ops.on_sequence(graph, layer, call[0], batch_first, weights, states)
    last = (sequence.shape[0], ways, units) if batch_first else (ways, sequence.shape[1], units)
    apart = shape_ops.reshape(graph, sequence, (*sequence.shape[:2], ways, units))
    lasts = [weighted_ops.last_state(graph, sequence, last) for _ in range(call.outputs - 1)]
    return [apart if batch_first else shape_ops.transpose(graph, apart, 1, 2), *lasts]


def _affine(call: Call) -> list[Tensor | None]:
    """ONNX needs a scale, so an exporter makes one of ones for a norm that learns none."""
    made_up = all(is_generated(each.name) for each in call[1].stored) and call.value(1).is_all(1) is not False
    return [None, None] if made_up and not call[1].node and call.graph.is_from_pytorch else [call[1], call.optional(2)]


@rule("BatchNormalization", fits_any_size=True)
def _batch_norm(call: Call) -> list[Tensor]:
    if call[0].node is None:  # a kernel is being standardised
        return [static(call[0].shape, [call[0], *filter(None, _affine(call))]), *[call[3]] * 4]
    return [
        weighted_ops.channel_norm(call.graph, BatchNorm, call[0], [*_affine(call), call[3], call[4]]),
        *[call[3]] * 4,
    ]


@rule("InstanceNormalization", fits_any_size=True)
def _instance_norm(call: Call) -> Tensor:
    return weighted_ops.channel_norm(call.graph, InstanceNorm, call[0], _affine(call))


@rule("GroupNormalization", fits_any_size=True)
def _group_norm(call: Call) -> Tensor:
    # Before opset 21 the weights were for each group, and exporters disagreed.
    weights = [each and static(call[0].shape[1:2], [each]) for each in _affine(call)]
    return weighted_ops.channel_norm(call.graph, GroupNorm, call[0], weights, groups=call.get("num_groups"))


@rule("LayerNormalization RMSNormalization SimplifiedLayerNormalization")
def _layer_norm(call: Call) -> list[Tensor]:
    axis, (scale, shift) = call[0].axis(call.get("axis", -1)), _affine(call)
    sizes = call[1].shape if call[1].rank == call[0].rank - axis else call[0].shape[axis:]
    statistics = static(call[0].shape[:axis] + (1,) * len(sizes))
    kind = LayerNorm if call.type == "LayerNormalization" else RmsNorm
    return [weighted_ops.layer_norm(call.graph, call[0], sizes, scale, shift, kind), statistics, statistics]


@rule("LRN", fits_any_size=True)
def _lrn(call: Call) -> Tensor:
    return math_ops.unary(call.graph, Lrn(size=call.get("size", 5)), call[0])


@rule("PRelu", fits_any_size=True)
def _prelu(call: Call) -> Tensor:
    return weighted_ops.prelu(call.graph, call[0], call[1])


@rule("LeakyRelu", fits_any_size=True)
def _leaky_relu(call: Call) -> Tensor:
    return math_ops.unary(call.graph, LeakyRelu(slope=shape_ops.exact(call.attributes.get("alpha", 0.01))), call[0])


@rule("Softmax LogSoftmax", fits_any_size=True)
def _softmax(call: Call) -> Tensor:
    type = "softmax" if call.type == "Softmax" else "log_softmax"
    return math_ops.softmax(call.graph, type, call[0], call.get("axis", -1 if call.opset >= 13 else 1))


@rule("Clip", fits_any_size=True)
def _clip(call: Call) -> Tensor:
    bounds = [
        call.attributes.get(name) == bound or (call.optional(at) and call.value(at).is_all(bound))
        for at, name, bound in _RELU6
    ]
    function = "relu6" if all(bounds) else "clamp" if any(each.node for each in call.tensors[1:]) else "hardtanh"
    return math_ops.elementwise(call.graph, function, call.tensors)


@rule(
    "Relu Sigmoid Tanh Elu Selu Celu Gelu FastGelu QuickGelu Swish Mish HardSwish HardSigmoid Softplus "
    "Softsign ThresholdedRelu Shrink Abs Neg Sign Exp Log Sqrt Reciprocal Erf Floor Ceil Round Sin Cos Tan Asin Acos "
    "Atan Sinh Cosh Asinh Acosh Atanh Not IsNaN IsInf BitwiseNot "
    "Add Sub Mul Div Pow Mod Sum Mean Max Min Where Equal Less Greater LessOrEqual GreaterOrEqual And Or Xor BitShift "
    "BitwiseAnd BitwiseOr BitwiseXor ImageScaler Affine ParametricSoftplus ScaledTanh",
    fits_any_size=True,
)
def _elementwise(call: Call) -> Tensor:
    tensors = call.tensors
    if call.get("broadcast") and "axis" in call.attributes:  # before opset 7
        ones = (1,) * (call[0].rank - call.get("axis") - call[1].rank)
        tensors[1] = shape_ops.reshape(call.graph, call[1], call[1].shape + ones)
    if fuse := {"Add": weighted_ops.add_bias, "Mul": math_ops.fuse_gate}.get(call.type):
        for value, other in ((call.value(0), tensors[1]), (call.value(1), tensors[0])):
            if value.is_read_once and fuse(call.graph, value.tensor, other):
                return value.tensor
    return math_ops.elementwise(call.graph, _FUNCTIONS.get(call.type, call.type.lower()), tensors)


@rule(
    "ReduceMean ReduceSum ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp "
    "ReduceSumSquare ArgMax ArgMin",
    fits_any_size=True,
)
def _reduce(call: Call) -> Tensor:
    axes = [call.get("axis", 0)] if call.type.startswith("Arg") else call.numbers(1, "axes")
    if not axes and call.get("noop_with_empty_axes"):
        return call[0]
    function = _REDUCTIONS.get(call.type, call.type.removeprefix("Reduce").lower())
    return math_ops.reduce(call.graph, function, call[0], axes, bool(call.get("keepdims", 1)))
