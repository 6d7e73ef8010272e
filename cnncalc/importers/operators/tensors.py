"""Tensors as a framework sees them."""

from collections.abc import Iterable, Sequence
from math import prod

from ...core.codes import Code
from ...core.errors import SourceError
from ...core.node import Node
from ...core.shapes import Shape, format_shape
from ...core.weights import WeightTensor


class Tensor:
    """A node's output or, without a node, a static tensor: one made from `stored` tensors and constants alone."""

    __slots__ = ("batch_axis", "node", "shape", "stored")

    def __init__(
        self,
        shape: Shape,
        node: Node | None = None,
        batch_axis: int | None = None,
        stored: tuple[WeightTensor, ...] = (),
    ) -> None:
        self.shape = shape  # with the batch axis
        self.node = node
        self.batch_axis = batch_axis  # the axis that the node's shape leaves out, whose size is the node's fold
        self.stored = stored

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def counts(self) -> bool:
        """Whether a layer that reads it has to say so: it is more than a number or a mask."""
        return self.node is not None or any(each.kind != "constant" for each in self.stored)

    def axis(self, axis: int, extra: int = 0) -> int:
        """From 0. `extra` axes are about to be inserted."""
        rank = max(self.rank + extra, 1)
        if not -rank <= axis < rank:
            raise SourceError(Code.RANK, f"there is no axis {axis} in {self}")
        return axis % rank

    def inner(self, axis: int) -> int:
        """The position of an axis in the node's shape."""
        return axis - (self.batch_axis is not None and axis > self.batch_axis)

    def __str__(self) -> str:
        return format_shape(self.shape) + (f" (from {self.node.name}, with its batch axis)" if self.node else "")


def output_of(node: Node, batch_axis: int | None) -> Tensor:
    shape = node.outcome.shape
    return Tensor(
        shape if batch_axis is None else (*shape[:batch_axis], node.batch_multiplier, *shape[batch_axis:]),
        node,
        batch_axis,
    )


def static(shape: Sequence[int], sources: Iterable[Tensor] = ()) -> Tensor:
    return Tensor(tuple(shape), stored=tuple({each: None for source in sources for each in source.stored}))


def split_batch_axis(shape: Shape, batch_axis: int | None) -> tuple[Shape, int]:
    """A node's shape and fold."""
    return (shape, 1) if batch_axis is None else (shape[:batch_axis] + shape[batch_axis + 1 :], shape[batch_axis])


def broadcast(*shapes: Shape) -> Shape:
    """Sizes that disagree are left for a layer to report."""
    rank = max(map(len, shapes))
    padded = [(1,) * (rank - len(shape)) + shape for shape in shapes]
    return tuple([max(sizes) if min(sizes) else 0 for sizes in zip(*padded)])
