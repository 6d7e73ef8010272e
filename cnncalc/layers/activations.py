"""Layers that leave the shape as it is."""

from itertools import combinations
from math import prod
from types import new_class
from typing import ClassVar

from ..core.codes import Code
from ..core.errors import ShapeError
from ..core.layer import POINTWISE, Layer, Outcome, SavedForBackward, axis_index
from ..core.options import Axis, Ratio, option
from ..core.shapes import Shape
from ..core.weights import WeightShape


class Elementwise(Layer):
    storage: ClassVar = "in place"
    ignored: ClassVar[tuple[str, ...]] = ("inplace",)

    def apply(self, shape: Shape) -> Outcome:
        return Outcome(shape, axis_maps=POINTWISE)


class Activation(Elementwise):
    role: ClassVar = "activation"
    ignored: ClassVar[tuple[str, ...]] = (
        "inplace",
        "alpha",
        "beta",
        "approximate",
        "threshold",
        "min_val",
        "max_val",
        "max_value",
    )
    # Whether PyTorch works out the gradient from the output rather than the input.
    keeps_output: ClassVar[bool] = False
    keeps_intermediate: ClassVar[bool] = False  # a tensor of the same size, such as softsign's denominator

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(not self.keeps_output, self.keeps_output, values=prod(shape) * self.keeps_intermediate)


def _declare(names: str, **keeps: bool) -> None:
    members = {"__doc__": "An activation without options.", "__module__": __name__, **keeps}
    for name in names.split():
        new_class(name.title().replace("_", ""), (Activation,), {"type": name}, lambda body: body.update(members))


_declare("relu tanh sigmoid elu selu celu exp", keeps_output=True)
_declare("relu6 gelu silu mish hardswish hardsigmoid hardtanh softplus abs")
_declare("softsign log_sigmoid", keeps_intermediate=True)


class LeakyRelu(Activation, type="leaky_relu"):
    """A ReLU with a fixed slope below zero."""

    keeps_output: ClassVar = True

    slope: Ratio | None = option("number", "changes no figure", default=None, aliases="negative_slope alpha")


class Softmax(Activation, type="softmax"):
    """Turns one axis into probabilities."""

    keeps_output: ClassVar = True
    ignored: ClassVar = ("dim",)

    axis: Axis = option("axis", "changes no figure", default="channels")

    def apply(self, shape: Shape) -> Outcome:
        if isinstance(self.axis, str) and self.axis != "channels":
            axis_index(self.axis, shape)
        return super().apply(shape)


class LogSoftmax(Softmax, type="log_softmax"):
    """The logarithm of `softmax`."""


class Prelu(Activation, type="prelu"):
    """A ReLU with learnt slopes below zero."""

    ignored: ClassVar = ("init",)

    slopes: int = option("count", "1, or `channels` for one each", default=1, aliases="num_parameters")

    def apply(self, shape: Shape) -> Outcome:
        if not any(prod(axes) == self.slopes for count in range(len(shape) + 1) for axes in combinations(shape, count)):
            message = f"{{layer}} has {self.slopes} slopes; {{names[0]}} gives {shape[0]} channels"
            raise ShapeError(Code.INPUT_MISMATCH, message, "write slopes: 1 or slopes: channels", "slopes")
        return Outcome(shape, (WeightShape("weight", (self.slopes,)),), axis_maps=POINTWISE)


class Dropout(Elementwise, type="dropout"):
    """Zeroes values at random while training."""

    ignored: ClassVar = ("inplace", "seed")

    rate: Ratio | None = option("rate", "the share that is dropped; by default a half", default=None, aliases="p")

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(values=0 if self.rate == 0 else prod(shape))


def unused_banks(learnable: int, buffers: int) -> tuple[WeightShape, ...]:
    banks = WeightShape("weight", (learnable,)), WeightShape("statistics", (buffers,), buffer=True)
    return tuple(bank for bank in banks if bank.size)


class UnusedWeights(Layer, type="unused_weights"):
    """Weights that a model holds but that the counted pass does not use, such as an auxiliary head's."""

    storage: ClassVar = "view"

    count: int = option("count", "learnable weights", default=0)
    buffers: int = option("count", "statistics and fixed weights", default=0)

    def apply(self, shape: Shape) -> Outcome:
        return Outcome(shape, unused_banks(self.count, self.buffers), axis_maps=POINTWISE)


class Identity(Elementwise, type="identity"):
    """Passes its input on."""

    ignored: ClassVar = ("inplace", "scale", "offset")  # the last two are those of Keras's Rescaling
