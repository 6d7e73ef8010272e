"""Operators on feature maps: any layer that slides over them, padding and resizing."""

from collections.abc import Sequence
from contextlib import suppress
from math import floor
from typing import Any

from ...core.codes import Code
from ...core.dtypes import rounded_to_float32
from ...core.errors import ShapeError, SourceError
from ...core.layer import Layer
from ...core.open_sizes import always_equal
from ...core.options import exact_number, one_or_per_axis, padding_from_pairs
from ...core.shapes import format_shape
from ...layers.imported.functions import Function
from ...layers.imported.stated import BatchReshape
from ...layers.pooling import MaxPool
from ...layers.resampling import Upsample
from ...layers.reshaping import Pad
from ...layers.unpooling import MaxUnpool
from .builder import WITHOUT_BATCH_HINT, GraphBuilder
from .shape_ops import squeeze
from .stated_ops import operation
from .tensors import AxisOrder, Tensor, derived_tensor, rearranged_tensor, shape_in_order
from .views import as_node, unchanged, with_batch_axis, with_channels_last, with_rank

Weights = Sequence[Tensor | None]  # None for one that the layer does without


def apply_layer(
    builder: GraphBuilder, layer: Layer, tensor: Tensor, weights: Weights = (), states: Weights = ()
) -> Tensor:
    """Adds a layer on one tensor, with its weights and any initial states."""
    return builder.add_layer(layer, [tensor, *further_inputs(builder, weights, states)], weights=weights)


def further_inputs(builder: GraphBuilder, weights: Weights, states: Weights = ()) -> list[Tensor]:
    """Makes a layer's inputs of its states, and of any weights that the model works out from its own input."""
    inputs = []
    for weight in weights:
        if weight and weight.node:
            inputs.append(_as_vector(builder, weight))
    for state in states:
        if state and not state.is_constant:
            inputs.append(_as_vector(builder, state))
    return inputs


def _as_vector(builder: GraphBuilder, tensor: Tensor) -> Tensor:
    """Flattens a tensor with its batch axis, so that it has no bearing on the batch axis of a layer that reads it."""
    layer = BatchReshape(shape=(tensor.value_count,), channels_last=builder.channels_last)
    return builder.add_layer(layer, [as_node(builder, tensor)], AxisOrder(batch_axis=None), auxiliary=True)


def apply_to_maps(
    builder: GraphBuilder,
    layer: Layer,
    tensor: Tensor,
    spatial_rank: int | None = None,
    weights: Weights = (),
    channels_last: bool | None = None,
) -> Tensor:
    """Adds a layer that takes a batch axis, channels and `spatial_rank` more axes. PyTorch may leave out the first.

    `channels_last` is where this operator expects the channels, by default where the model has them.
    """
    if channels_last is None:
        channels_last = builder.channels_last
    if spatial_rank is not None and tensor.rank == spatial_rank + 1:
        batch = _as_batch_of_one(builder, layer, tensor, has_weights=bool(weights))
        output = apply_to_maps(builder, layer, batch, spatial_rank, weights, channels_last)
        return squeeze(builder, output, [0], auxiliary=True)
    _check_rank(builder, layer, tensor, spatial_rank)
    if tensor.is_empty or (tensor.is_static and not weights):
        with suppress(ShapeError):  # which the layer reports below
            return _apply_to_static(layer, tensor, AxisOrder(0, channels_last))
    maps = with_channels_last(builder, with_batch_axis(builder, tensor, 0), channels_last)
    return with_channels_last(builder, apply_layer(builder, layer, maps, weights), builder.channels_last)


def max_unpool(
    builder: GraphBuilder, tensor: Tensor, indices: Tensor, sizes: Sequence[int], **options: Any
) -> Tensor | None:
    """Adds an unpooling to these spatial sizes. None unless the indices come straight from a max pooling."""
    pooling = indices.node
    if pooling is None or not isinstance(pooling.layer, MaxPool):
        return None
    if tensor.is_static or tensor.order != indices.order or len(sizes) != pooling.rank - 1:
        return None
    layer = MaxUnpool(size=one_or_per_axis(sizes), **options).tied_to(pooling)
    return builder.add_layer(layer, [tensor, indices], dtype=tensor.dtype)


