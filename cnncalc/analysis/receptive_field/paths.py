"""All the parts of one tensor, and the operations that layers are made of."""

from collections.abc import Callable, Collection, Sequence
from math import prod

from ...core.node import Node
from ...core.shapes import Shape, to_channels_first, to_channels_last, with_axis
from ...core.window import AxisMap
from . import mixing, moving
from .parts import Part
from .patterns import WorkLimit

BATCH = 0
CHANNELS = 1
FIRST_SPATIAL_AXIS = 2


def axes_with_batch(node_axes: Sequence[int]) -> list[int]:
    """Converts a node's axes, which leave out the batch axis, to those of a `Paths`."""
    return [axis + 1 for axis in node_axes]


class Paths:
    """The paths through one input of a layer. Each method changes them as its operation would change the tensor."""

    def __init__(self, shape: Shape, parts: list[list[Part]], limit: WorkLimit) -> None:
        self.shape = shape
        self.parts = parts  # for each spatial axis of the network's input
        self.has_global_path = False
        self.global_axes: set[tuple[Node, int]] = set()  # the axes of the network's inputs that were read whole
        self._limit = limit

    def permute(self, order: Sequence[int]) -> None:
        self._change(lambda part: moving.permute(part, order), tuple([self.shape[axis] for axis in order]))

    def reshape(self, shape: Shape) -> None:
        self._change(lambda part: moving.reshape(part, self.shape, shape, self._limit), shape)

    def reshape_as_source(self, shape: Shape, channels_last: bool, before_batch: tuple[int, int] = (1, 1)) -> None:
        """Reshapes in the source's order of values. `before_batch` is as in `BatchReshape`, for input and output."""
        if channels_last:
            self.permute([BATCH, *to_channels_last(range(CHANNELS, len(self.shape)))])
            shape = (shape[BATCH], *to_channels_last(shape[CHANNELS:]))
        old_before, new_before = before_batch
        if old_before > 1:
            self.reshape((self.shape[BATCH], old_before, prod(self.shape[CHANNELS:]) // old_before))
            self.permute([1, 0, 2])
        if new_before > 1:
            self.reshape((new_before, shape[BATCH], prod(shape[CHANNELS:]) // new_before))
            self.permute([1, 0, 2])
        self.reshape(shape)
        if channels_last:
            self.permute([BATCH, *to_channels_first(range(CHANNELS, len(shape)))])

    def flip(self, axis: int) -> None:
        self._change(lambda part: moving.flip(part, axis, self.shape[axis], self._limit), self.shape)

    def roll(self, axis: int, shift: int) -> None:
        for input_axis, parts in enumerate(self.parts):
            rolled = [moving.roll(part, axis, self.shape[axis], shift, input_axis, self._limit) for part in parts]
            self.parts[input_axis] = rolled

    def tile(self, axis: int, length: int) -> None:
        shape = with_axis(self.shape, axis, length)
        self._change(lambda part: moving.tile(part, axis, self.shape[axis], length, self._limit), shape)

    def slide(self, axis: int, axis_map: AxisMap, length: int) -> None:
        """Reads an axis by a map, which makes it `length` long."""
        lengths = (self.shape[axis], length)
        shape = with_axis(self.shape, axis, length)
        self._change(lambda part: moving.slide(part, axis, lengths, axis_map, self._limit), shape)

    def place(self, axis: int, offset: int, length: int) -> None:
        """Makes the tensor a piece of a concatenation, which is `length` long."""
        shape = with_axis(self.shape, axis, length)
        self._change(lambda part: part.with_span(axis, part.start[axis] + offset, part.shape[axis]), shape)

    def broadcast(self, axis: int, length: int) -> None:
        shape = with_axis(self.shape, axis, length)
        self._change(lambda part: mixing.broadcast(part, axis, self.shape[axis], length, self._limit), shape)

    def mix(self, axes: Collection[int], new_shape: Shape) -> None:
        """Lets each output read some axes whole. They get the lengths that they have in `new_shape`."""
        self._drop_global_parts(lambda part: mixing.sees_all_positions(part, axes))
        shape = tuple([new_shape[axis] if axis in axes else length for axis, length in enumerate(self.shape)])
        self._change(lambda part: mixing.mix(part, axes, shape, self._limit), shape)

    def normalise(self, axes: Collection[int]) -> None:
        """Lets each value read statistics along some axes. Where those are global, its own path remains."""
        for input_axis, parts in enumerate(self.parts):
            for index, part in enumerate(parts):
                if mixing.sees_whole_extent(part, axes) and mixing.covers_most_of_input(part, input_axis, self._limit):
                    self.has_global_path = True
                else:
                    parts[index] = mixing.mix(part, axes, self.shape, self._limit)

    def contract(self, labels: mixing.AxisLabels, new_labels: mixing.AxisLabels, shape: Shape) -> None:
        """Makes the tensor an operand of an einsum, whose result has this shape."""
        summed_axes = mixing.summed_axes(labels, new_labels)
        self._drop_global_parts(lambda part: mixing.sees_whole_extent(part, summed_axes))
        self._change(lambda part: mixing.contract(part, self.shape, labels, shape, new_labels, self._limit), shape)

    def varies_along(self, axis: int) -> bool:
        """Whether the positions along an axis see different pixels."""
        for parts in self.parts:
            if any(part.varies_along(axis) or part.shape[axis] < self.shape[axis] for part in parts):
                return True
        return False

    def _drop_global_parts(self, is_read_whole: Callable[[Part], bool]) -> None:
        for input_axis, parts in enumerate(self.parts):
            local_parts = []
            for part in parts:
                if is_read_whole(part) and mixing.covers_most_of_input(part, input_axis, self._limit):
                    self.has_global_path = True
                    self.global_axes.add((part.pattern.origin, input_axis))
                else:
                    local_parts.append(part)
            self.parts[input_axis] = local_parts

    def _change(self, change: Callable[[Part], Part | None], shape: Shape) -> None:
        self.parts = [list(filter(None, map(change, parts))) for parts in self.parts]
        self.shape = shape
