"""Fully connected layers."""

from math import prod
from typing import ClassVar

from ..core.codes import Code
from ..core.errors import ShapeError
from ..core.layer import POINTWISE, Layer, Outcome, SavedForBackward, axis_index, check_stated
from ..core.options import Axis, option
from ..core.shapes import Shape, with_axis
from ..core.weights import WeightShape


class FullyConnected(Layer):
    role: ClassVar = "weighted"

    units: int = option("count", "output features", aliases="out_features num_output")
    bias: bool = option("flag", "a bias for each unit", default=True, aliases="use_bias")
    in_features: int | None = option("count", "checked against the input", default=None)

    def bank(self, fan_in: Shape) -> WeightShape:
        check_stated("in_features", self.in_features, prod(fan_in), "features")
        return WeightShape("weight", (self.units,), (prod(fan_in),), int(self.bias))

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(factors=True)


class Dense(FullyConnected, type="dense"):
    """Each unit is connected to every input value, so no `flatten` is needed."""

    def apply(self, shape: Shape) -> Outcome:
        weights = self.bank(shape)
        return Outcome((self.units,), (weights,), prod(shape) * self.units, weights.size)


class Linear(FullyConnected, type="linear"):
    """Mixes the channels at each position of a vector or sequence, or any one axis that `axis` names."""

    axis: Axis | None = option("axis", "the axis to mix; needed on two or more spatial axes", default=None)

    def apply(self, shape: Shape) -> Outcome:
        if self.axis is None and len(shape) > 2:
            message = (
                f"{{layer}} on {{0}} could mix all {prod(shape)} values, or the {shape[0]} channels at each position"
            )
            raise ShapeError(
                Code.AMBIGUOUS, message, "put flatten before it for the first, or add axis: channels for the second"
            )
        axis = axis_index(self.axis or 0, shape)
        weights = self.bank(shape[axis : axis + 1])
        positions = prod(shape[:axis] + shape[axis + 1 :])
        macs = shape[axis] * self.units * positions
        reach = None if axis else POINTWISE
        return Outcome(with_axis(shape, axis, self.units), (weights,), macs, weights.size * positions, reach)


class Rbf(Layer, type="rbf"):
    """LeNet-5's output: each unit's squared distance from a fixed centre. The centres are buffers."""

    role: ClassVar = "weighted"

    units: int = option("count", "output features", aliases="out_features")

    def apply(self, shape: Shape) -> Outcome:
        centres = WeightShape("centres", (self.units,), (prod(shape),), buffer=True)
        return Outcome((self.units,), (centres,), centres.size, centres.size)
