"""The rules of arithmetic on each value, of reductions, and of losses."""

from typing import Any

from ....layers.activations import LogSoftmax
from ....layers.imported.functions import AnyFunction, Function, OtherFunction
from ...operators import math_ops, shape_ops, stated_ops
from ...operators.tensors import Tensor
from ..calls import OnnxCall, OnnxRule
from .stated import plain_attributes, same_shape, stated_operation

_SAME_NAMES = (
    "Abs Neg Sign Exp Log Sqrt Reciprocal Erf Floor Ceil Round Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh "
    "Log1p Expm1 IsNaN Add Pow Equal Less Greater"
).split()
_FUNCTIONS = {
    **{op_type: Function(op_type.lower()) for op_type in _SAME_NAMES},
    "Sub": Function.SUBTRACT,
    "Mul": Function.MULTIPLY,
    "Sum": Function.ADD,
    "Mean": Function.AVERAGE,
    "Max": Function.MAXIMUM,
    "Min": Function.MINIMUM,
    "LessOrEqual": Function.LESS_EQUAL,
    "GreaterOrEqual": Function.GREATER_EQUAL,
    "Not": Function.LOGICAL_NOT,
    "And": Function.LOGICAL_AND,
    "Or": Function.LOGICAL_OR,
    "Xor": Function.LOGICAL_XOR,
}
# These keep their ONNX names and attributes.
_OTHER_FUNCTIONS = (
    "Shrink BitShift BitwiseNot BitwiseAnd BitwiseOr BitwiseXor ImageScaler Affine ParametricSoftplus ScaledTanh"
).split()
_REDUCTIONS: dict[str, AnyFunction] = {
    "ReduceMean": Function.MEAN,
    "ReduceSum": Function.SUM,
    "ReduceMax": Function.MAX,
    "ReduceMin": Function.MIN,
    "ReduceProd": Function.PROD,
    "ReduceLogSumExp": Function.LOGSUMEXP,
    "ReduceLogSum": OtherFunction("logsum"),
    "ReduceSumSquare": OtherFunction("sumsquare"),
}
# What a reduction does to each value, even along no axis.
_BEFORE_REDUCING = {
    "ReduceL1": Function.ABS,
    "ReduceL2": Function.ABS,
    "ReduceLogSum": Function.LOG,
    "ReduceSumSquare": Function.SQUARE,
}


def _apply(call: OnnxCall, function: AnyFunction, **arguments: Any) -> Tensor:
    return math_ops.elementwise(call.builder, function, _operands(call), **arguments)


def _operands(call: OnnxCall) -> list[Tensor]:
    """Gives the inputs, with the values of the constants that a layer will keep."""
    operands = call.tensors()
    if not all(operand.is_static for operand in operands):
        operands = [value.with_known_values for value in call.values()]
    if call.flag("broadcast") and "axis" in call.attributes:
        # Before opset 7, the second operand lined up with the first from this axis on.
        trailing_axes = (1,) * (call.tensor(0).rank - call.axis() - call.tensor(1).rank)
        operands[1] = shape_ops.reshape(call.builder, operands[1], operands[1].shape + trailing_axes)
    return operands


def _function(call: OnnxCall) -> Tensor:
    return _apply(call, _FUNCTIONS[call.op_type])


def _other_function(call: OnnxCall) -> Tensor:
    return _apply(call, OtherFunction(call.op_type.lower()), attributes=plain_attributes(call))


def _where(call: OnnxCall) -> Tensor:
    return _apply(call, Function.WHERE).cast(call.tensor(1).dtype)


def _divide(call: OnnxCall) -> Tensor:
    # The dividend may be a dequantised tensor, which has kept the dtype int8.
    if call.tensor(0).dtype in ("int32", "int64"):
        return _apply(call, Function.DIVIDE, rounding_mode="trunc")
    return _apply(call, Function.DIVIDE)


def _modulo(call: OnnxCall) -> Tensor:
    return _apply(call, Function.FMOD if call.flag("fmod") else Function.REMAINDER)


def _is_infinite(call: OnnxCall) -> Tensor:
    ignored_signs = {name: False for name in ("detect_negative", "detect_positive") if not call.flag(name, True)}
    return _apply(call, Function.ISINF, **ignored_signs)


def _reduce(call: OnnxCall, function: AnyFunction, **arguments: Any) -> Tensor:
    tensor = call.tensor(0)
    axes = call.input_integers(1, "axes")
    if axes or not call.flag("noop_with_empty_axes"):
        return math_ops.reduce(call.builder, function, tensor, axes, call.flag("keepdims", True), **arguments)
    if call.op_type in _BEFORE_REDUCING:
        return math_ops.elementwise(call.builder, _BEFORE_REDUCING[call.op_type], [tensor])
    return tensor


def _position_of_extreme(call: OnnxCall, function: Function) -> Tensor:
    arguments = {"select_last_index": True} if call.flag("select_last_index") else {}
    keepdims = call.flag("keepdims", True)
    return math_ops.reduce(call.builder, function, call.tensor(0), [call.axis(0)], keepdims, **arguments)


def _cumulative_sum(call: OnnxCall) -> Tensor:
    arguments = {name: True for name in ("exclusive", "reverse") if call.flag(name)}
    return stated_ops.cumsum(call.builder, call.tensor(0, min_rank=1), call.input_integer(1, "axis"), **arguments)


def _determinant(call: OnnxCall) -> Tensor:
    return stated_operation(call, call.tensor(0, min_rank=2).shape[:-2])


def _loss(call: OnnxCall) -> list[Tensor]:
    """Gives the loss, and then the log probabilities if the node has them. The weights of classes are no parameters."""
    labels = call.tensor(1)
    is_reduced = call.choice("reduction", ("mean", "sum", "none")) != "none"
    unweighted = call.as_operator(call.op_type, call.inputs[:2])
    outputs = [stated_operation(unweighted, () if is_reduced else labels.shape)]
    if call.has_output(1):
        outputs.append(math_ops.softmax(call.builder, LogSoftmax, call.tensor(0), 1))
    return outputs


RULES: dict[str, OnnxRule] = {
    **dict.fromkeys(_FUNCTIONS, _function),
    **dict.fromkeys(_OTHER_FUNCTIONS, _other_function),
    **dict.fromkeys(_REDUCTIONS, lambda call: _reduce(call, _REDUCTIONS[call.op_type])),
    "Where": _where,
    "Div": _divide,
    "Mod": _modulo,
    "IsInf": _is_infinite,
    "ReduceL1": lambda call: _reduce(call, Function.NORM, order=1),
    "ReduceL2": lambda call: _reduce(call, Function.NORM, order=2),
    "ArgMax": lambda call: _position_of_extreme(call, Function.ARGMAX),
    "ArgMin": lambda call: _position_of_extreme(call, Function.ARGMIN),
    "CumSum": _cumulative_sum,
    "CumProd": same_shape,
    "LogCumSumExp": same_shape,
    "Det": _determinant,
    "NegativeLogLikelihoodLoss": _loss,
    "SoftmaxCrossEntropyLoss": _loss,
}
