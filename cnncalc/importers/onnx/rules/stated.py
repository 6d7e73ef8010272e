"""Helps the rules of operators that no layer stands for, or that a layer stands for only in its figures."""

from collections.abc import Sequence

from ....layers.imported.functions import Arguments, OtherFunction
from ...operators import stated_ops
from ...operators.tensors import Tensor
from ..calls import OnnxCall

NotUnderstood = tuple[tuple[str, str], ...]  # see `Layer.not_understood`


def stated_operation(call: OnnxCall, shape: Sequence[int], dtype: str | None = None) -> Tensor:
    """Adds a row that is named after the operator, reads all the node's inputs, and gives this shape."""
    function = OtherFunction(call.op_type.lower())
    attributes = plain_attributes(call)
    return stated_ops.operation(call.builder, function, call.tensors(), shape, dtype=dtype, attributes=attributes)


def same_shape(call: OnnxCall) -> Tensor:
    """The rule of an operator that gives the shape of its first input."""
    return stated_operation(call, call.tensor(0).shape)


def plain_attributes(call: OnnxCall) -> Arguments:
    """Lists the attributes that are numbers, texts or lists, in the form that a layer keeps."""
    attributes: list[tuple[str, object]] = []
    for name, value in call.attributes.items():
        if isinstance(value, list):
            attributes.append((name, tuple(value)))
        elif isinstance(value, int | float | str):
            attributes.append((name, value))
    return tuple(attributes)


def not_understood(call: OnnxCall, **usual_values: object) -> NotUnderstood:
    """Lists those of some attributes that differ from their usual values, where the layer has no option for them."""
    unusual = [name for name, usual in usual_values.items() if call.attributes.get(name, usual) != usual]
    return tuple((name, str(call.attributes[name])) for name in unusual)


def inputs_not_understood(call: OnnxCall, **positions: int) -> NotUnderstood:
    """Lists those of some optional inputs that the node has, where the layer has no option for them."""
    return tuple((name, call.node.inputs[position]) for name, position in positions.items() if call.has_input(position))
