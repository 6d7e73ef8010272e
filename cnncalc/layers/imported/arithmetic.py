"""Functions of each value, and reductions along axes."""

from typing import ClassVar

from ...core.layer import POINTWISE, Layer, Outcome, Role, SavedForBackward
from ...core.options import option
from ...core.shapes import Shape
from ...core.weights import WeightShape
from ..joins import Broadcasting
from .functions import AppliesFunction, Function

# With one tensor among the operands, the gradient of these needs none of its values.
_LINEAR_FUNCTIONS = (Function.ADD, Function.SUBTRACT, Function.MULTIPLY, Function.DIVIDE, Function.NEG)


class Math(Broadcasting, AppliesFunction, type="math", internal=True):
    """A function of one or more operands, value by value. The inputs take the positions that `constants` leave."""

    role: ClassVar[Role] = "other"  # type: ignore[assignment]

    input_count: int = option("count", "how many operands are tensors", default=1)

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(inputs=self.input_count > 1 or self.function not in _LINEAR_FUNCTIONS)


class Normalization(Layer, type="normalization", internal=True):
    """Standardises by a mean and variance that were taken from data. Keras keeps the number of samples too."""

    storage: ClassVar = "in place"

    axes: tuple[int, ...] = option("order", "those that have statistics of their own")

    def apply(self, shape: Shape) -> Outcome:
        units = tuple(shape[axis] for axis in self.axes)
        statistics = (
            WeightShape("mean", units, buffer=True),
            WeightShape("variance", units, buffer=True),
            WeightShape("count", (), buffer=True),
        )
        return Outcome(shape, statistics, axis_maps=POINTWISE)


class Reduce(AppliesFunction, type="reduce", internal=True):
    """One value for all those along some axes."""

    axes: tuple[int, ...] = option("order", "positions in the input's shape")
    keepdims: bool = option("flag", "keep those axes, at size 1", default=False)

    def apply(self, shape: Shape) -> Outcome:
        keeps_positions = self.keepdims and self.axes == (0,)
        return Outcome(reduced_shape(shape, self.axes, self.keepdims), axis_maps=POINTWISE if keeps_positions else None)

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(inputs=self.function not in (Function.SUM, Function.MEAN))


def reduced_shape(shape: Shape, axes: tuple[int, ...], keepdims: bool) -> Shape:
    """The shape that is left when some axes are reduced."""
    if keepdims:
        return tuple(1 if axis in axes else size for axis, size in enumerate(shape))
    return tuple(size for axis, size in enumerate(shape) if axis not in axes)
