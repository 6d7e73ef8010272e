"""Tensors as a framework sees them."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Literal

from ...core.diagnostics import Fault
from ...core.network import Node
from ...core.shapes import Shape, format_shape

# A `constant`, such as a mask, is counted only where a layer uses it as fixed weights.
Kind = Literal["parameter", "statistic", "constant"]


class Stored:
    """A tensor that the model keeps."""

    __slots__ = ("dtype", "kind", "left", "name", "owner", "size", "trainable")

    def __init__(self, name: str, size: int, kind: Kind, dtype: str, trainable: bool = True) -> None:
        self.name = name
        self.size = size
        self.kind = kind
        self.dtype = dtype
        self.trainable = trainable
        self.left = size  # values that no node has counted yet
        self.owner: Node | None = None  # the first node to use it


class Tensor:
    """A node's output or, without a node, a static tensor: one made from `stored` tensors and constants alone."""

    __slots__ = ("lead", "node", "shape", "stored")

    def __init__(
        self, shape: Shape, node: Node | None = None, lead: int | None = None, stored: tuple[Stored, ...] = ()
    ) -> None:
        self.shape = shape  # with the batch axis
        self.node = node
        self.lead = lead  # the axis that the node's shape leaves out, whose size is the node's fold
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
            raise Fault("rank", f"there is no axis {axis} in {self}")
        return axis % rank

    def inner(self, axis: int) -> int:
        """The position of an axis in the node's shape."""
        return axis - (self.lead is not None and axis > self.lead)

    def __str__(self) -> str:
        return format_shape(self.shape) + (f" (from {self.node.name}, with its batch axis)" if self.node else "")


def output_of(node: Node, lead: int | None) -> Tensor:
    shape = node.shape
    return Tensor(shape if lead is None else (*shape[:lead], node.fold, *shape[lead:]), node, lead)


def static(shape: Sequence[int], sources: Iterable[Tensor] = ()) -> Tensor:
    return Tensor(tuple(shape), stored=tuple({each: None for source in sources for each in source.stored}))


def split_lead(shape: Shape, lead: int | None) -> tuple[Shape, int]:
    """A node's shape and fold."""
    return (shape, 1) if lead is None else (shape[:lead] + shape[lead + 1 :], shape[lead])


def broadcast(*shapes: Shape) -> Shape:
    """Sizes that disagree are left for a layer to report."""
    rank = max(map(len, shapes))
    padded = [(1,) * (rank - len(shape)) + shape for shape in shapes]
    return tuple([max(sizes) if min(sizes) else 0 for sizes in zip(*padded)])
