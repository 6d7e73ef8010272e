"""Tensors as a framework sees them: with a batch axis, and with the channels at either end."""

from collections.abc import Iterable, Sequence
from functools import cache
from math import prod
from typing import NamedTuple

from ...core.dtypes import DEFAULT_DTYPE, is_floating_point
from ...core.node import Node
from ...core.open_sizes import is_open, largest
from ...core.options import Real, exact_number
from ...core.shapes import Shape, to_channels_first
from ...core.weights import WeightTensor


class AxisOrder(NamedTuple):
    """How a tensor's axes map to those of its node, which leaves out the batch axis and has the channels first."""

    batch_axis: int | None = 0  # None if the node has all the axes
    channels_last: bool = False  # the tensor's last axis is the node's first

    def axes(self, rank: int) -> tuple[int, ...]:
        """Lists a tensor's axes in the order of its node: (3, 1, 2) for NHWC."""
        return _axes_in_node_order(self, rank)

    def node_shape(self, shape: Shape) -> Shape:
        return tuple([shape[axis] for axis in self.axes(len(shape))])

    def batch_multiplier(self, shape: Shape) -> int:
        """The size of the axis that the node leaves out."""
        return 1 if self.batch_axis is None else shape[self.batch_axis]

    def with_batch_axis(self, batch_axis: int | None) -> "AxisOrder":
        return AxisOrder(batch_axis, self.channels_last)


BATCH_AND_CHANNELS_FIRST = AxisOrder()
_NO_BATCH_AXIS = AxisOrder(batch_axis=None)


@cache
def _axes_in_node_order(order: AxisOrder, rank: int) -> tuple[int, ...]:
    axes = tuple(axis for axis in range(rank) if axis != order.batch_axis)
    return to_channels_first(axes) if order.channels_last else axes


class Tensor:
    """The output of a node, or a static tensor: one that is made of weights and constants alone, and has no node.

    `shape`, `size` and `value_count` record what they are asked for, as a node's do, so a size search knows which
    layers may change with the input. `rank` records nothing. Make one with the functions below.
    """

    __slots__ = ("_shape", "dtype", "is_computed", "is_zero", "node", "order", "values", "weights")

    def __init__(
        self,
        shape: Shape,
        dtype: str,
        node: Node | None = None,
        order: AxisOrder = _NO_BATCH_AXIS,
        weights: tuple[WeightTensor, ...] = (),
        values: tuple[Real, ...] | None = None,
        is_computed: bool = False,
        is_zero: bool = False,
    ) -> None:
        self._shape = shape
        self.dtype = dtype
        self.node = node
        self.order = order
        self.weights = weights  # that a static tensor is made from
        self.values = values  # of a constant, in row-major order, where the reader knows them
        self.is_computed = is_computed  # from its weights, so that its values are not just theirs rearranged
        self.is_zero = is_zero  # a constant that is known to be all zeros, even if its values are not kept

    @property
    def rank(self) -> int:
        return len(self._shape)

    @property
    def shape(self) -> Shape:
        """The shape in the framework's order, with the batch axis."""
        if self.node is None:
            return self._shape
        return shape_in_order(self.node.shape, self.node.batch_multiplier, self.order)

    def size(self, axis: int) -> int:
        """The size of one axis. Unlike `shape`, it leaves the other axes free to change."""
        size = self._shape[axis]
        if self.node is None:
            return size
        axis %= self.rank
        if axis == self.batch_axis:
            return size
        return self.node.size(self.node_axis(axis))

    @property
    def value_count(self) -> int:
        return prod(self.shape)

    @property
    def batch_axis(self) -> int | None:
        return self.order.batch_axis

    @property
    def is_static(self) -> bool:
        return self.node is None

    @property
    def is_constant(self) -> bool:
        """Whether it is a mere number, mask or table, which depends on neither the input nor any counted weights."""
        for weight in self.weights:
            if weight.kind != "constant":
                return False
        return self.node is None

    @property
    def is_empty(self) -> bool:
        """Whether it has no values. No layer gives such a tensor."""
        return self.node is None and 0 in self._shape

    @property
    def has_only_zeros(self) -> bool:
        """False if the values are not known."""
        return self.is_zero or (self.values is not None and not any(self.values))

    def as_zeros(self) -> "Tensor":
        """The same constant, known to be all zeros."""
        return Tensor(self._shape, self.dtype, weights=self.weights, values=self.values, is_zero=True)

    def node_axis(self, axis: int) -> int:
        """Converts an axis from 0, other than the batch axis, to its position in the node's shape."""
        return self.order.axes(self.rank).index(axis)

    def cast(self, dtype: str) -> "Tensor":
        """The same tensor in another number format, which the layers that read it will have."""
        return Tensor(
            self._shape, dtype, self.node, self.order, self.weights, self.values, self.is_computed, self.is_zero
        )


