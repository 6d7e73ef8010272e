"""The operations of layers that only imported graphs have. What a sample has folded into the batch axis stays there."""

from math import prod
from typing import Any

from ...core.node import Node
from ..restating import function_of
from ..templates import Slot
from .code import Operation, call, literal, method
from .lowering import learnt, lowers, on_axis, refusal, sizes_of, width

_UNARY = "sqrt rsqrt neg log log2 log10 log1p expm1 sin cos tan erf square reciprocal floor ceil round sign"
_OPERANDS = {"divide": 2, "maximum": 2, "minimum": 2, "pow": 2, "addcmul": 3, "addcdiv": 3, "lerp": 3}
_REDUCTIONS = {"max": "amax", "min": "amin"} | {name: name for name in ("sum", "mean", "var", "std", "logsumexp")}


def lacks_constants(node: Node) -> bool:
    """A network does not record plain numbers, such as the 0.125 of `x * 0.125`."""
    return node.layer.type == "math" and len(node.inputs) == 1 and function_of(node.layer) not in _UNARY.split()


@lowers("operation")
def _operation(node: Node, layer: Any) -> list[Operation]:
    source = node.inputs[0] if len(node.inputs) == 1 else None
    if (
        layer.function == "expand"
        and source
        and (len(source.shape), source.batch_multiplier) == (len(node.shape), node.batch_multiplier)
    ):
        return [Operation(expression=method("expand", "-1", *sizes_of(node)))]
    raise refusal(node)


@lowers("math")
def _math(node: Node, layer: Any) -> list[Operation]:
    if lacks_constants(node):
        return [Operation(call("nn.Identity", f"stands_for={literal(function_of(layer))}"))]
    ranks = {len(source.shape) for source in node.inputs}
    if len(node.inputs) in (1, _OPERANDS.get(layer.function)) and len(ranks) == 1:
        return [Operation(expression=call(f"torch.{layer.function}", *range(len(node.inputs))))]
    raise refusal(node)


@lowers("reduce")
def _reduce(node: Node, layer: Any) -> list[Operation]:
    dimensions = Slot("dims", tuple(axis + 1 for axis in layer.axes))
    keepdim = ["keepdim=True"] * layer.keepdims
    if layer.function in ("norm", "vector_norm", "linalg_vector_norm"):
        return [Operation(expression=call("torch.linalg.vector_norm", 0, "2", dimensions, *keepdim))]
    if layer.function not in _REDUCTIONS:
        raise refusal(node)
    return [Operation(expression=method(_REDUCTIONS[layer.function], dimensions, *keepdim))]


@lowers("strided_slice")
def _strided_slice(node: Node, layer: Any) -> list[Operation]:
    start, stop, step = (Slot(name, getattr(layer, name)) for name in ("start", "stop", "step"))
    return [Operation(expression=(0, f"[{':, ' * (layer.axis + 1)}", start, ":", stop, ":", step, "]"))]


@lowers("dot_product_attention")
def _dot_product_attention(node: Node, layer: Any) -> list[Operation]:
    query, key = (source.shape for source in node.inputs[:2])
    grouped = ["enable_gqa=True"] * (len(query) > 2 and 1 < key[-3] < query[-3])
    return [Operation(expression=call("F.scaled_dot_product_attention", *range(len(node.inputs)), *grouped))]


@lowers("parameter")
def _parameter(node: Node, layer: Any) -> list[Operation]:
    if layer.values != node.batch_multiplier * prod(node.shape):
        raise refusal(node, f"makes a larger tensor of {layer.values:,} weights", "how it does so is not recorded")
    return [Operation(call("Learnt", Slot("shape", (node.batch_multiplier, *node.shape))), tensors=learnt(False))]


@lowers("normalization")
def _normalization(node: Node, layer: Any) -> list[Operation]:
    shape = tuple(size if axis in layer.axes else 1 for axis, size in enumerate(node.shape))
    return [Operation(call("Standardise", Slot("shape", shape)), tensors=("mean", "variance", "count"))]


@lowers("rmsnorm")
def _rms_norm(node: Node, layer: Any) -> list[Operation]:
    units = layer.units(node.shape)
    if len(units) > 1 or (layer.affine and layer.bias):
        raise refusal(node)
    is_scaled = layer.affine and layer.scale
    module = call("nn.RMSNorm", width("channels", units[0]), elementwise_affine=Slot("affine", is_scaled, True))
    return on_axis(module, learnt(False)[:is_scaled], node, -1)
