"""Rules for the layers with weights, other than convolutions."""

from collections import Counter
from fractions import Fraction

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.layer import Layer
from ...core.shapes import Shape
from ...core.weights import WeightShape
from ...layers.activations import Prelu
from ...layers.dense import Dense
from ...layers.joins import Add, Multiply
from ...layers.norm import BatchNorm, Scale
from ..operators import shape_ops, weighted_ops
from ..operators.tensors import Tensor
from .constants import LayerConstants
from .context import CaffeLayerContext, node_of
from .definitions import LayerDefinition
from .joins import join_leading_axes
from .layers import AxisScale, L2Norm, LearntBias
from .messages import ProtoMessage

_CHANNEL_AXIS = 1
_ALL_REMAINING = -1  # as `num_axes`
_INNER_PRODUCT_FIELDS = "num_output bias_term axis transpose weight_filler bias_filler".split()
_SCALE_FIELDS = "axis num_axes filler bias_term bias_filler".split()
_BUILT_IN_SCALE_FIELDS = "scale_bias scale_filler bias_filler".split()  # of the BatchNorm in NVIDIA's fork
_BATCH_NORM_FIELDS = ["use_global_stats", "moving_average_fraction", "eps", *_BUILT_IN_SCALE_FIELDS]


def inner_product(context: CaffeLayerContext) -> list[Tensor]:
    """Adds a fully connected layer that reads all the axes from `axis` on."""
    options = context.options("inner_product_param", _INNER_PRODUCT_FIELDS)
    units = options.integer("num_output", minimum=1)
    has_bias = options.flag("bias_term", True)
    tensor = context.only_bottom()
    axis = context.axis(options)
    if axis == _CHANNEL_AXIS:  # a dense layer flattens its input by itself
        return [context.builder.add_layer(Dense(units=units, bias=has_bias), [tensor])]
    if axis < tensor.rank - 1:
        with context.part("flatten"):
            tensor = shape_ops.flatten(context.builder, tensor, axis)
    return [weighted_ops.fully_connect(context.builder, tensor, axis, units=units, bias=has_bias)]


def batch_norm(context: CaffeLayerContext) -> list[Tensor]:
    """Adds a batch norm. It learns nothing, unless a Scale completes it or NVIDIA's fork builds one in."""
    options = context.options("batch_norm_param", _BATCH_NORM_FIELDS)
    constants = LayerConstants(options)
    layer = BatchNorm(
        eps=constants.number("eps", Fraction("1e-5")),
        momentum=1 - constants.number("moving_average_fraction", Fraction("0.999")),
        not_understood=constants.not_understood("use_global_stats", *_BUILT_IN_SCALE_FIELDS),
    )
    if context.scale_layer:
        scale_options = context.scale_layer.message.message("scale_param", _SCALE_FIELDS)
        layer = layer.replace(bias=scale_options.flag("bias_term"))
    else:
        layer = layer.replace(
            affine=options.flag("scale_bias") or "scale_filler" in options or "bias_filler" in options
        )
    return [context.builder.add_layer(layer, [context.only_bottom()])]


def completes_batch_norm(scale: LayerDefinition, norm: LayerDefinition, reader_counts: Counter[str]) -> bool:
    """Whether a Scale and the BatchNorm before it are what other frameworks call one batch norm.

    `reader_counts` says how often each blob is a bottom.
    """
    if norm.type_key != "batchnorm" or scale.type_key != "scale":
        return False
    if scale.bottoms != norm.tops or len(norm.tops) != 1 or len(scale.tops) != 1:
        return False
    other_readers = reader_counts[norm.tops[0]] - 1
    if norm.is_in_place:
        other_readers -= 1
    if other_readers and not scale.is_in_place:
        return False
    try:
        scale_options = scale.message.message("scale_param")
        norm_options = norm.message.message("batch_norm_param")
        is_per_channel = scale_options.integer("axis", 1) == _CHANNEL_AXIS and scale_options.integer("num_axes", 1) == 1
    except SourceError:
        return False  # the layer reports this error when it is added alone
    return is_per_channel and not any(name in norm_options for name in _BUILT_IN_SCALE_FIELDS)


def scale(context: CaffeLayerContext) -> list[Tensor]:
    """Multiplies by a second bottom, or else by weights."""
    context.check_bottom_count(1, 2)
    options = context.options("scale_param", _SCALE_FIELDS)
    has_bias = options.flag("bias_term")
    if len(context.bottoms) == 2:
        if has_bias:
            raise context.unsupported("learns a bias for each sample of the batch", options.span_of("bias_term"))
        return [join_leading_axes(context, options, Multiply)]
    axes = _weight_axes(context, options)
    layer: Layer
    if list(axes) == [_CHANNEL_AXIS]:
        layer = Scale(bias=has_bias)
    else:
        weights = WeightShape("weight", _sizes_of(context.only_bottom(), axes), biases=int(has_bias))
        layer = AxisScale(weights=weights, first_axis=axes.start - 1)
    return [context.builder.add_layer(layer, context.bottoms)]


def bias(context: CaffeLayerContext) -> list[Tensor]:
    """Adds a second bottom, or else weights."""
    context.check_bottom_count(1, 2)
    options = context.options("bias_param", ["axis", "num_axes", "filler"])
    if len(context.bottoms) == 2:
        return [join_leading_axes(context, options, Add)]
    axes = _weight_axes(context, options)
    weights = WeightShape("bias", _sizes_of(context.only_bottom(), axes))
    return [context.builder.add_layer(LearntBias(weights=weights, first_axis=axes.start - 1), context.bottoms)]


def _weight_axes(context: CaffeLayerContext, options: ProtoMessage) -> range:
    """Finds the bottom's axes that the weights of a Scale or a Bias lie along. A single weight has none."""
    bottom = context.only_bottom()
    count = options.integer("num_axes", 1, minimum=_ALL_REMAINING)
    first = context.axis(options) if count else _CHANNEL_AXIS
    if count == _ALL_REMAINING:
        return range(first, bottom.rank)
    if first + count > bottom.rank:
        message = f"{context.name}'s num_axes of {count} runs past the last axis of {node_of(bottom).shape_text()}"
        raise SourceError(Code.RANK, message, at=options.span_of("num_axes"))
    return range(first, first + count)


def _sizes_of(tensor: Tensor, axes: range) -> Shape:
    return tuple(map(tensor.size, axes))


def prelu(context: CaffeLayerContext) -> list[Tensor]:
    options = context.options("prelu_param", ["filler", "channel_shared"])
    bottom = context.only_bottom()
    slope_count = 1 if options.flag("channel_shared") else bottom.size(_CHANNEL_AXIS)
    return [context.builder.add_layer(Prelu(slopes=slope_count), [bottom])]


def normalize(context: CaffeLayerContext) -> list[Tensor]:
    options = context.options("norm_param", ["across_spatial", "scale_filler", "channel_shared", "eps"])
    bottom = context.only_bottom()
    weight_count = 1 if options.flag("channel_shared", True) else bottom.size(_CHANNEL_AXIS)
    constants = LayerConstants(options)
    layer = L2Norm(
        weights=WeightShape("weight", (weight_count,)),
        across_spatial=constants.flag("across_spatial", True),
        eps=constants.number("eps", Fraction("1e-10")),
        not_understood=constants.not_understood("scale_filler", "channel_shared"),
    )
    return [context.builder.add_layer(layer, [bottom])]
