"""Keras's layers that run along a sequence: recurrent layers, their wrappers, and attention."""

from collections.abc import Sequence
from functools import cache
from math import prod

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...core.messages import quoted
from ...core.node import Group, Node
from ...layers.attention import Attention, Select
from ...layers.imported.sequences import Rnn
from ...layers.imported.stated import BatchReshape as Refold
from .call import Call, Handler, Output
from .graph import leaves
from .internal import ConvLstm, CrossAttention, PlainAttention
from .layers import concatenate_nodes, join

_STATES = {"LSTM": 2, "GRU": 1, "SimpleRNN": 1}
_CONV_LSTMS = ("ConvLSTM1D", "ConvLSTM2D", "ConvLSTM3D")
_MERGES = {"sum": "add", "mul": "multiply", "ave": "average"}


def _kind(cell: Call) -> str:
    kind = cell.entry.kind.removesuffix("Cell").removeprefix("CuDNN")
    if cell.entry.is_custom or kind not in (*_STATES, *_CONV_LSTMS):
        raise cell.unsupported(f"runs the cell {quoted(cell.entry.kind)}")
    return kind


def _cells(call: Call) -> list[Call]:
    if call.entry.kind != "RNN":
        return [call]
    cell = call.inner(call.config.get("cell"))
    stack = cell.config.get("cells") if cell.entry.kind == "StackedRNNCells" else None
    return [cell.inner(each) for each in stack] if isinstance(stack, list) and stack else [cell]


def _cell_layer(cell: Call, node: Node, sequences: bool) -> Layer:
    kind = _kind(cell)
    if kind in _CONV_LSTMS:
        if cell.wants_channels_last != cell.channels_last:
            raise cell.unsupported("has another data_format than the model")
        cell.check_rank(node, int(kind[-2]) + 2)
        gates = cell.spelt("conv", node, filters=4 * cell.get("filters", "count"))
        return ConvLstm(gates=gates, time=cell.axis(1, len(node.shape)), sequences=sequences)
    cell.check_rank(node, 2)
    if cell.config.get("time_major"):
        raise cell.unsupported("has its time axis before the batch")
    cell.config.setdefault("reset_after", cell.entry.kind == "CuDNNGRU")  # older files leave it out
    layer = cell.spelt("GRU" if kind == "GRU" else "LSTM", node, return_sequences=sequences)
    if cell.entry.kind == "CuDNNLSTM":
        return layer.replace(biases=2)
    return Rnn(**layer.settings()) if kind == "SimpleRNN" else layer


def _last_state(call: Call, node: Node, part: str) -> Output:
    """Of a layer that gave its whole sequence or, being a state already, only its end."""

    @cache
    def state() -> Node:
        if not isinstance(node.layer, ConvLstm):
            return call.add(Select(position=-1), node, part=part)
        return call.stated("select", call.sizes(node)[1:], node, part=part)

    return state if getattr(node.layer, "sequences", False) else node


def _one_way(call: Call, nodes: Sequence[Node], part: str = "") -> list[Output]:
    """The output and then the states. `nodes` are the sequence and any initial states."""
    cells, states = _cells(call), []
    convolves = _kind(cells[0]) in _CONV_LSTMS
    node = nodes[0] if convolves else call.entering(nodes[0], True)
    for index, cell in enumerate(cells, 1):
        row = ".".join(filter(None, (part, cell.entry.name if len(cells) > 1 else "")))
        sequences = index < len(cells) or call.get("return_sequences", "flag", False)
        node = cell.add(_cell_layer(cell, node, sequences), node, *nodes[1:], part=row)
        states += [_last_state(cell, node, f"{row}.state".lstrip("."))] * _STATES.get(_kind(cell), 2)
    return [node if convolves else call.leaving(node, True), *states]


def _with_states(call: Call) -> list[Node]:
    given = leaves([call.arguments[1:2], call.keywords.get("initial_state")])
    return list(dict.fromkeys([*call.inputs, *[each for each in given if isinstance(each, Node)]]))


def _recurrent(call: Call) -> Sequence[Output]:
    outputs = _one_way(call, _with_states(call))
    return outputs if call.get("return_state", "flag", False) else outputs[:1]


def _bidirectional(call: Call) -> Sequence[Output]:
    forward = call.inner(call.config.get("layer"))
    backward = call.inner(call.config.get("backward_layer") or call.config.get("layer"))
    nodes, states = _with_states(call), forward.get("return_state", "flag", False)
    mode = call.get("merge_mode", "choice", None, "concat sum mul ave")
    figures = [
        [way.entry.kind, *map(way.config.get, ("units", "use_bias", "reset_after", "trainable"))]
        for way in (forward, backward)
    ]
    if mode == "concat" and figures[0] == figures[1] and forward.entry.kind in _STATES and not states:
        node = call.entering(nodes[0], True)
        layer = _cell_layer(forward, node, forward.get("return_sequences", "flag", False))
        return [call.leaving(forward.add(layer.replace(bidirectional=True), node, *nodes[1:]), True)]
    ahead, behind = _one_way(forward, nodes, "forward"), _one_way(backward, nodes, "backward")
    merged = [each for each in (ahead[0], behind[0]) if isinstance(each, Node)]
    if mode:
        merged = [concatenate_nodes(call, merged, -1) if mode == "concat" else join(call, _MERGES[mode], merged)]
    return [*merged, *ahead[1:], *behind[1:]] if states else merged


