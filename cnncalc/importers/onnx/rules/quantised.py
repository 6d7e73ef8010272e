"""The rules of quantisation. A quantised graph gets the layers of its float original, at its own dtypes."""

from collections.abc import Sequence

from ....core.weights import WeightTensor
from ...operators.tensors import Tensor, constant_tensor, weight_tensor
from ..calls import OnnxCall, OnnxRule, RuleResult
from ..model import OnnxGraph
from ..tensor_data import data_type
from . import activations, arithmetic, products, shapes, windows

_UINT8 = 2  # ONNX's number for the default quantised type
_PRODUCTS = ("Conv", "ConvTranspose", "Gemm", "MatMul")
_FLOAT_RULES = {**activations.RULES, **arithmetic.RULES, **products.RULES, **shapes.RULES, **windows.RULES}

# For each quantised operator, the float one, and where that one's inputs are among the scales and zero points.
_FLOAT_COUNTERPARTS = {
    "QLinearConv": ("Conv", (0, 3, 8)),
    "ConvInteger": ("Conv", (0, 1)),
    "QLinearMatMul": ("MatMul", (0, 3)),
    "MatMulInteger": ("MatMul", (0, 1)),
    "DynamicQuantizeMatMul": ("MatMul", (0, 1, 4)),
    "MatMulIntegerToFloat": ("MatMul", (0, 1, 6)),
    "QGemm": ("Gemm", (0, 3, 6)),
    "QLinearAdd": ("Add", (0, 3)),
    "QLinearMul": ("Mul", (0, 3)),
    "QLinearSigmoid": ("Sigmoid", (0,)),
    "QLinearLeakyRelu": ("LeakyRelu", (0,)),
    "QLinearSoftmax": ("Softmax", (0,)),
    "QLinearAveragePool": ("AveragePool", (0,)),
    "QLinearGlobalAveragePool": ("GlobalAveragePool", (0,)),
}


def tensors_quantised_again(graph: OnnxGraph) -> frozenset[str]:
    """Finds the tensors that lead to a QuantizeLinear without passing a layer that has float weights.

    A runtime fuses the operators between a DequantizeLinear and the next QuantizeLinear, and runs them on integers.
    """
    stored_names = {tensor.name for tensor in graph.initializers}
    names: set[str] = set()
    for node in reversed(graph.nodes):
        has_float_weights = node.op_type in _PRODUCTS and not stored_names.isdisjoint(node.inputs[:2])
        if node.op_type == "DequantizeLinear" or has_float_weights:
            continue
        if node.op_type == "QuantizeLinear" or not names.isdisjoint(node.outputs):
            names.update(node.inputs)
    return frozenset(names)


def _quantize(call: OnnxCall) -> Tensor:
    call.builder.is_quantised = True
    if zero_point := call.optional(2):
        return call.tensor(0).cast(zero_point.dtype)
    return call.tensor(0).cast(data_type(call.integer("output_dtype", 0) or _UINT8).dtype)


def _dequantize(call: OnnxCall) -> Tensor:
    call.builder.is_quantised = True
    tensor = call.tensor(0)
    if tensor.is_static and not tensor.weights:  # a bias, which is stored as int32
        tensor = weight_tensor(WeightTensor("", tensor.shape, "parameter", tensor.dtype))
    if tensor.node and not call.builder.stays_quantised.isdisjoint(call.node.outputs):
        return tensor
    return tensor.cast(call.tensor(1).dtype)  # the scale's


def _quantize_dynamically(call: OnnxCall) -> list[Tensor]:
    """Gives the tensor, its scale and its zero point. It stays float, as the layers before and after it are."""
    call.builder.is_quantised = True
    return [call.tensor(0), constant_tensor(()), constant_tensor((), dtype="int8")]


def _as_float_operator(call: OnnxCall, op_type: str, positions: Sequence[int]) -> RuleResult:
    call.builder.is_quantised = True
    if call.flag("channels_last"):
        raise call.unsupported("channels_last")
    inputs = [call.inputs[position] for position in positions if position < len(call.inputs)]
    return _FLOAT_RULES[op_type](call.as_operator(op_type, inputs))


def _quantised_operator(call: OnnxCall) -> RuleResult:
    return _as_float_operator(call, *_FLOAT_COUNTERPARTS[call.op_type])


def _quantised_concat(call: OnnxCall) -> RuleResult:
    """Skips the output's scale and zero point, which come first, and those that follow each tensor."""
    return _as_float_operator(call, "Concat", range(2, len(call.inputs), 3))


RULES: dict[str, OnnxRule] = {
    "QuantizeLinear": _quantize,
    "DequantizeLinear": _dequantize,
    "DynamicQuantizeLinear": _quantize_dynamically,
    "QLinearConcat": _quantised_concat,
    **dict.fromkeys(_FLOAT_COUNTERPARTS, _quantised_operator),
}
