"""Normalisation, and scaling by channel."""

from math import prod
from typing import ClassVar

from ..core.codes import Code
from ..core.errors import ShapeError
from ..core.layer import POINTWISE, Layer, Outcome, SavedForBackward, axis_index, check_divides, check_stated
from ..core.options import Axis, option
from ..core.shapes import Shape, format_shape
from ..core.weights import WeightShape


class Norm(Layer):
    role: ClassVar = "norm"
    storage: ClassVar = "in place"
    ignored: ClassVar = ("eps", "epsilon", "momentum")

    affine: bool = option("flag", "learn a scale and a shift", default=True, aliases="elementwise_affine")
    scale: bool = option("flag", "false leaves out the scale", default=True)
    bias: bool = option("flag", "false leaves out the shift", default=True, aliases="center")
    axis: Axis = option("axis", "the axis that the weights lie along", default="channels")
    in_channels: int | None = option(
        "count", "checked against the input", default=None, aliases="num_features num_channels"
    )

    def units(self, shape: Shape) -> Shape:
        size = shape[axis_index(self.axis, shape)]
        check_stated("in_channels", self.in_channels, size, "channels")
        return (size,)

    def buffers(self, units: Shape) -> tuple[WeightShape, ...]:
        return ()

    def apply(self, shape: Shape) -> Outcome:
        units = self.units(shape)
        learnt: tuple[WeightShape, ...] = ()
        if self.affine and self.scale:
            learnt = (WeightShape("weight", units, biases=int(self.bias)),)
        elif self.affine and self.bias:
            learnt = (WeightShape("bias", units),)
        return Outcome(shape, learnt + self.buffers(units), axis_maps=POINTWISE)


def _statistics(units: Shape) -> tuple[WeightShape, ...]:
    return WeightShape("mean", units, buffer=True), WeightShape("variance", units, buffer=True)


class BatchNorm(Norm, type="batchnorm"):
    """Batch normalisation. Its running mean and variance are buffers."""

    statistics: bool = option("flag", "keep a running mean and variance", default=True, aliases="track_running_stats")

    def buffers(self, units: Shape) -> tuple[WeightShape, ...]:
        return _statistics(units) if self.statistics else ()


class InstanceNorm(Norm, type="instancenorm"):
    """Normalises each channel of each sample."""

    affine: bool = option("flag", "learn a scale and a shift", default=False)
    statistics: bool = option("flag", "keep a running mean and variance", default=False, aliases="track_running_stats")

    def buffers(self, units: Shape) -> tuple[WeightShape, ...]:
        return _statistics(units) if self.statistics else ()


class LayerNorm(Norm, type="layernorm"):
    """Normalises the channels at each position."""

    normalized_shape: Shape | None = option(
        "dimensions", "PyTorch's: the channels, or the last axes, with weights for each of their values", default=None
    )

    def units(self, shape: Shape) -> Shape:
        stated = self.normalized_shape
        if stated is None:
            return super().units(shape)
        if stated not in (shape[-len(stated) :], (shape[1:] + shape[:1])[-len(stated) :]):
            message = f"{{layer}} expects {format_shape(stated)} values; {{names[0]}} gives {{0}}"
            hint = f"write normalized_shape: {shape[0]} for the channels, or leave it out"
            raise ShapeError(Code.INPUT_MISMATCH, message, hint, "normalized_shape")
        return stated

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(inputs=True, values=2 * prod(shape) // prod(self.units(shape)))


class GroupNorm(Norm, type="groupnorm"):
    """Normalises groups of channels."""

    groups: int = option("count", "how many groups", aliases="num_groups")

    def units(self, shape: Shape) -> Shape:
        units = super().units(shape)
        check_divides("groups", self.groups, units[0], "channels")
        return units


class Lrn(Layer, type="lrn"):
    """AlexNet's local response normalisation, which has no weights."""

    role: ClassVar = "norm"
    storage: ClassVar = "in place"
    ignored: ClassVar = ("alpha", "beta", "k", "affine")

    size: int = option("count", "neighbouring channels", default=5, aliases="local_size")

    def apply(self, shape: Shape) -> Outcome:
        return Outcome(shape, axis_maps=POINTWISE)

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        # PyTorch composes it of a padded square, a power and a division, which keep an operand each.
        return SavedForBackward(inputs=True, values=(3 * shape[0] + self.size - 1) * prod(shape[1:]))


class Scale(Layer, type="scale"):
    """Multiplies each channel by a weight of its own."""

    role: ClassVar = "weighted"
    storage: ClassVar = "in place"

    bias: bool = option("flag", "a bias for each channel", default=False, aliases="use_bias")

    def apply(self, shape: Shape) -> Outcome:
        return Outcome(shape, (WeightShape("weight", shape[:1], biases=int(self.bias)),), axis_maps=POINTWISE)

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(factors=True)
