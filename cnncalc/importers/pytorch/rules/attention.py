"""Adds `nn.MultiheadAttention` as one layer, where it is plain self-attention."""

from collections.abc import Mapping, Sequence
from typing import Any

from ....layers.attention import Attention
from ....layers.imported.functions import Function
from ...operators import stated_ops, weighted_ops
from ...operators.tensors import Tensor
from ...operators.traces import TraceBuilder


def self_attention(
    builder: TraceBuilder,
    query: Tensor,
    weights: Sequence[Tensor | None],
    masks: Mapping[str, Tensor | None],
    batch_first: bool,
    **options: Any,
) -> Tensor:
    """Adds the layer. `weights` are the matrix and bias of the input projection, and then those of the output's."""
    given_masks = {name: mask for name, mask in masks.items() if mask is not None}
    not_understood = tuple((name, "a mask") for name in given_masks)
    layer = Attention(bias=weights[1] is not None, not_understood=not_understood, **options)
    given_weights = [weight for weight in weights if weight is not None]
    states = list(given_masks.values())
    return weighted_ops.apply_to_sequence(builder, layer, query, batch_first, given_weights, states)


def attention_scores(builder: TraceBuilder, output: Tensor, batch_first: bool, heads: int | None) -> Tensor:
    """Gives the scores that go with the layer's output. `heads` is None if they are averaged over the heads."""
    if batch_first:
        batch_size, length, _ = output.shape
    else:
        length, batch_size, _ = output.shape
    head_axis = () if heads is None else (heads,)
    return stated_ops.operation(builder, Function.SCORES, [output], (batch_size, *head_axis, length, length))
