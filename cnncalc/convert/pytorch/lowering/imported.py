"""Layers that only imported models have. What a sample has moved into the batch axis stays there."""

from math import prod

from ....core.node import Node
from ....layers.imported.arithmetic import Math, Normalization, Reduce
from ....layers.imported.sequences import DotProductAttention
from ....layers.imported.stated import Parameter, StatedOperation
from ...obstacles import Obstacle, function_name
from ...structure.patterns import Argument
from ..snippets import TorchOperation, X, call, input_tensors, method
from ..syntax import literal
from .common import size_arguments
from .registry import lowers, unsupported

_UNARY = "sqrt rsqrt neg log log2 log10 log1p expm1 sin cos tan erf square reciprocal floor ceil round sign".split()
_OPERAND_COUNTS = {"divide": 2, "maximum": 2, "minimum": 2, "pow": 2, "addcmul": 3, "addcdiv": 3, "lerp": 3}
_REDUCTIONS = {"max": "amax", "min": "amin"} | {name: name for name in ("sum", "mean", "var", "std", "logsumexp")}
_HEADS_AXIS = -3


def lacks_constants(node: Node) -> bool:
    """Whether a node is arithmetic with a plain number, such as `x * 0.125`."""
    return node.layer.type == "math" and len(node.inputs) == 1 and function_name(node.layer) not in _UNARY


@lowers("operation")
def _operation(node: Node, layer: StatedOperation) -> list[TorchOperation]:
    if layer.function != "expand" or len(node.inputs) != 1:
        raise unsupported(node)
    (input,) = node.inputs
    if input.rank != node.rank or input.batch_multiplier != node.batch_multiplier:
        raise unsupported(node)
    return [TorchOperation(expression=method("expand", "-1", *size_arguments(node)))]


@lowers("math")
def _math(node: Node, layer: Math) -> list[TorchOperation]:
    if lacks_constants(node):
        return [TorchOperation(call("nn.Identity", f"stands_for={literal(function_name(layer))}"))]
    ranks = {input.rank for input in node.inputs}
    if len(node.inputs) not in (1, _OPERAND_COUNTS.get(layer.function)) or len(ranks) > 1:
        raise unsupported(node)
    return [TorchOperation(expression=call(f"torch.{layer.function}", *input_tensors(len(node.inputs))))]


@lowers("reduce")
def _reduce(node: Node, layer: Reduce) -> list[TorchOperation]:
    dims = Argument("dims", tuple(axis + 1 for axis in layer.axes))
    keepdim = ["keepdim=True"] if layer.keepdims else []
    if layer.function in ("norm", "vector_norm", "linalg_vector_norm"):
        return [TorchOperation(expression=call("torch.linalg.vector_norm", X, "2", dims, *keepdim))]
    if layer.function not in _REDUCTIONS:
        raise unsupported(node)
    return [TorchOperation(expression=method(_REDUCTIONS[layer.function], dims, *keepdim))]


@lowers("dot_product_attention")
def _dot_product_attention(node: Node, layer: DotProductAttention) -> list[TorchOperation]:
    query, key = node.inputs[:2]
    has_grouped_heads = query.rank > 2 and 1 < key.shape[_HEADS_AXIS] < query.shape[_HEADS_AXIS]
    options = ["enable_gqa=True"] if has_grouped_heads else []
    attention = call("F.scaled_dot_product_attention", *input_tensors(len(node.inputs)), *options)
    return [TorchOperation(expression=attention)]


@lowers("parameter")
def _parameter(node: Node, layer: Parameter) -> list[TorchOperation]:
    shape = (node.batch_multiplier, *node.shape)
    if layer.values != prod(shape):
        obstacle = Obstacle(f"makes a larger tensor of {layer.values:,} weights", "how it does so is not recorded")
        raise unsupported(node, obstacle)
    return [TorchOperation(call("Learnt", Argument("shape", shape)), weight_names=("weight",))]


@lowers("normalization")
def _normalization(node: Node, layer: Normalization) -> list[TorchOperation]:
    shape = tuple(size if axis in layer.axes else 1 for axis, size in enumerate(node.shape))
    return [TorchOperation(call("Standardise", Argument("shape", shape)), weight_names=("mean", "variance", "count"))]
