"""The layers of Caffe that specs do not have, with the constants that define them."""

from typing import ClassVar

from ...core.layer import POINTWISE, Layer, Outcome
from ...core.options import Real, option
from ...core.shapes import Shape
from ...core.weights import WeightShape
from ...layers.activations import Elementwise, Exp, Silu
from ...layers.joins import Broadcasting


class OfScaledInput(Layer):
    """A function of shift + scale × x."""

    scale: Real = option("number", "the factor of the input", default=1, value_only=True)
    shift: Real = option("number", "the term that is added to that", default=0, value_only=True)


class Power(Elementwise, OfScaledInput, type="power", internal=True):
    """(shift + scale × x) ^ power."""

    power: Real = option("number", "the exponent", default=1, value_only=True)


class Logarithm(Elementwise, OfScaledInput, type="log", internal=True):
    """The logarithm of shift + scale × x."""

    base: Real | None = option("number", "by default e", default=None, value_only=True)


class ScaledExp(Exp, OfScaledInput, type="scaled_exp", internal=True):
    """base ^ (shift + scale × x)."""

    base: Real | None = option("number", "by default e", default=None, value_only=True)


class ScaledSilu(Silu, type="scaled_silu", internal=True):
    """x × sigmoid(beta × x)."""

    beta: Real = option("number", "the factor inside the sigmoid", default=1, value_only=True)


class Threshold(Elementwise, type="threshold", internal=True):
    """1 where x is above a threshold, and 0 elsewhere."""

    threshold: Real = option("number", "the largest input that gives 0", default=0, value_only=True)


class Clip(Elementwise, type="clip", internal=True):
    """x, clamped between two bounds."""

    minimum: Real = option("number", "the smallest output")
    maximum: Real = option("number", "the largest output")


class MeanVarianceNorm(Elementwise, type="mvn", internal=True):
    """Subtracts the mean of each channel, and divides by its standard deviation."""

    normalize_variance: bool = option("flag", "false only subtracts the mean", default=True, value_only=True)
    across_channels: bool = option("flag", "take all channels together", default=False, value_only=True)
    eps: Real = option("number", "added to the standard deviation")

    def apply(self, shape: Shape) -> Outcome:
        first_axis = 0 if self.across_channels else 1
        return Outcome(shape, axis_maps=POINTWISE, normalised_axes=tuple(range(first_axis, len(shape))))


class WeightedSum(Broadcasting, type="weighted_sum", internal=True):
    """The sum of the inputs, each times a fixed number."""

    verb: ClassVar = "add"

    coefficients: tuple[Real, ...] = option("numbers", "one for each input")


class PointwiseWeights(Layer):
    """A layer that applies a blob of weights value by value, spread over the axes that the blob lacks."""

    role: ClassVar = "weighted"
    storage: ClassVar = "in place"

    weights: WeightShape = option("object", "the blob")
    first_axis: int = option("position", "the input's axis at which the blob's axes start", default=0)

    def apply(self, shape: Shape) -> Outcome:
        return Outcome(shape, (self.weights,), axis_maps=POINTWISE)


class AxisScale(PointwiseWeights, type="axis_scale", internal=True):
    """Multiplies by weights that lie along other axes than just the channels."""


class LearntBias(PointwiseWeights, type="bias", internal=True):
    """Adds weights."""


class L2Norm(PointwiseWeights, type="l2norm", internal=True):
    """Divides by the L2 norm of the channels, and multiplies by weights. It is SSD's Normalize."""

    across_spatial: bool = option("flag", "take all positions together", default=True, value_only=True)
    eps: Real = option("number", "added to the sum of squares")
