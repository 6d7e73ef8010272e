"""Remembers the layer that a convolution or a batch norm makes, since most are like an earlier one.

That layer depends only on the module's options, the shapes of its weights and the rank of its input. The first call of
each kind goes through the table of functions, with all its checks. A later one just adds the same layer.
"""

import marshal
from collections.abc import Callable, Sequence

from .....core.layer import Layer
from ....operators.tensors import BATCH_AND_CHANNELS_FIRST, Tensor
from ....operators.traces import TraceBuilder
from ...evaluator.values import Instance, Value
from ..context import TorchContext
from ..tensor_state import CONTIGUOUS, TensorState, is_tensor

_MOST_REMEMBERED = 4096
_known_layers: dict[bytes, Layer] = {}


def apply_known_layer(
    context: TorchContext, call: Callable[[], Value], input: Value, weights: Sequence[Value], options: Value
) -> Value:
    """Gives the result of `call`, which adds one layer on the input.

    `weights` are in that layer's order. `options` are all else that the layer depends on, its type included.
    """
    if context.builder is None or context.runtime.changes.doubts:  # only the table asks whether an argument is in doubt
        return call()
    context.watch_variables()
    builder = context.located_builder()
    tensors = _contiguous_tensors(context, (input, *weights))
    if tensors is None:
        return call()
    maps, *weight_tensors = tensors
    key = _key_for(maps, weight_tensors, options)
    if maps is None or key is None:
        return call()
    if key not in _known_layers:
        result = call()
        _remember(builder, key, maps, result)
        return result
    builder.set_in_place(False)
    output = context.new_tensor(builder.add_layer(_known_layers[key], [maps], weights=weight_tensors))
    context.mark_computed(output.state)
    return output


def _contiguous_tensors(context: TorchContext, values: Sequence[Value]) -> list[Tensor | None] | None:
    """Gives the tensors that values stand for, if each is None or a tensor that lies in order in memory."""
    tensors: list[Tensor | None] = []
    for value in values:
        if value is None:
            tensors.append(None)
        elif type(value) is Instance and type(value.state) is TensorState and value.state.memory_order is CONTIGUOUS:
            tensors.append(context.tensor_of(value.state))
        else:
            return None
    return tensors


def _key_for(maps: Tensor | None, weights: Sequence[Tensor | None], options: Value) -> bytes | None:
    """Describes a call. None if its layer may need others around it, or if an option is not a plain value."""
    if maps is None or maps.node is None or maps.order != BATCH_AND_CHANNELS_FIRST:
        return None
    description = [options, maps.rank]
    for weight in weights:
        if weight and weight.node:
            return None
        description.append(weight and weight.shape)
    try:
        return marshal.dumps(description, 2)  # unlike a tuple, this tells 1 from 1.0, which PyTorch may refuse
    except ValueError:
        return None


def _remember(builder: TraceBuilder, key: bytes, maps: Tensor, result: Value) -> None:
    """Keeps the layer that a call has added, unless it failed, took several layers, or was edited."""
    if not is_tensor(result) or builder.edit_count or len(_known_layers) >= _MOST_REMEMBERED:
        return
    node = result.state.tensor.node
    if node.inputs == (maps.node,) and not node.layer.not_understood:
        _known_layers[key] = node.layer
