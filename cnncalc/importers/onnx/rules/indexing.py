"""The rules of operators that pick from a tensor, or write into one."""

from typing import Any

from ....core.shapes import ceil_div, with_axis
from ....layers.imported.functions import Function
from ...operators import index_ops, stated_ops, weighted_ops
from ...operators.tensors import Tensor
from ..calls import OnnxCall, OnnxRule
from .stated import same_shape, stated_operation


def slices_by_axis(call: OnnxCall) -> dict[int, slice]:
    """Converts the inputs of a Slice node to a Python slice for each axis that they name."""
    tensor = call.tensor(0, min_rank=1)
    starts = call.input_integers(1, "starts")
    count = len(starts)
    ends = call.input_integers(2, "ends", count)
    axes = call.input_integers(3, "axes") or list(range(count))
    steps = call.input_integers(4, "steps") or [1] * count
    if len(axes) != count or len(steps) != count or 0 in steps:
        raise call.invalid("it needs an axis and a step other than 0 for each start")
    slices = {}
    for axis, start, end, step in zip(axes, starts, ends, steps):
        axis = call.builder.axis(tensor, axis)
        if step < 0 and start < -tensor.size(axis):
            start = 0  # ONNX moves it into the axis, where Python would keep nothing
        slices[axis] = slice(start, end, step)
    return slices


def _slice(call: OnnxCall) -> Tensor:
    tensor = call.tensor(0)
    for axis, part in slices_by_axis(call).items():
        tensor = index_ops.slice_axis(call.builder, tensor, axis, part)
    return tensor


def _split(call: OnnxCall) -> list[Tensor]:
    tensor = call.tensor(0)
    axis = call.axis(0)
    if sizes := call.input_integers(1, "split", minimum=0):
        return index_ops.split(call.builder, tensor, axis, sizes)
    if not call.node.outputs:
        raise call.invalid("it has no output")
    whole = tensor.size(axis)
    part = ceil_div(whole, len(call.node.outputs))
    sizes = [max(min(part, whole - position * part), 0) for position in range(len(call.node.outputs))]
    return index_ops.split(call.builder, tensor, axis, sizes)


def _gather(call: OnnxCall) -> Tensor:
    """Adds an embedding, a slice or a gather, whichever the node amounts to."""
    builder = call.builder
    tensor = call.tensor(0)
    indices = call.tensor(1)
    axis = call.axis(0)
    if tensor.weights and not tensor.is_empty and axis == 0:
        return weighted_ops.look_up(builder, tensor, indices)
    if tensor.node and indices.is_static and indices.rank == 0:
        return index_ops.slice_axis(builder, tensor, axis, call.input_integer(1, "indices"))
    shape = tensor.shape[:axis] + indices.shape + tensor.shape[axis + 1 :]
    arguments: dict[str, Any] = {}
    if tensor.node:
        arguments = {"axes": [axis], "indices": call.value(1).with_known_values.values}
    return stated_ops.operation(builder, Function.GATHER, [tensor, indices], shape, dtype=tensor.dtype, **arguments)


def _gather_nd(call: OnnxCall) -> Tensor:
    tensor = call.tensor(0)
    *outer_sizes, indexed_axes = call.tensor(1, min_rank=1).shape
    first_kept_axis = call.integer("batch_dims", 0, minimum=0) + indexed_axes
    return stated_operation(call, (*outer_sizes, *tensor.shape[first_kept_axis:]), tensor.dtype)


def _top_k(call: OnnxCall) -> list[Tensor]:
    """Gives the largest values, and their positions."""
    tensor = call.tensor(0)
    axis = call.axis(-1)
    count = call.input_integer(1, "k", minimum=0)
    if count > tensor.size(axis):
        raise call.invalid(f"it takes {count} values along axis {axis} of {call.builder.describe(tensor)}")
    shape = with_axis(tensor.shape, axis, count)
    return [stated_operation(call, shape), stated_operation(call, shape, "int64")]


def _one_hot(call: OnnxCall) -> Tensor:
    axis = call.axis(-1, new_axes=1)
    shape = call.tensor(0).shape
    (depth,) = call.input_numbers(1, "depth", count=1)
    return stated_operation(call, (*shape[:axis], int(depth), *shape[axis:]), call.tensor(2).dtype)


def _compress(call: OnnxCall) -> Tensor:
    """Keeps the positions where a constant condition holds, along an axis or of the flattened tensor."""
    tensor = call.tensor(0)
    count = sum(map(bool, call.input_numbers(1, "condition")))
    if "axis" in call.attributes:
        return stated_operation(call, with_axis(tensor.shape, call.axis(), count))
    return stated_operation(call, [count])


RULES: dict[str, OnnxRule] = {
    "Slice": _slice,
    "Split": _split,
    "Gather": _gather,
    "GatherElements": lambda call: stated_operation(call, call.tensor(1).shape, call.tensor(0).dtype),
    "GatherND": _gather_nd,
    "TopK": _top_k,
    "OneHot": _one_hot,
    "Compress": _compress,
    **dict.fromkeys(("Scatter", "ScatterElements", "ScatterND", "TensorScatter"), same_shape),
    **dict.fromkeys(("Trilu", "ReverseSequence", "RotaryEmbedding"), same_shape),
}
