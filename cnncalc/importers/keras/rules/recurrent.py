"""Rules for recurrent layers, and for the wrappers Bidirectional and TimeDistributed."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ....core.layer import Layer
from ....core.messages import quoted
from ....core.node import Group
from ....core.shapes import without_axis
from ....layers.attention import Select
from ....layers.imported.functions import Function
from ....layers.imported.sequences import Rnn
from ....layers.recurrent import Lstm
from ...operators.join_ops import concat
from ...operators.math_ops import merge
from ...operators.shape_ops import reshape
from ...operators.stated_ops import operation
from ...operators.tensors import Tensor
from ...operators.views import with_channels_last
from ..builder import MOST_AXES
from ..call import CallOutput, KerasRule, LayerCall, tensors_in
from ..layer_types import ConvLstm

_PLAIN_CELLS = ("LSTM", "GRU", "SimpleRNN")
_CONV_LSTM_SPATIAL_RANKS = {"ConvLSTM1D": 1, "ConvLSTM2D": 2, "ConvLSTM3D": 3}
_MERGE_MODES = {"sum": Function.ADD, "mul": Function.MULTIPLY, "ave": Function.AVERAGE}
# The options in which two directions must agree to be one bidirectional layer.
_SHARED_BY_DIRECTIONS = ("units", "use_bias", "reset_after", "trainable", "activation", "recurrent_activation")
_ALONG_LAST_AXIS = ("Dense", "Activation", "Dropout")  # which TimeDistributed does not change
_TIME_AXIS = 1


def _cells(call: LayerCall) -> list[LayerCall]:
    """Lists the cells that a layer runs one after the other. An LSTM or the like is its own cell."""
    if call.class_name != "RNN":
        return [call]
    cell = call.wrapped(call.config.get("cell"))
    stacked = cell.config.get("cells")
    if cell.class_name == "StackedRNNCells" and isinstance(stacked, list) and stacked:
        return [cell.wrapped(fields) for fields in stacked]
    return [cell]


def _cell_type(cell: LayerCall) -> str:
    cell_type = cell.class_name.removesuffix("Cell").removeprefix("CuDNN")
    if cell.site.layer.is_custom or cell_type not in (*_PLAIN_CELLS, *_CONV_LSTM_SPATIAL_RANKS):
        raise cell.unsupported(f"runs the cell {quoted(cell.class_name)}")
    return cell_type


def _conv_lstm_layer(cell: LayerCall, frames: Tensor, gives_sequence: bool) -> Layer:
    if cell.wants_channels_last != cell.builder.channels_last:
        raise cell.unsupported("has another data_format than the model")
    cell.check_rank(frames, _CONV_LSTM_SPATIAL_RANKS[_cell_type(cell)] + 2)
    gates = cell.spelled_layer("conv", frames, filters=Lstm.gates * cell.config.read("filters", "count"))
    return ConvLstm(gates=gates, time_axis=frames.node_axis(_TIME_AXIS), sequences=gives_sequence)


def _plain_layer(cell: LayerCall, sequence: Tensor, gives_sequence: bool) -> Layer:
    cell.check_rank(sequence, 2)
    if cell.config.get("time_major"):
        raise cell.unsupported("has its time axis before the batch")
    cell.config.setdefault("reset_after", cell.class_name == "CuDNNGRU")  # older files leave it out
    cell_type = _cell_type(cell)
    spelling_name = "GRU" if cell_type == "GRU" else "LSTM"
    layer = cell.spelled_layer(spelling_name, sequence, return_sequences=gives_sequence, **_activations(cell))
    if cell.class_name == "CuDNNLSTM":
        return layer.replace(biases=2)
    if cell_type == "SimpleRNN":
        return Rnn(**layer.settings())
    return layer


def _activations(cell: LayerCall) -> dict[str, Any]:
    """Reads the activations of the state and of the gates, as options of a recurrent layer."""
    hard_sigmoid = "keras2_hardsigmoid" if cell.builder.document.is_from_keras_2 else "hardsigmoid"
    for key in ("activation", "recurrent_activation"):
        if cell.config.get(key) == "hard_sigmoid":
            cell.config[key] = hard_sigmoid
    return cell.config.value_options(Lstm, state_activation="activation", recurrent_activation="recurrent_activation")


def _run_cells(call: LayerCall, inputs: Sequence[Tensor], direction: str = "") -> tuple[Tensor, list[CallOutput]]:
    """Returns a layer's output and its last states. `inputs` are the sequence and any initial states."""
    builder = call.builder
    tensor, *initial_states = inputs
    cells = _cells(call)
    if _cell_type(cells[0]) in _PLAIN_CELLS:
        tensor = with_channels_last(builder, tensor, True)
    states: list[CallOutput] = []
    for cell in cells:
        gives_sequence = cell is not cells[-1] or call.config.read("return_sequences", "flag", False)
        if _cell_type(cell) in _PLAIN_CELLS:
            layer = _in_direction(_plain_layer(cell, tensor, gives_sequence), call, direction, gives_sequence)
        else:
            layer = _conv_lstm_layer(cell, tensor, gives_sequence)
        part = _dotted(direction, cell.site.layer.name if len(cells) > 1 else "")
        with cell.part(part):
            tensor = cell.add(layer, tensor, *initial_states)
        state: CallOutput
        if gives_sequence:
            state = cell.when_read(_dotted(part, "state"), partial(_last_step, cell, tensor))
        else:
            state = with_channels_last(builder, tensor, builder.channels_last)
        states += [state, state] if "LSTM" in _cell_type(cell) else [state]
    return with_channels_last(builder, tensor, builder.channels_last), states


