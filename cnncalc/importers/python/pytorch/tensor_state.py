"""What is known of one of the code's tensors."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import pairwise
from math import prod
from operator import eq
from typing import Any, NamedTuple

from ....core.open_sizes import always_equal
from ...operators.tensors import Tensor, peek_shape
from ..evaluator.values import Instance, Value

# The axes from the outermost in memory to the innermost. It is empty for the usual order, and None if it is not known.
MemoryOrder = tuple[int, ...] | None
CONTIGUOUS: MemoryOrder = ()


class Cut(NamedTuple):
    """A step from a tensor to a part of it. The parts that one call gives, as `chunk` does, are apart."""

    call: object
    position: int
    may_copy: bool = False  # it is not known whether the result shares the memory


class Write(NamedTuple):
    """A change in place."""

    cuts: tuple[Cut, ...]  # that lead to the part that was changed
    values: Tensor


def overlap(first: Sequence[Cut], second: Sequence[Cut]) -> bool | None:
    """Whether two parts of a tensor have values in common. None if that is not known."""
    for first_cut, second_cut in zip(first, second):
        if first_cut.call is not second_cut.call:
            return None
        if first_cut.position != second_cut.position:
            return False
    further_cuts = [*first[len(second) :], *second[len(first) :]]
    return None if any(cut.may_copy for cut in further_cuts) else True


class TensorState:
    """The state of a `torch.Tensor`. An operation in place replaces its `tensor`."""

    __slots__ = (
        "base",
        "cuts",
        "is_lazy",
        "is_parameter",
        "is_registered",
        "memory_order",
        "requires_grad",
        "seen_write_count",
        "tensor",
        "was_overwritten",
        "writes",
    )

    def __init__(self, tensor: Tensor, memory_order: MemoryOrder = CONTIGUOUS) -> None:
        self.tensor = tensor
        self.memory_order = memory_order
        self.is_parameter = False
        self.is_lazy = False  # a lazy module's weight, which has no shape yet
        self.is_registered = False  # the forward pass knows it, as one of the model's or as one that it has made
        self.requires_grad = False
        self.base: TensorState | None = None  # the tensor that this is a view of
        self.was_overwritten = False  # through itself or a view
        self.cuts: tuple[Cut, ...] = ()  # that lead from the root to this view
        self.writes: tuple[Write, ...] = ()  # into a root, directly or through its views
        self.seen_write_count = 0  # how many of the root's writes `tensor` accounts for

    @property
    def root(self) -> "TensorState":
        """The tensor that owns the memory."""
        return self.base or self

    def become_view_of(self, viewed: "TensorState", cut: Cut | None) -> None:
        self.base = viewed.root
        self.seen_write_count = len(viewed.root.writes)
        self.cuts = (*viewed.cuts, cut) if cut else viewed.cuts

    def __deepcopy__(self, memo: dict[int, Any]) -> "TensorState":
        duplicate = copy(self)
        duplicate.is_registered = False
        duplicate.writes = self.root.writes
        duplicate.was_overwritten = self.root.was_overwritten
        duplicate.base = None
        return duplicate


def is_tensor(value: Value) -> bool:
    return isinstance(value, Instance) and isinstance(value.state, TensorState)


def is_parameter(value: Value) -> bool:
    return is_tensor(value) and value.state.is_parameter


def without_values(tensor: Tensor) -> Tensor:
    """Makes the same tensor, with values that are not known."""
    if tensor.values is None and not tensor.is_zero:
        return tensor
    return Tensor(tensor.shape, tensor.dtype, weights=tensor.weights)


def have_same_shape(first: Tensor, second: Tensor) -> bool:
    """Compares shapes for a check of PyTorch's own, which decides no layer."""
    return peek_shape(first) == peek_shape(second)


def permuted_order(order: MemoryOrder, axes: Sequence[int]) -> MemoryOrder:
    """Works out the memory order of a tensor whose axes are put in the order of `axes`."""
    if order is None:
        return None
    permuted = tuple(axes.index(axis) for axis in order or range(len(axes)))
    return CONTIGUOUS if permuted == tuple(range(len(axes))) else permuted


def can_view(shape: Sequence[int], order: Sequence[int], new_shape: Sequence[int]) -> bool:
    """Whether a new shape merges only axes that are neighbours in memory, which is what `view` asks."""
    if _can_view_axes(shape, order, new_shape, always_equal):  # which compares no open sizes
        return True
    return _can_view_axes(shape, [axis for axis in order if shape[axis] > 1], new_shape, eq)


def _can_view_axes(
    shape: Sequence[int], in_memory: Sequence[int], new_shape: Sequence[int], are_equal: Callable[[int, int], bool]
) -> bool:
    axes = sorted(in_memory)
    boundaries = [prod(new_shape[:axis]) for axis in range(len(new_shape))]
    for previous, axis in pairwise(axes):
        are_neighbours = in_memory.index(axis) == in_memory.index(previous) + 1
        if not are_neighbours and not any(are_equal(prod(shape[:axis]), boundary) for boundary in boundaries):
            return False
    return True
