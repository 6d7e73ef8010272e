"""`nn.MultiheadAttention` as self-attention, and the encoder of a transformer."""

from copy import deepcopy

from .....core.codes import Code
from .....core.errors import SourceError
from ...evaluator.operations import items_of, known_now, truth
from ...evaluator.values import Instance, Keywords, Value
from ..calls import call_function, plain_argument, table_function
from ..context import TorchContext
from .members import attributes_of
from .module_class import set_attribute
from .table import add_module_class, new_module
from .weights import add_weight, shape_if, size_argument


def _make_attention(
    context: TorchContext,
    module: Instance,
    embed_dim: Value,
    num_heads: Value,
    dropout: Value = 0.0,
    bias: Value = True,
    add_bias_kv: Value = False,
    add_zero_attn: Value = False,
    kdim: Value = None,
    vdim: Value = None,
    batch_first: Value = False,
    dtype: Value = None,
) -> None:
    width = size_argument(context, embed_dim)
    if add_bias_kv or add_zero_attn or not {kdim, vdim} <= {None, width}:
        raise context.runtime.cannot_follow("cnncalc follows MultiheadAttention only as plain self-attention")
    if width % size_argument(context, num_heads):
        raise SourceError(Code.BAD_VALUE, f"embed_dim={width} is not divisible by num_heads={num_heads}")
    module.attributes.update(embed_dim=width, num_heads=num_heads, head_dim=width // num_heads, dropout=dropout)
    module.attributes.update(batch_first=batch_first, bias_k=None, bias_v=None)
    add_weight(context, module, "in_proj_weight", (3 * width, width), dtype)
    add_weight(context, module, "in_proj_bias", shape_if(context, bias, 3 * width), dtype)
    set_attribute(context, module, "out_proj", new_module(context, "Linear", width, width, bias, dtype=dtype))


def _attend(
    context: TorchContext,
    module: Instance,
    query: Value,
    key: Value,
    value: Value,
    key_padding_mask: Value = None,
    need_weights: Value = True,
    attn_mask: Value = None,
    average_attn_weights: Value = True,
    is_causal: Value = False,
) -> Value:
    if plain_argument(context, query).rank != 3 or not query is key is value:
        known_now(context.runtime, key)
        raise context.runtime.cannot_follow("cnncalc follows MultiheadAttention only as self-attention on a batch")
    *weights, projection = attributes_of(context, module, "in_proj_weight in_proj_bias out_proj")
    weights += attributes_of(context, projection, "weight bias")
    values = attributes_of(context, module, "num_heads embed_dim dropout batch_first")
    options = dict(zip(("heads", "in_channels", "dropout", "batch_first"), values))
    arguments = (key_padding_mask, attn_mask, need_weights, average_attn_weights)
    return call_function(context, "nn.self_attention", query, weights, *arguments, **options)


def _make_encoder_layer(
    context: TorchContext,
    module: Instance,
    d_model: Value,
    nhead: Value,
    dim_feedforward: Value = 2048,
    dropout: Value = 0.1,
    activation: Value = "relu",
    layer_norm_eps: Value = 1e-5,
    batch_first: Value = False,
    norm_first: Value = False,
    bias: Value = True,
    dtype: Value = None,
) -> None:
    if isinstance(activation, str):
        activation = context.builtin(table_function({"relu": "F.relu", "gelu": "F.gelu"}[activation]), activation)
    common = {"bias": bias, "dtype": dtype}
    members: Keywords = {
        "self_attn": new_module(
            context, "MultiheadAttention", d_model, nhead, dropout, batch_first=batch_first, **common
        ),
        "linear1": new_module(context, "Linear", d_model, dim_feedforward, **common),
        "dropout": new_module(context, "Dropout", dropout),
        "linear2": new_module(context, "Linear", dim_feedforward, d_model, **common),
        "norm_first": norm_first,
        **{name: new_module(context, "LayerNorm", d_model, layer_norm_eps, **common) for name in ("norm1", "norm2")},
        **{name: new_module(context, "Dropout", dropout) for name in ("dropout1", "dropout2")},
        "activation": activation,
    }
    for name, member in members.items():
        set_attribute(context, module, name, member)


def _run_encoder_layer(
    context: TorchContext,
    module: Instance,
    src: Value,
    src_mask: Value = None,
    src_key_padding_mask: Value = None,
    is_causal: Value = False,
) -> Value:
    runtime = context.runtime
    if src_mask is not None or src_key_padding_mask is not None:
        raise runtime.cannot_follow("cnncalc does not follow the masks of a TransformerEncoderLayer")

    def attend(tensor: Value) -> Value:
        results = runtime.call(runtime.get_attribute(module, "self_attn"), [tensor] * 3, {"need_weights": False})
        return runtime.call_method(module, "dropout1", items_of(runtime, results)[0])

    def feed_forward(tensor: Value) -> Value:
        for name in ("linear1", "activation", "dropout", "linear2", "dropout2"):
            tensor = runtime.call_method(module, name, tensor)
        return tensor

    for block, norm in ((attend, "norm1"), (feed_forward, "norm2")):
        if truth(runtime, module.attributes["norm_first"]):
            src = call_function(context, "add", src, block(runtime.call_method(module, norm, src)))
        else:
            src = runtime.call_method(module, norm, call_function(context, "add", src, block(src)))
    return src


def _make_encoder(
    context: TorchContext,
    module: Instance,
    encoder_layer: Value,
    num_layers: Value,
    norm: Value = None,
    enable_nested_tensor: Value = True,
    mask_check: Value = True,
) -> None:
    layer = known_now(context.runtime, encoder_layer)
    context.runtime.spend(100 * size_argument(context, num_layers))
    layers = new_module(context, "ModuleList", [deepcopy(layer) for _ in range(num_layers)])
    for name, member in {"layers": layers, "num_layers": num_layers, "norm": norm}.items():
        set_attribute(context, module, name, member)


def _run_encoder(
    context: TorchContext, module: Instance, src: Value, mask: Value = None, src_key_padding_mask: Value = None
) -> Value:
    layers, norm = attributes_of(context, module, "layers norm")
    masks = {"src_mask": mask, "is_causal": False, "src_key_padding_mask": src_key_padding_mask}
    for layer in items_of(context.runtime, layers):
        src = context.runtime.call(layer, [src], masks)
    return src if norm is None else context.runtime.call(norm, [src])


add_module_class("MultiheadAttention", _make_attention, forward=_attend)
add_module_class("TransformerEncoderLayer", _make_encoder_layer, forward=_run_encoder_layer)
add_module_class("TransformerEncoder", _make_encoder, forward=_run_encoder)
