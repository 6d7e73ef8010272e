"""The rules of matrix products, attention and recurrent layers."""

from contextlib import suppress
from typing import Any

from ....layers.imported.functions import Function
from ....layers.imported.sequences import Rnn
from ....layers.recurrent import Gru, Lstm, Recurrent
from ...operators import einsum, join_ops, math_ops, product_ops, shape_ops, stated_ops, weighted_ops
from ...operators.tensors import Tensor
from ..calls import OnnxCall, OnnxRule
from ..tensor_data import UnknownValues
from .stated import inputs_not_understood, not_understood

_OPSET_WITHOUT_FLATTENING_GEMM = 7


def gemm(call: OnnxCall) -> Tensor:
    """Computes alpha × A × B + beta × C. MatMul is the same without attributes or C."""
    builder = call.builder
    left = _factor(call, 0, "transA")
    right = _factor(call, 1, "transB")
    if call.op_type == "Gemm" and call.opset < _OPSET_WITHOUT_FLATTENING_GEMM and left.rank > 2:
        left = shape_ops.flatten(builder, left)
    bias = call.optional(2)
    alpha = call.real("alpha", 1)
    beta = call.real("beta", 1)
    if alpha == 1 and beta == 1:
        return product_ops.matmul(builder, left, right, bias)
    product = product_ops.matmul(builder, left, right)
    if alpha != 1:
        product = math_ops.elementwise(builder, Function.MULTIPLY, [product, alpha])
    if bias is None:
        return product
    arguments = {} if beta == 1 else {"alpha": beta}
    return math_ops.elementwise(builder, Function.ADD, [product, call.value(2).with_known_values], **arguments)


def _factor(call: OnnxCall, position: int, transposing_flag: str) -> Tensor:
    if call.flag(transposing_flag):
        return shape_ops.transpose(call.builder, call.tensor(position))
    return call.tensor(position)


def _einsum(call: OnnxCall) -> Tensor:
    return einsum.einsum(call.builder, call.attribute("equation", str, "text"), call.tensors())


# Attention


def _attention(call: OnnxCall) -> list[Tensor]:
    """Gives the result, the keys and the values with their caches, and then the scores if the node has them."""
    if "num_heads" in call.attributes:  # ONNX Runtime's operator of the same name
        raise call.unsupported("projections of its own")
    builder = call.builder
    query = _with_head_axis(call, 0, "q_num_heads")
    key = _after_cache(call, _with_head_axis(call, 1, "kv_num_heads"), 4)
    value = _after_cache(call, _with_head_axis(call, 2, "kv_num_heads"), 5)
    output = product_ops.attend(builder, query, key, value, call.optional(3), **_attention_options(call))
    if call.tensor(0).rank < query.rank:
        output = shape_ops.flatten(builder, shape_ops.transpose(builder, output, 1, 2), first=2)
    if not call.has_output(3):
        return [output, key, value]
    scores = stated_ops.operation(builder, Function.SCORES, [query, key], (*query.shape[:-1], key.size(-2)))
    return [output, key, value, scores]


def _attention_options(call: OnnxCall) -> dict[str, Any]:
    unusual = not_understood(call, softcap=0, left_window_size=-1, right_window_size=-1)
    unusual += inputs_not_understood(call, nonpad_kv_seqlen=6)
    if call.flag("is_causal"):  # whose mask starts after the cache
        unusual += inputs_not_understood(call, past_key=4)
    scale = call.real("scale", 1) if "scale" in call.attributes else None
    return {"scale": scale, "causal": call.flag("is_causal"), "not_understood": unusual}


def _after_cache(call: OnnxCall, tensor: Tensor, cache_position: int) -> Tensor:
    """Puts the keys or values of earlier steps, if the node has any, before the new ones."""
    if cache := call.optional(cache_position):
        return join_ops.concat(call.builder, [cache, tensor], axis=-2)
    return tensor


