"""The rules of ONNX Runtime's fused operators, each of which stands for a few standard ones."""

from collections.abc import Mapping

from ....layers.activations import Gelu
from ....layers.imported.functions import Function
from ...operators import math_ops
from ...operators.tensors import Tensor
from ..calls import OnnxCall, OnnxRule, RuleResult
from ..values import OnnxValue
from . import activations, products, windows


def _with_activation(call: OnnxCall, tensor: Tensor, attributes: Mapping[str, object]) -> RuleResult:
    """Applies the operator that the attribute `activation` names, if there is one, with these attributes."""
    op_type = call.attribute("activation", str, "text", "")
    if not op_type:
        return tensor
    if op_type not in activations.RULES:
        raise call.unsupported(f"the activation {op_type}")
    activation = call.as_operator(op_type, [OnnxValue(tensor)])
    activation.attributes = attributes
    return activations.RULES[op_type](activation)


def _plus_input(call: OnnxCall, tensor: Tensor, position: int) -> Tensor:
    """Adds an optional input to a tensor."""
    if term := call.optional(position):
        return math_ops.elementwise(call.builder, Function.ADD, [tensor, term])
    return tensor


def _fused_conv(call: OnnxCall) -> RuleResult:
    output = _plus_input(call, windows.conv(call), 3)
    names = ("min", "max") if call.attributes.get("activation") == "Clip" else ("alpha", "beta")
    return _with_activation(call, output, dict(zip(names, call.attribute("activation_params", list, "a list", []))))


def _fused_gemm(call: OnnxCall) -> RuleResult:
    attributes = {}
    for name, value in call.attributes.items():
        if name.startswith("activation_"):
            attributes[name.removeprefix("activation_")] = value
    return _with_activation(call, products.gemm(call), attributes)


def _fused_matmul(call: OnnxCall) -> Tensor:
    if call.flag("transBatchA") or call.flag("transBatchB"):
        raise call.unsupported("transposed batch axes")
    return products.gemm(call)


def _gelu_after_bias(call: OnnxCall, approximate: str) -> Tensor:
    return math_ops.unary(call.builder, Gelu(approximate=approximate), _plus_input(call, call.tensor(0), 1))


RULES: dict[str, OnnxRule] = {
    "FusedConv": _fused_conv,
    "FusedGemm": _fused_gemm,
    "FusedMatMul": _fused_matmul,
    "FastGelu": lambda call: _gelu_after_bias(call, "tanh"),
    "BiasGelu": lambda call: _gelu_after_bias(call, "none"),
}