def _in_direction(layer: Layer, call: LayerCall, direction: str, gives_sequence: bool) -> Layer:
    """Makes a layer run backwards if it should. Outside a Bidirectional, Keras then leaves its sequence reversed."""
    if direction == "backward":
        return layer.replace(reverse=True)
    if not call.config.get("go_backwards"):
        return layer
    if gives_sequence:
        return layer.replace(not_understood=layer.not_understood + call.config.not_understood("go_backwards"))
    return layer.replace(reverse=True)


def _dotted(*parts: str) -> str:
    return ".".join(part for part in parts if part)


def _last_step(cell: LayerCall, sequence: Tensor) -> Tensor:
    builder = cell.builder
    if _cell_type(cell) in _PLAIN_CELLS:
        return with_channels_last(builder, cell.add(Select(position=-1), sequence), builder.channels_last)
    return operation(builder, Function.LAST_STATE, [sequence], without_axis(sequence.shape, _TIME_AXIS))


def _sequence_and_states(call: LayerCall) -> list[Tensor]:
    """Lists a call's tensors, each once: Keras 2 saves initial states both in the first argument and by name."""
    states = tensors_in([call.arguments[1:2], call.keywords.get("initial_state")])
    return list({tensor.node: tensor for tensor in (*call.inputs, *states)}.values())


def _recurrent(call: LayerCall) -> Sequence[CallOutput]:
    output, states = _run_cells(call, _sequence_and_states(call))
    if call.config.read("return_state", "flag", False):
        return [output, *states]
    return [output]


def _bidirectional(call: LayerCall) -> Sequence[CallOutput]:
    forward = call.wrapped(call.config.get("layer"))
    backward = call.wrapped(call.config.get("backward_layer") or call.config.get("layer"))
    inputs = _sequence_and_states(call)
    returns_states = forward.config.read("return_state", "flag", False)
    merge_mode = call.config.read("merge_mode", "choice", None, "concat sum mul ave")
    if merge_mode == "concat" and not returns_states and _are_alike(forward, backward):
        return [_add_as_one_layer(forward, inputs)]

    forward_output, forward_states = _run_cells(forward, inputs, "forward")
    backward_output, backward_states = _run_cells(backward, inputs, "backward")
    outputs = [forward_output, backward_output]
    if merge_mode == "concat":
        outputs = [concat(call.builder, outputs, -1)]
    elif merge_mode:
        outputs = [merge(call.builder, _MERGE_MODES[merge_mode], outputs)]
    if returns_states:
        return [*outputs, *forward_states, *backward_states]
    return outputs


def _are_alike(forward: LayerCall, backward: LayerCall) -> bool:
    if forward.class_name != backward.class_name or forward.class_name not in _PLAIN_CELLS:
        return False
    return all(forward.config.get(key) == backward.config.get(key) for key in _SHARED_BY_DIRECTIONS)


def _add_as_one_layer(forward: LayerCall, inputs: Sequence[Tensor]) -> Tensor:
    builder = forward.builder
    sequence = with_channels_last(builder, inputs[0], True)
    layer = _plain_layer(forward, sequence, forward.config.read("return_sequences", "flag", False))
    with builder.adding(forward.site):
        output = forward.add(layer.replace(bidirectional=True), sequence, *inputs[1:])
    return with_channels_last(builder, output, builder.channels_last)


def _time_distributed(call: LayerCall) -> Tensor:
    """The time axis joins the batch while the wrapped layer runs."""
    tensor = call.input
    call.check_rank(tensor, 2, MOST_AXES)
    fields = call.config.get("layer")
    on_whole_sequence = call.wrapped(fields, tensor)
    if on_whole_sequence.class_name in _ALONG_LAST_AXIS:
        return on_whole_sequence.run()
    call.site = call.site._replace(group=Group(call.name, "TimeDistributed", call.site.group))
    batch_size, steps, *frame_shape = tensor.shape
    with call.part("frames"):
        frames = reshape(call.builder, tensor, (batch_size * steps, *frame_shape))
    results = call.wrapped(fields, frames, part=on_whole_sequence.site.layer.name).run()
    with call.part("sequence"):
        return reshape(call.builder, results, (batch_size, steps, *results.shape[1:]))


LAYERS: dict[str, KerasRule] = {
    **dict.fromkeys((*_PLAIN_CELLS, *_CONV_LSTM_SPATIAL_RANKS, "RNN", "CuDNNLSTM", "CuDNNGRU"), _recurrent),
    "Bidirectional": _bidirectional,
    "TimeDistributed": _time_distributed,
}
