"""Rules for normalisation layers."""

from fractions import Fraction
from math import sqrt
from typing import Any

from ....core.options import one_or_per_axis
from ....layers.activations import Identity
from ....layers.imported.arithmetic import Normalization
from ....layers.imported.functions import OtherFunction
from ....layers.imported.sequences import RmsNorm
from ....layers.norm import LayerNorm, Scale
from ...operators.math_ops import elementwise
from ...operators.spatial_ops import apply_to_maps
from ...operators.tensors import Tensor
from ..call import KerasRule, LayerCall
from ..layer_types import BatchRenorm
from .operands import as_operand

_ONE_GROUP_PER_CHANNEL = -1
_LAYER_NORM_EPSILON = Fraction("1e-3")


def _only_axis(call: LayerCall) -> int:
    """Reads the one axis that a norm's weights lie along."""
    axes = call.read_axes(call.input, default=(-1,))
    if len(axes) != 1:
        raise call.unsupported(f"has weights along {len(axes)} axes")
    return axes[0]


def _batch_norm(call: LayerCall) -> Tensor:
    tensor = call.input
    layer = call.spelled_layer("BatchNormalization", tensor, axis=tensor.node_axis(_only_axis(call)))
    if call.config.read("renorm", "flag", False):
        layer = BatchRenorm(**layer.settings())
    layer = layer.replace(not_understood=layer.not_understood + call.training_not_understood())
    return call.add(layer, tensor)


def _group_norm(call: LayerCall) -> Tensor:
    tensor = call.input
    axis = _only_axis(call)
    overrides = {"axis": tensor.node_axis(axis)}
    if call.config.get("groups") == _ONE_GROUP_PER_CHANNEL:
        overrides["groups"] = tensor.size(axis)
    return call.add(call.spelled_layer("GroupNormalization", tensor, **overrides), tensor)


def _layer_norm(call: LayerCall) -> Tensor:
    tensor = call.input
    config = call.config
    options: dict[str, Any] = {"eps": _LAYER_NORM_EPSILON, **config.value_options(LayerNorm, eps="epsilon")}
    axes = sorted(set(call.read_axes(tensor, default=(-1,))))
    are_last_axes = len(axes) > 1 and axes[0] == tensor.rank - len(axes)
    if are_last_axes:
        options["normalized_shape"] = tuple(map(tensor.size, axes))
    else:
        options["axis"] = tensor.node_axis(_only_axis(call))
    if call.class_name == "RMSNormalization" or config.read("rms_scaling", "flag", False):
        # With rms_scaling, Keras divides by the standard deviation and not by the root of the mean square.
        if config.get("rms_scaling"):
            options["not_understood"] = config.not_understood("rms_scaling")
        return call.add(RmsNorm(bias=False, **options), tensor)
    scale = config.read("scale", "flag", True)
    bias = config.read("center", "flag", True)
    return call.add(LayerNorm(scale=scale, bias=bias, **options), tensor)


def _normalization(call: LayerCall) -> Tensor:
    tensor = call.input
    config = call.config
    if "axis" not in config:  # a namesake from a user of Keras 2, which names no modules
        raise call.unsupported("is a custom layer")
    axes = tuple(map(tensor.node_axis, call.read_axes(tensor, default=())))
    if config.get("mean") is None:
        return call.add(Normalization(axes=axes, not_understood=config.not_understood("invert")), tensor)
    # Statistics that were given as numbers are not weights.
    mean = as_operand(config["mean"]).values
    variance = as_operand(config.get("variance")).values
    invert = bool(config.get("invert"))
    if mean and variance and min(variance) > 0 and len(mean) == len(variance) and axes in ((), (0,)) and not invert:
        scales = [1 / sqrt(value) for value in variance]
        offsets = [-value * scale for value, scale in zip(mean, scales)]
        return call.add(Identity(scale=one_or_per_axis(scales), offset=one_or_per_axis(offsets)), tensor)
    function = OtherFunction("normalise")
    return elementwise(call.builder, function, [tensor], axes=axes, mean=mean, variance=variance, invert=invert)


def _unit_normalization(call: LayerCall) -> Tensor:
    tensor = call.input
    axes = tuple(map(tensor.node_axis, call.read_axes(tensor, default=(-1,))))
    return elementwise(call.builder, OtherFunction("normalise"), [tensor], axes=axes, order=2)


def _layer_scale(call: LayerCall) -> Tensor:
    """The rule for ConvNeXt's own layer, which its `projection_dim` tells from a namesake."""
    call.config.read("projection_dim", "count")
    return apply_to_maps(call.builder, Scale(), call.input, channels_last=True)


LAYERS: dict[str, KerasRule] = {
    "BatchNormalization": _batch_norm,
    "SyncBatchNormalization": _batch_norm,
    "GroupNormalization": _group_norm,
    "LayerNormalization": _layer_norm,
    "RMSNormalization": _layer_norm,
    "Normalization": _normalization,
    "UnitNormalization": _unit_normalization,
    "LayerScale": _layer_scale,
}
