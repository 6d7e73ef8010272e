"""What an imported graph can hold and the language cannot say.

A `fold` is the size of the axis that a node's shape leaves out: the batch axis, with whatever was folded into it.
"""

from math import prod
from typing import ClassVar

from ..core.codes import Code
from ..core.errors import ShapeError
from ..core.layer import POINTWISE, Layer, Outcome, Role, SavedForBackward
from ..core.options import option
from ..core.shapes import Shape, with_axis
from ..core.weights import WeightShape
from ..core.window import Window
from .activations import unused_weight_shapes
from .joins import Broadcasting, Matmul
from .norm import LayerNorm
from .recurrent import Recurrent


class Stated(Layer):
    """Its output's shape was worked out by the importer."""

    shape: Shape = option("dimensions", "the output")
    batch_multiplier: int = option("count", "entries of the batch axis that one sample takes", default=1)


class Constant(Stated, type="constant", internal=True):
    """A tensor that neither the input nor training changes. It has no inputs."""

    def infer(self, *shapes: Shape) -> Outcome:
        return Outcome(self.shape, batch_multiplier=self.batch_multiplier)


class Parameter(Stated, type="parameter", internal=True):
    """Weights that are used as a tensor, such as a class token. It has no inputs."""

    values: int = option("count", "the weights that it is made from, by repeating or looking up if they are fewer")

    def infer(self, *shapes: Shape) -> Outcome:
        return Outcome(self.shape, (WeightShape("weight", (self.values,)),), batch_multiplier=self.batch_multiplier)


class Unused(Layer, type="unused", internal=True):
    """Weights that the forward pass never touches. It has no inputs, and makes nothing."""

    values: int = option("position", "learnable weights")
    buffers: int = option("position", "statistics and fixed weights", default=0)

    def infer(self, *shapes: Shape) -> Outcome:
        return Outcome((0,), unused_weight_shapes(self.values, self.buffers))


class Refold(Stated, type="refold", internal=True):
    """A reshape that moves values into or out of the batch axis."""

    storage: ClassVar = "view"

    def apply(self, shape: Shape) -> Outcome:
        return Outcome(self.shape, batch_multiplier=self.batch_multiplier)


class Operation(Stated, type="operation", internal=True):
    """Any other operator without weights of its own, such as roll, gather, repeat or einsum."""

    function: str = option("choice", "the operator's name")
    macs: int = option("position", "for each entry of the batch axis", default=0)

    def infer(self, *shapes: Shape) -> Outcome:
        return Outcome(self.shape, macs=self.macs, connections=self.macs, batch_multiplier=self.batch_multiplier)

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(inputs=self.macs > 0)


class Embedding(Stated, type="embedding", internal=True):
    """Looks up a row of weights for each value of its input."""

    role: ClassVar = "weighted"

    table: Shape = option("dimensions", "the rows, and the size of each")

    def apply(self, shape: Shape) -> Outcome:
        return Outcome(
            self.shape, (WeightShape("weight", self.table[:1], self.table[1:]),), batch_multiplier=self.batch_multiplier
        )

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(indices=prod(shape))


class Math(Broadcasting, type="math", internal=True):
    """A function of one or more tensors, value by value. Operands that are plain numbers or masks are left out."""

    role: ClassVar[Role] = "other"  # type: ignore[assignment]

    function: str = option("choice", "the function's name, such as sqrt or divide")
    operands: int = option("count", "how many of them are tensors", default=1)

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(
            inputs=self.operands > 1 or self.function not in ("add", "subtract", "multiply", "divide", "neg")
        )


class Reduce(Layer, type="reduce", internal=True):
    """One value for all those along some axes."""

    function: str = option("choice", "the function's name, such as sum or mean")
    axes: tuple[int, ...] = option("order", "positions in the input's shape")
    keepdims: bool = option("flag", "keep those axes, at size 1", default=False)

    def apply(self, shape: Shape) -> Outcome:
        sizes = [
            1 if axis in self.axes else size
            for axis, size in enumerate(shape)
            if self.keepdims or axis not in self.axes
        ]
        return Outcome(tuple(sizes), axis_maps=POINTWISE if self.keepdims and self.axes == (0,) else None)

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(inputs=self.function not in ("sum", "mean"))


class StridedSlice(Layer, type="strided_slice", internal=True):
    """Every so many positions of one axis."""

    axis: int = option("position", "a position in the input's shape")
    start: int = option("position", "the first position that is kept")
    stop: int = option("position", "the first position that is left out")
    step: int = option("count", "from one position to the next")

    def apply(self, shape: Shape) -> Outcome:
        along = Window(stride=self.step, before=-self.start)
        reach = tuple(along if axis == self.axis else Window() for axis in range(1, len(shape)))
        size = len(range(shape[self.axis])[self.start : self.stop : self.step])
        return Outcome(with_axis(shape, self.axis, size), axis_maps=(reach,) if self.axis else POINTWISE)


class RmsNorm(LayerNorm, type="rmsnorm", internal=True):
    """Divides by the root of the mean square."""


class Rnn(Recurrent, type="rnn", internal=True):
    """A plain recurrent layer, with one matrix product at every step."""

    gates: ClassVar = 1


class DotProductAttention(Layer, type="dot_product_attention", internal=True):
    """Attention's two products, without projections. It reads query, key and value, and perhaps a bias for the scores.

    The last two axes of each are positions and features. Groups of query heads may share a key and value.
    """

    def infer(self, *shapes: Shape) -> Outcome:
        query, key, value = shapes[:3]
        if query[-1] != key[-1] or key[-2] != value[-2]:
            message = "{layer}'s query {0}, key {1} and value {2} do not fit together"
            raise ShapeError(
                Code.JOIN_MISMATCH, message, "query and key need equal features; key and value, equal positions"
            )
        heads = tuple(map(max, query[:-2], key[:-2]))
        scores = Matmul().infer((*heads, *query[-2:]), (*heads, key[-1], key[-2]))
        mixed = Matmul().infer(scores.shape, (*heads, *value[-2:]))
        return Outcome(mixed.shape, macs=scores.macs + mixed.macs, connections=scores.macs + mixed.macs)

    def backward_macs(self, outcome: Outcome, learns: bool, inputs: int) -> int:
        return 2 * outcome.macs

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        return SavedForBackward(inputs=True, output=True, values=prod(outcome.shape[:-1]))