def _time_distributed(call: Call) -> Node:
    """The time axis joins the batch while the layer runs."""
    node, saved = call.input, call.config.get("layer")
    call.check_rank(node, 2, 16)
    inner = call.inner(saved, node)
    if inner.entry.kind in ("Dense", "Activation", "Dropout"):  # which work on the last axis anyway
        return inner.result()
    call.group = Group(call.name, "TimeDistributed", call.group)
    steps, *frame = call.sizes(node)
    frames = call.add(
        Refold(shape=call.stored(frame), batch_multiplier=node.batch_multiplier * steps), node, part="frames"
    )
    each = call.inner(saved, frames, part=inner.entry.name).result()
    return call.add(
        Refold(shape=call.stored((steps, *call.sizes(each))), batch_multiplier=node.batch_multiplier),
        each,
        part="sequence",
    )


def _scored(call: Call, output: Node, heads: Sequence[int], query: Node, key: Node) -> Sequence[Output]:
    def scores() -> Node:
        shape = (*heads, *call.sizes(query)[:-1], *call.sizes(key)[:-1])
        return call.stated("scores", shape, query, key, part="scores")

    return [output, scores] if call.config.get("return_attention_scores") else [output]


def _multi_head_attention(call: Call) -> Sequence[Output]:
    query, value = call.tensor("query"), call.tensor("value", position=1)
    key = next((each for each in (*call.arguments[2:3], call.keywords.get("key")) if isinstance(each, Node)), value)
    rank = len(query.shape)
    for node in (query, value, key):
        call.check_rank(node, max(rank, 2))
    attended = {call.place(number, rank) for number in call.numbers("attention_axes", tuple(range(1, rank)))}
    if attended != set(range(rank - 1)):
        raise call.unsupported("attends along only some of its axes")
    if call.config.get("use_gate") or call.config.get("sliding_window"):
        raise call.unsupported("has a gate or a sliding window")
    if call.entry.kind == "MultiHeadAttention":
        heads = key_heads = call.get("num_heads", "count")
        size = call.get("key_dim", "count")
    else:
        heads, key_heads, size = (
            call.get(name, "count") for name in ("num_query_heads", "num_key_value_heads", "head_dim")
        )
    value_size, bias = call.get("value_dim", "count", size), call.get("use_bias", "flag", True)
    features = call.get("output_shape", "dimensions", ())
    if query is value is key and (rank, key_heads, value_size, features) == (2, heads, size, ()):
        output = call.oriented(lambda _: Attention(heads=heads, head_size=size, bias=bias), channels_last=True)
        return _scored(call, output, [heads], query, key)
    sizes = {"key_size": size, "value_size": value_size, "units": prod(features) if features else None}
    layer = CrossAttention(heads=heads, key_heads=key_heads, bias=bias, **sizes)
    output = call.leaving(call.add(layer, *[call.entering(node, True) for node in (query, value, key)]), True)
    if len(features) > 1:
        output = call.reshape(output, call.sizes(output)[:-1] + features, "reshape")
    return _scored(call, output, [heads], query, key)


def _plain_attention(call: Call) -> Sequence[Output]:
    nodes, additive = call.inputs, call.entry.kind == "AdditiveAttention"
    if len(nodes) not in (2, 3):
        raise SourceError(
            Code.STRUCTURE, f"{call.name} takes a query, a value and perhaps a key, but is given {len(nodes)}"
        )
    for node in nodes:
        call.check_rank(node, 2)
    scaled, concatenates = call.get("use_scale", "flag"), call.config.get("score_mode") == "concat"
    layer = PlainAttention(additive=additive or concatenates, scaled=additive and scaled, scalars=scaled + concatenates)
    output = call.add(layer, *[call.entering(node, True) for node in (nodes[0], nodes[1], nodes[-1])])
    return _scored(call, call.leaving(output, True), [], nodes[0], nodes[-1])


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys((*_STATES, *_CONV_LSTMS, "RNN", "CuDNNLSTM", "CuDNNGRU"), _recurrent),
    **dict.fromkeys(("MultiHeadAttention", "GroupedQueryAttention", "GroupQueryAttention"), _multi_head_attention),
    **dict.fromkeys(("Attention", "AdditiveAttention"), _plain_attention),
    "Bidirectional": _bidirectional,
    "TimeDistributed": _time_distributed,
}