def _with_head_axis(call: OnnxCall, position: int, heads_attribute: str) -> Tensor:
    """Gives an input of attention as batch × heads × positions × features, though it may have its heads merged."""
    if call.tensor(position).rank == 4:
        return call.weight(position)
    tensor = call.weight(position, rank=3)
    heads = call.integer(heads_attribute, minimum=1)
    split = shape_ops.reshape(call.builder, tensor, (tensor.size(0), tensor.size(1), heads, shape_ops.THE_REST))
    return shape_ops.transpose(call.builder, split, 1, 2)


# Recurrent layers

_RECURRENT_LAYERS: dict[str, type[Recurrent]] = {"LSTM": Lstm, "GRU": Gru, "RNN": Rnn}
# The option that each entry of the attribute `activations` sets, for one direction.
_ACTIVATION_OPTIONS = {
    "LSTM": ("recurrent_activation", "state_activation", "state_activation"),
    "GRU": ("recurrent_activation", "state_activation"),
    "RNN": ("state_activation",),
}
_KNOWN_ACTIVATIONS = ("sigmoid", "tanh", "relu")


def _recurrent(call: OnnxCall) -> list[Tensor]:
    """Gives the output of every step, with an axis for the directions, and then the last states."""
    builder = call.builder
    batch_first = call.flag("layout")
    layer = _recurrent_layer(call)
    weights = [call.tensor(1), call.tensor(2), call.optional(3), call.optional(7)]  # the last are peepholes
    initial_states = [_initial_state(call, 5), _initial_state(call, 6)]
    sequence = weighted_ops.apply_to_sequence(builder, layer, call.tensor(0), batch_first, weights, initial_states)

    directions = 2 if layer.bidirectional else 1
    steps = shape_ops.reshape(builder, sequence, (sequence.size(0), sequence.size(1), directions, layer.units))
    if batch_first:
        state_shape = (sequence.size(0), directions, layer.units)
    else:
        state_shape = (directions, sequence.size(1), layer.units)
    last_states = [weighted_ops.last_state(builder, sequence, state_shape) for _ in call.node.outputs[1:]]
    if not batch_first:
        steps = shape_ops.transpose(builder, steps, 1, 2)
    return [steps, *last_states]


def _recurrent_layer(call: OnnxCall) -> Recurrent:
    layer_type = _RECURRENT_LAYERS[call.op_type]
    directions, rows, in_channels = call.weight(1, rank=3).shape
    units = call.weight(2, rank=3).size(2)
    if directions > 2 or rows != layer_type.gates * units or call.tensor(2).shape != (directions, rows, units):
        raise call.invalid("its two matrices do not fit together")
    options = _activation_options(call)
    options["not_understood"] += not_understood(call, clip=None, input_forget=0)
    options["not_understood"] += inputs_not_understood(call, sequence_lens=4, peepholes=7)
    if layer_type is Gru:
        options["reset_after"] = call.flag("linear_before_reset")
    return layer_type(
        units=units,
        in_channels=in_channels,
        bidirectional=directions == 2,
        reverse=call.choice("direction", ("forward", "reverse", "bidirectional")) == "reverse",
        bias=call.has_input(3),
        **options,
    )


def _activation_options(call: OnnxCall) -> dict[str, Any]:
    """Converts the attribute `activations`, which lists those of each direction in turn, to options."""
    names = [str(name).lower() for name in call.attribute("activations", list, "a list", [])]
    options: dict[str, Any] = {"not_understood": ()}
    for name, option in zip(names, _ACTIVATION_OPTIONS[call.op_type] * 2):
        if name not in _KNOWN_ACTIVATIONS or options.setdefault(option, name) != name:
            return {"not_understood": (("activations", ", ".join(names)),)}
    return options


def _initial_state(call: OnnxCall, position: int) -> Tensor | None:
    state = call.optional(position)
    if state and state.is_constant:
        with suppress(UnknownValues):
            if not call.value(position).array().any():
                return state.as_zeros()
    return state


RULES: dict[str, OnnxRule] = {
    "Gemm": gemm,
    "MatMul": gemm,
    "Einsum": _einsum,
    "Attention": _attention,
    **dict.fromkeys(_RECURRENT_LAYERS, _recurrent),
}