def peek_shape(tensor: Tensor) -> Shape:
    """Gives a tensor's shape without recording a size dependency.

    It is for the text of an error, and for a tracer that mirrors tensors in a framework and reports the model's own
    reads. Nothing that decides a layer or an option may use it.
    """
    return tensor._shape


def output_of(node: Node, order: AxisOrder, dtype: str | None = None) -> Tensor:
    """Makes the tensor that a framework sees for a node's output."""
    shape = shape_in_order(node.outcome.shape, node.batch_multiplier, order)
    return Tensor(shape, dtype or node.dtype, node, order)


def shape_in_order(node_shape: Shape, batch_multiplier: int, order: AxisOrder) -> Shape:
    """Converts a node's shape to that of its tensor."""
    if order == BATCH_AND_CHANNELS_FIRST:
        return (batch_multiplier, *node_shape)
    rank = len(node_shape) if order.batch_axis is None else len(node_shape) + 1
    shape = [batch_multiplier] * rank
    for axis, size in zip(order.axes(rank), node_shape):
        shape[axis] = size
    return tuple(shape)


def weight_tensor(weight: WeightTensor) -> Tensor:
    """Makes the static tensor that is one whole tensor of weights."""
    return Tensor(weight.shape, weight.dtype, weights=(weight,))


def constant_tensor(shape: Sequence[int], values: Iterable[Real] | None = None, dtype: str = DEFAULT_DTYPE) -> Tensor:
    """Makes a static tensor without weights. `values` are in row-major order, or None if they are not known."""
    if values is None:
        return Tensor(tuple(shape), dtype)
    numbers = tuple(values)
    if any(is_open(number) and not isinstance(number, int) for number in numbers):
        return Tensor(tuple(shape), dtype)
    return Tensor(tuple(shape), dtype, values=tuple(map(exact_number, numbers)))


def derived_tensor(shape: Sequence[int], inputs: Sequence[Tensor]) -> Tensor:
    """Makes the static tensor that an operator works out from others. It holds all their weights."""
    weights = dict.fromkeys(weight for tensor in inputs for weight in tensor.weights)
    return Tensor(tuple(shape), common_dtype(inputs), weights=tuple(weights), is_computed=True)


def rearranged_tensor(shape: Sequence[int], inputs: Sequence[Tensor]) -> Tensor:
    """Makes the static tensor that an operator gives by only moving, picking or repeating the values of others."""
    tensor = derived_tensor(shape, inputs)
    tensor.is_computed = any(input.is_computed for input in inputs)
    return tensor


def common_dtype(tensors: Sequence[Tensor]) -> str:
    """The dtype of a result: a node's before a static tensor's, real numbers before integers, and truth values last."""
    if not tensors:
        return DEFAULT_DTYPE
    if len(tensors) == 1:
        return tensors[0].dtype
    return min(tensors, key=_dtype_precedence).dtype


def _dtype_precedence(tensor: Tensor) -> tuple[bool, bool, bool]:
    return tensor.dtype == "bool", tensor.is_static, not is_floating_point(tensor.dtype)


def padded_shape(shape: Shape, rank: int) -> Shape:
    """Puts axes of size 1 before a shape, as broadcasting does."""
    return (1,) * (rank - len(shape)) + shape


def broadcast_shape(*shapes: Shape) -> Shape:
    """The shape that NumPy's broadcasting gives. Sizes that disagree are left for a layer to report."""
    rank = max(map(len, shapes))
    columns = zip(*[padded_shape(shape, rank) for shape in shapes])
    return tuple([0 if 0 in sizes else largest(sizes) for sizes in columns])


def values_in_node_order(values: tuple[Real, ...] | None, shape: Shape, order: AxisOrder) -> tuple[Real, ...] | None:
    """Reorders a constant's values to suit its node. They become unknown if they differ along the batch axis."""
    if values is None or order.batch_multiplier(shape) > 1:
        return None
    node_shape = order.node_shape(shape)
    if not order.channels_last or not node_shape:
        return values
    channels = node_shape[0]
    return tuple(value for channel in range(channels) for value in values[channel::channels])
