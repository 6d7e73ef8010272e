"""Carries a part through operations in which an output reads a whole axis, such as sums and matrix products."""

from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from ...core.shapes import Shape
from ...core.window import Window, fixed_at
from .moving import slide
from .parts import Part, map_digit, without_digit
from .patterns import UnknownField, WorkLimit

AxisLabels = Sequence[Hashable]  # one for each axis, as the letters of an einsum


def sees_all_positions(part: Part, mixed_axes: Collection[int]) -> bool:
    """Whether a unit that reads these axes whole sees all positions."""
    return bool(part.digits) and all(digit.axis in mixed_axes for digit in part.digits)


def sees_whole_extent(part: Part, mixed_axes: Collection[int]) -> bool:
    """Whether a unit that reads these axes whole sees positions from end to end, as in attention over a sparse grid."""
    return bool(part.digits) and part.digits[0].axis in mixed_axes


def covers_most_of_input(part: Part, input_axis: int, limit: WorkLimit) -> bool:
    """Whether a part's positions together see over half of an input axis. A window that was sliced out does not."""
    interval = _without_digits_on(part, range(len(part.shape)), limit).pattern.interval_at(0)
    if interval is None:
        return False
    first, last = interval
    return 2 * (last - first + 1) > part.pattern.origin.shape[input_axis + 1]


def mix(part: Part, axes: Collection[int], new_shape: Shape, limit: WorkLimit) -> Part:
    """Lets every position along some axes see what any of them saw. `new_shape` has their new lengths."""
    part = _without_digits_on(part, axes, limit)
    for axis in axes:
        part = part.with_span(axis, 0, new_shape[axis])
    return part


def _without_digits_on(part: Part, axes: Collection[int], limit: WorkLimit) -> Part:
    for index in reversed(range(len(part.digits))):
        digit = part.digits[index]
        if digit.axis in axes:
            part = map_digit(part, index, Window(kernel=digit.size), 1, limit)
            part = without_digit(part, index, limit)
    return part


def summed_axes(labels: AxisLabels, new_labels: AxisLabels) -> list[int]:
    """Lists the axes of an operand that the result lacks."""
    return [axis for axis, label in enumerate(labels) if label not in new_labels]


def contract(
    part: Part, shape: Shape, labels: AxisLabels, new_shape: Shape, new_labels: AxisLabels, limit: WorkLimit
) -> Part:
    """Carries one operand's part through an einsum. Axes are summed, moved, added or broadcast as the labels say."""
    if len(labels) != len(shape) or len(new_labels) != len(new_shape) or len(set(labels)) != len(labels):
        raise UnknownField
    part = _without_digits_on(part, summed_axes(labels, new_labels), limit)
    start = []
    box_shape = []
    for label, new_length in zip(new_labels, new_shape):
        if label not in labels:
            start.append(0)
            box_shape.append(new_length)
            continue
        axis = labels.index(label)
        part = broadcast(part, axis, shape[axis], new_length, limit)
        start.append(part.start[axis])
        box_shape.append(part.shape[axis])
    digits = tuple([digit._replace(axis=new_labels.index(labels[digit.axis])) for digit in part.digits])
    return Part(tuple(start), tuple(box_shape), digits, part.pattern)


def broadcast(part: Part, axis: int, length: int, new_length: int, limit: WorkLimit) -> Part:
    """Spreads an axis of length 1 over a new length. The part must not depend on any other axis that changes."""
    if length == new_length:
        return part
    is_uniform = part.shape[axis] == length and not part.varies_along(axis)
    if length != 1 and not is_uniform:
        raise UnknownField
    spread = slide(part, axis, (length, new_length), fixed_at(0), limit)
    assert spread is not None  # the box covers the whole axis
    return spread


class ChannelGroups(NamedTuple):
    """The map in which each group of `outputs` channels reads its own group of `inputs` channels."""

    outputs: int
    inputs: int

    @property
    def period(self) -> tuple[int, int]:
        return self.outputs, self.inputs

    def input_positions(self, position: int) -> range:
        start = position // self.outputs * self.inputs
        return range(start, start + self.inputs)
