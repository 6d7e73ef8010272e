"""The rules of ONNX's sequences, which are lists of tensors."""

from ....core import limits
from ....core.errors import LimitError
from ...operators import index_ops, join_ops
from ...operators.tensors import Tensor, constant_tensor
from ..calls import OnnxCall, OnnxRule
from ..values import OnnxValue, TensorSequence


def _split_to_sequence(call: OnnxCall) -> TensorSequence:
    builder = call.builder
    tensor = call.weight(0)
    axis = call.axis(0)
    if tensor.size(axis) > limits.LAYERS and not call.has_input(1):
        raise LimitError(f"a sequence has more than {limits.LAYERS:,} tensors", builder.at)
    if not call.has_input(1) and not call.flag("keepdims", True):
        parts = index_ops.unstack(builder, tensor, axis)
    elif not call.has_input(1):
        parts = index_ops.split(builder, tensor, axis, 1)
    elif call.tensor(1).rank == 0:
        parts = index_ops.split(builder, tensor, axis, call.input_integer(1, "split", minimum=1))
    else:
        parts = index_ops.split(builder, tensor, axis, call.input_integers(1, "split", minimum=0))
    return TensorSequence([OnnxValue(part) for part in parts])


def _position(call: OnnxCall, input_position: int, last: int) -> int:
    """Gives an input that is a position in the sequence, which counts from the end if it is negative."""
    position = call.input_integer(input_position, "position")
    length = len(call.sequence(0))
    if not -length <= position <= last:
        raise call.invalid(f"its sequence of {length} has no position {position}")
    return position


def _sequence_at(call: OnnxCall) -> OnnxValue:
    items = call.sequence(0)
    return items[_position(call, 1, last=len(items) - 1)]


def _sequence_insert(call: OnnxCall) -> TensorSequence:
    items = list(call.sequence(0))
    position = _position(call, 2, last=len(items)) if call.has_input(2) else len(items)
    items.insert(position, call.value(1))
    return TensorSequence(items)


def _sequence_erase(call: OnnxCall) -> TensorSequence:
    items = list(call.sequence(0))
    if not items:
        raise call.invalid("its sequence is empty")
    position = _position(call, 1, last=len(items) - 1) if call.has_input(1) else -1
    del items[position]
    return TensorSequence(items)


def _concat_from_sequence(call: OnnxCall) -> Tensor:
    tensors = [item.tensor for item in call.sequence(0)]
    if not tensors:
        raise call.invalid("its sequence is empty")
    if call.flag("new_axis"):
        return join_ops.stack(call.builder, tensors, call.integer("axis"))
    if any(tensor.rank == 0 for tensor in tensors):
        raise call.invalid("it joins tensors that have no axes")
    return join_ops.concat(call.builder, tensors, call.integer("axis"))


RULES: dict[str, OnnxRule] = {
    "SplitToSequence": _split_to_sequence,
    "SequenceConstruct": lambda call: TensorSequence(call.values()),
    "SequenceEmpty": lambda call: TensorSequence([]),
    "SequenceAt": _sequence_at,
    "SequenceInsert": _sequence_insert,
    "SequenceErase": _sequence_erase,
    "SequenceLength": lambda call: constant_tensor((), dtype="int64"),
    "ConcatFromSequence": _concat_from_sequence,
}
