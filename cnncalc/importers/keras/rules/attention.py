"""Rules for attention layers."""

from collections.abc import Sequence
from math import prod

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.layer import Layer
from ....layers.attention import Attention
from ....layers.imported.functions import Function
from ...operators.shape_ops import reshape
from ...operators.stated_ops import operation
from ...operators.tensors import Tensor
from ...operators.views import with_channels_last
from ..call import CallOutput, KerasRule, LayerCall
from ..layer_types import CrossAttention, PlainAttention

_MASK_OPTIONS = ("use_causal_mask", "causal")


def _multi_head_attention(call: LayerCall) -> Sequence[CallOutput]:
    query = call.tensor_argument(0, "query")
    value = call.tensor_argument(1, "value")
    key = call.tensor_argument(2, "key", default=value)
    _check_attends_everywhere(call, query, value, key)
    heads, key_heads, key_size = _heads_and_size(call)
    config = call.config
    value_size = config.read("value_dim", "count", key_size)
    bias = config.read("use_bias", "flag", True)
    output_features = config.read("output_shape", "dimensions", ())

    is_self_attention = query.node is value.node is key.node and query.rank == 3
    if is_self_attention and key_heads == heads and value_size == key_size and not output_features:
        dropout = config.value_options(Attention, dropout="dropout")
        layer: Layer = Attention(heads=heads, head_size=key_size, bias=bias, **dropout)
        output = _apply_with_features_last(call, layer, [query])
    else:
        units = prod(output_features) if output_features else None
        layer = CrossAttention(
            heads=heads, key_heads=key_heads, key_size=key_size, value_size=value_size, units=units, bias=bias
        )
        output = _apply_with_features_last(call, layer, [query, value, key])
    if len(output_features) > 1:
        with call.part("reshape"):
            output = reshape(call.builder, output, output.shape[:-1] + output_features)
    return _with_scores(call, output, (heads,), query, key)


def _check_attends_everywhere(call: LayerCall, query: Tensor, value: Tensor, key: Tensor) -> None:
    """Checks that every query attends to every key, which is what the layers count."""
    for tensor in (query, value, key):
        call.check_rank(tensor, max(query.rank - 1, 2))
    position_axes = tuple(range(1, query.rank - 1))
    if set(call.read_axes(query, position_axes, key="attention_axes")) != set(position_axes):
        raise call.unsupported("attends along only some of its axes")
    if call.config.get("use_gate") or call.config.get("sliding_window"):
        raise call.unsupported("has a gate or a sliding window")


def _heads_and_size(call: LayerCall) -> tuple[int, int, int]:
    """Reads the number of the query's heads, that of the key's, and the channels of each head."""
    if call.class_name == "MultiHeadAttention":
        keys = ("num_heads", "num_heads", "key_dim")
    else:
        keys = ("num_query_heads", "num_key_value_heads", "head_dim")
    heads, key_heads, size = [call.config.read(key, "count") for key in keys]
    return heads, key_heads, size


def _plain_attention(call: LayerCall) -> Sequence[CallOutput]:
    tensors = call.inputs
    if len(tensors) not in (2, 3):
        message = f"{call.name} takes a query, a value and perhaps a key, but is given {len(tensors)}"
        raise SourceError(Code.STRUCTURE, message)
    for tensor in tensors:
        call.check_rank(tensor, 2)
    query, value = tensors[:2]
    key = tensors[-1]
    has_scale = call.config.read("use_scale", "flag")
    if call.class_name == "AdditiveAttention":
        layer = PlainAttention(additive=True, scaled=has_scale)
    else:
        has_score_weight = call.config.get("score_mode") == "concat"
        layer = PlainAttention(additive=has_score_weight, scalars=[has_scale, has_score_weight].count(True))
    return _with_scores(call, _apply_with_features_last(call, layer, [query, value, key]), (), query, key)


def _apply_with_features_last(call: LayerCall, layer: Layer, tensors: Sequence[Tensor]) -> Tensor:
    builder = call.builder
    masks = call.config.not_understood(*_MASK_OPTIONS)
    if call.config.get("attention_mask") is not None:
        masks += (("attention_mask", "a tensor"),)
    if masks:
        layer = layer.replace(not_understood=layer.not_understood + masks)
    inputs = [with_channels_last(builder, tensor, True) for tensor in tensors]
    return with_channels_last(builder, call.add(layer, *inputs), builder.channels_last)


def _with_scores(
    call: LayerCall, output: Tensor, heads: tuple[int, ...], query: Tensor, key: Tensor
) -> Sequence[CallOutput]:
    """Lists a layer's outputs: its result, and its scores if the call asks for them."""
    if not call.config.get("return_attention_scores"):
        return [output]

    def add_scores() -> Tensor:
        shape = (query.size(0), *heads, *query.shape[1:-1], *key.shape[1:-1])
        return operation(call.builder, Function.SCORES, [query, key], shape)

    return [output, call.when_read("scores", add_scores)]


LAYERS: dict[str, KerasRule] = {
    **dict.fromkeys(("MultiHeadAttention", "GroupedQueryAttention", "GroupQueryAttention"), _multi_head_attention),
    **dict.fromkeys(("Attention", "AdditiveAttention"), _plain_attention),
}