def _as_batch_of_one(builder: GraphBuilder, layer: Layer, tensor: Tensor, has_weights: bool) -> Tensor:
    if tensor.is_static:
        return rearranged_tensor((1, *tensor.shape), [tensor])
    if has_weights:
        builder.has_unbatched_convolution = True
    if has_weights and tensor.batch_axis == 0 and tensor.size(0) == builder.batch_size == 1:
        message = f"{builder.name_for(layer.type, True)} gets too few axes, and takes the batch axis for its channel"
        builder.note(message, _missing_channel_hint(builder, tensor))
    return with_rank(builder, tensor, tensor.rank + 1, batch_axis=0)


def _missing_channel_hint(builder: GraphBuilder, tensor: Tensor) -> str | None:
    """Gives the model's input a channel, if the tensor lacks one because that input does."""
    if len(builder.inputs) != 1 or builder.inputs[0].rank + 1 != tensor.rank:
        return None
    option = f"--input 1x{format_shape(builder.inputs[0].shape, times='x')}"
    if any(written.order_is_stated for written in builder.request.written.values()):
        option += " --layout channels_first"
    return f"if the input lacks its channel, use {option}"


def _check_rank(builder: GraphBuilder, layer: Layer, tensor: Tensor, spatial_rank: int | None) -> None:
    if spatial_rank is None:
        if tensor.rank >= 2:
            return
        needed = "channels"
    else:
        if tensor.rank == spatial_rank + 2:
            return
        needed = f"channels and {spatial_rank} spatial {'axes' if spatial_rank > 1 else 'axis'}"
    message = f"{builder.name_for(layer.type, True)} needs a batch axis, {needed}, but gets {builder.describe(tensor)}"
    raise SourceError(Code.RANK, message, WITHOUT_BATCH_HINT)


def _apply_to_static(layer: Layer, tensor: Tensor, order: AxisOrder) -> Tensor:
    outcome = layer.infer(order.node_shape(tensor.shape))
    return derived_tensor(shape_in_order(outcome.shape, tensor.size(0), order), [tensor])


def pad(
    builder: GraphBuilder,
    tensor: Tensor,
    pairs: Sequence[tuple[int, int]],
    mode: str = "constant",
    value: Any = 0,
    **options: Any,
) -> Tensor:
    """Adds positions before and after each axis, or trims them. The other arguments are options of `Pad`."""
    padded_axes = [axis for axis, pair in enumerate(pairs) if not all(always_equal(end, 0) for end in pair)]
    if not padded_axes:
        return unchanged(builder, tensor)
    spatial_axes = tensor.order.axes(tensor.rank)[1:]
    if tensor.batch_axis == 0 and set(padded_axes) <= set(spatial_axes):
        padding = padding_from_pairs([pairs[axis] for axis in spatial_axes])
        return builder.add_layer(Pad(padding=padding, mode=mode, value=value, **options), [tensor])
    return operation(
        builder,
        Function.PAD,
        [tensor],
        [size + sum(pair) for size, pair in zip(tensor.shape, pairs)],
        axes=padded_axes,
        padding=tuple(tuple(pairs[axis]) for axis in padded_axes),
        mode=Pad.options["mode"].normalise(mode),
        value=value,
        **options,
    )


def resize(
    builder: GraphBuilder,
    tensor: Tensor,
    *,
    sizes: Sequence[int] = (),
    scales: Sequence[float] = (),
    single_precision: bool = False,
    channels_last: bool | None = None,
    **options: Any,
) -> Tensor:
    """Interpolates the spatial axes to `sizes`, or else by `scales`. `options` are those of `Upsample`.

    `single_precision` says that the framework multiplies by a scale in float32, where 10 × 0.7 is 7.
    """
    if channels_last is None:
        channels_last = builder.channels_last
    ratios: list[Any] = [exact_number(scale) for scale in scales]
    if not sizes and list(scales) != ratios:
        # A ratio such as 7/10 is not the float that the framework multiplies by, so they agree only at some sizes.
        old_sizes = [tensor.size(axis) for axis in AxisOrder(0, channels_last).axes(tensor.rank)[1:]]
        scaled_sizes = [scaled_size(size, scale, single_precision) for size, scale in zip(old_sizes, scales)]
        if min(scaled_sizes) > 0 and scaled_sizes != [floor(size * ratio) for size, ratio in zip(old_sizes, ratios)]:
            sizes = scaled_sizes
    if sizes:
        layer = Upsample(size=one_or_per_axis(sizes), **options)
    else:
        layer = Upsample(scale=one_or_per_axis(ratios), **options)
    return apply_to_maps(builder, layer, tensor, channels_last=channels_last)


def scaled_size(size: int, scale: float, single_precision: bool) -> int:
    product = size * scale
    if single_precision:
        product = rounded_to_float32(product)
    return floor(product)
