"""Tells the graph which module is running, and reads as one layer the few that PyTorch writes out in Python."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch

from ...core.errors import AlreadyReported, SourceError
from ...layers.attention import Attention
from ...layers.imported.functions import Function
from ...layers.norm import Lrn
from ..operators import (
    math_ops,
    stated_ops,
    weighted_ops,
)
from ..operators.tensors import Tensor, peek_shape
from .tracer import Tracer


def watch(tracer: Tracer, root: Any) -> None:
    for name, module in root.named_modules():
        if not isinstance(module, torch.jit.ScriptModule) or module is root:
            vars(module)["forward"] = _watched(tracer, name, module)
        if isinstance(module, torch.nn.RNNBase):
            vars(module)["check_input"] = lambda *_: None  # so that our own diagnosis comes first


def store_weights(tracer: Tracer, root: Any) -> None:
    """Those that are new. A lazy module has none until it has run."""
    for prefix, module in root.named_modules():
        for kind, members in (("parameter", module._parameters), (None, module._buffers)):
            for name, tensor in members.items():
                if tensor is not None and not tracer.knows(tensor) and not torch.nn.parameter.is_lazy(tensor):
                    tracer.store(f"{prefix}.{name}" if prefix else name, tensor, "parameter" if kind else None)


def settle_strays(tracer: Tracer, root: Any) -> None:
    """Parameters that the module did not hold before its pass count as such only if it holds them now."""
    held = {id(each) for each in root.parameters()}
    unheld = 0
    builder = tracer.graph
    used = {tensor.whole for node in builder.nodes for tensor in node.weights}
    for tensor, stored in tracer.strays:
        if id(tensor) not in held:
            builder.replace_weight(stored, replace(stored, kind="constant"))
            tracer.graph.model_weights.remove(stored)
            if stored in used and stored.trainable:
                unheld += stored.size
    if unheld:
        message = f"{unheld:,} weights are missing from parameters(), so no optimiser sees them; they count as buffers"
        tracer.graph.note(message, "make layers in __init__, and keep a list of them in nn.ModuleList")


def _watched(tracer: Tracer, name: str, module: Any) -> Callable[..., Any]:
    graph, forward = tracer.graph, module.forward
    whole = _WHOLE.get(getattr(forward, "__func__", None)) if tracer.on_meta else None
    is_lazy = isinstance(module, torch.nn.modules.lazy.LazyModuleMixin)

    def run(*args: Any, **kwargs: Any) -> Any:
        if is_lazy:
            store_weights(tracer, tracer.twin.module)
        call = graph.enter_module(name, type(module).__name__, not module._modules or bool(whole)) if name else None
        result = None
        if whole:
            tracer.locate()
            try:
                result = whole(tracer, module, *args, **kwargs)
            except SourceError as fault:
                graph.report_error(fault)
                raise AlreadyReported from None
        if result is None:
            result = forward(*args, **kwargs)
        if call:
            graph.leave_module(call)
        else:
            graph.group = None  # of a module whose exception the model has caught
        return result

    return run


def _blank(tracer: Tracer, like: Any, ours: Tensor) -> Any:
    tensor = like.new_empty(peek_shape(ours))
    tracer.bind(tensor, ours)
    return tensor


def _self_attention(
    tracer: Tracer,
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    key_padding_mask: Any = None,
    need_weights: bool = True,
    attn_mask: Any = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
) -> tuple[Any, Any] | None:
    """None for any other use of MultiheadAttention, which is then traced operator by operator."""
    is_plain = module.in_proj_weight is not None and module.bias_k is None and not module.add_zero_attn
    if not (is_plain and query is key is value and query.dim() == 3 and query.is_meta):
        return None
    tensors = (module.in_proj_weight, module.in_proj_bias, module.out_proj.weight, module.out_proj.bias)
    weights = [tracer.ours(each) for each in tensors if each is not None]
    masks = [tracer.ours(each) for each in (key_padding_mask, attn_mask) if each is not None]
    layer = Attention(heads=module.num_heads, bias=module.in_proj_bias is not None, in_channels=module.embed_dim)
    output = weighted_ops.apply_to_sequence(tracer.graph, layer, tracer.ours(query), module.batch_first, weights, masks)
    scores = None
    if need_weights:
        batch, length = output.shape[:2] if module.batch_first else output.shape[1::-1]
        shape = (batch, length, length) if average_attn_weights else (batch, module.num_heads, length, length)
        scores = _blank(tracer, query, stated_ops.operation(tracer.graph, Function.SCORES, [output], shape))
    return _blank(tracer, query, output), scores


def _local_response_norm(tracer: Tracer, module: Any, input: Any) -> Any:
    return _blank(tracer, input, math_ops.unary(tracer.graph, Lrn(size=module.size), tracer.ours(input)))


_WHOLE: dict[object, Callable[..., Any]] = {
    torch.nn.MultiheadAttention.forward: _self_attention,
    torch.nn.LocalResponseNorm.forward: _local_response_norm,
}
