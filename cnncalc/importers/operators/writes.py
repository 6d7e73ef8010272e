"""Stands for a change in place that reaches a tensor through another with the same memory."""

from collections.abc import Sequence

from ...layers.imported.functions import OtherFunction
from . import math_ops, stated_ops
from .tensors import Tensor
from .traces import TraceBuilder

_ASSIGN = OtherFunction("assign")


def after_writes(builder: TraceBuilder, tensor: Tensor, written: Sequence[Tensor]) -> Tensor:
    """Gives a tensor with these values written into it. It is the same one if that calls for no node."""
    variables = [values for values in written if not values.is_constant]
    if variables:
        return stated_ops.operation(builder, _ASSIGN, [tensor, *variables], tensor.shape)
    if written and tensor.node:  # constants bring no new path from the input, so the rest stays in its place
        return math_ops.elementwise(builder, _ASSIGN, [tensor])
    return tensor
