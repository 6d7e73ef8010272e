"""Carries a part through operations that move values: permutes, reshapes, flips, rolls and sliding windows."""

from bisect import bisect_left
from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from ...core.shapes import Shape, with_axis
from ...core.window import AxisMap, Window, offset_by
from .parts import Digit, Digits, Part, map_axis, position_count, with_one_digit, within, without_digit
from .patterns import UnknownField, WorkLimit


def permute(part: Part, order: Sequence[int]) -> Part:
    """Reorders the axes. `order` lists the old ones, in their new order."""
    return Part(
        start=tuple([part.start[axis] for axis in order]),
        shape=tuple([part.shape[axis] for axis in order]),
        digits=tuple([digit._replace(axis=order.index(digit.axis)) for digit in part.digits]),
        pattern=part.pattern,
    )


def reshape(part: Part, old_shape: Shape, new_shape: Shape, limit: WorkLimit) -> Part:
    """Gives the tensor another shape, with its values in the same row-major order."""
    if prod(old_shape) != prod(new_shape):
        raise UnknownField
    if old_shape == new_shape:
        return part
    start = (0,) * len(new_shape)
    shape = new_shape
    for axis, length in enumerate(old_shape):
        if part.shape[axis] == length:
            continue
        reshaped = _reshaped_span(part.span(axis), old_shape[axis:], new_shape)
        if reshaped is None:
            part = _spread_over_axis(part, axis, length, limit)
        else:
            new_axis, span = reshaped
            start = with_axis(start, new_axis, span.start)
            shape = with_axis(shape, new_axis, span.stop - span.start)

    part = _without_trivial_digits(part, limit)
    digits = _reshaped_digits(part, shape)
    if digits is None:
        for axis in sorted({digit.axis for digit in part.digits}):
            part = with_one_digit(part, axis, limit)
        digits = _reshaped_digits(part, shape)
    if digits is None:
        raise UnknownField  # the reshape neither splits nor merges axes, but cuts across them
    return Part(start, shape, _join_adjacent(digits), part.pattern)


def _reshaped_span(span: range, old_sizes: Shape, new_shape: Shape) -> tuple[int, range] | None:
    """Finds the axis and span that a span of the first of `old_sizes` becomes. None if it is scattered."""
    old_step = prod(old_sizes[1:])
    for axis, length in enumerate(new_shape):
        if length > 1 and prod(new_shape[axis:]) == prod(old_sizes):
            new_step = prod(new_shape[axis + 1 :])
            start, start_remainder = divmod(span.start * old_step, new_step)
            stop, stop_remainder = divmod(span.stop * old_step, new_step)
            if not start_remainder and not stop_remainder:
                return axis, range(start, stop)
    return None


def _without_trivial_digits(part: Part, limit: WorkLimit) -> Part:
    for index in reversed(range(len(part.digits))):
        if part.digits[index].size == 1:
            part = without_digit(part, index, limit)
    return part


def _reshaped_digits(part: Part, new_shape: Shape) -> list[Digit] | None:
    """Cuts the digits where the new axes end. None if a cut does not divide a digit."""
    digits = []
    for digit in part.digits:
        # Places and cycles are in steps of the flattened box here.
        place = digit.place * prod(part.shape[digit.axis + 1 :])
        cycle = place * digit.size
        for axis, length in enumerate(new_shape):
            axis_place = prod(new_shape[axis + 1 :])
            axis_cycle = axis_place * length
            low = max(place, axis_place)
            high = min(cycle, axis_cycle)
            if low >= high:
                continue
            if low % place or low % axis_place or high % low or cycle % high or axis_cycle % high:
                return None
            digits.append(Digit(axis, low // axis_place, high // low))
    return digits


def _join_adjacent(digits: list[Digit]) -> Digits:
    """Makes one digit of any two that follow each other both in significance and along an axis."""
    joined: list[Digit] = []
    for digit in digits:
        if joined and joined[-1].axis == digit.axis and joined[-1].place == digit.cycle:
            joined[-1] = digit._replace(size=joined[-1].size * digit.size)
        else:
            joined.append(digit)
    return tuple(joined)


def _spread_over_axis(part: Part, axis: int, length: int, limit: WorkLimit) -> Part:
    """Widens the box to a whole axis, where the positions that it did not cover see nothing."""
    if part.shape[axis] == length:
        return part
    span = part.span(axis)
    part = with_one_digit(part, axis, limit)
    part = map_axis(part, axis, _Placement(span, length), length, limit)
    return part.with_span(axis, 0, length)


def flip(part: Part, axis: int, length: int, limit: WorkLimit) -> Part:
    """Reverses an axis of this length."""
    box_length = part.shape[axis]
    part = map_axis(part, axis, _Reversal(box_length), box_length, limit)
    return part.with_span(axis, length - part.span(axis).stop, box_length)


def roll(part: Part, axis: int, length: int, shift: int, input_axis: int, limit: WorkLimit) -> Part:
    """Shifts an axis around its end. The seam is a border, so the shift counts the shorter way round."""
    part = _spread_over_axis(part, axis, length, limit)
    if part.varies_along(axis):
        part = with_one_digit(part, axis, limit)
    if not part.runs_past_ends(axis):
        return map_axis(part, axis, _Wrapping(length, shift), length, limit)
    if 2 * abs(shift) > length:
        shift = (shift + length // 2) % length - length // 2
    rolled = map_axis(part, axis, offset_by(-shift), length, limit)
    if _is_centre_inside(rolled, input_axis):
        return rolled
    # With earlier rolls it has gone more than half way round.
    other_way = shift - length if shift > 0 else shift + length
    rolled_other_way = map_axis(part, axis, offset_by(-other_way), length, limit)
    return rolled_other_way if _is_centre_inside(rolled_other_way, input_axis) else rolled


def _is_centre_inside(part: Part, input_axis: int) -> bool:
    """Whether the middle position sees pixels that the input really has, along one of its spatial axes."""
    interval = part.pattern.interval_at(position_count(part.digits) // 2)
    if interval is None:
        return True
    first, last = interval
    return 0 <= (first + last) // 2 < part.pattern.origin.shape[input_axis + 1]


def tile(part: Part, axis: int, length: int, new_length: int, limit: WorkLimit) -> Part:
    """Repeats a whole axis until it is `new_length` long."""
    part = _spread_over_axis(part, axis, length, limit)
    return map_axis(part, axis, _Wrapping(length, 0), new_length, limit)


def slide(part: Part, axis: int, lengths: tuple[int, int], axis_map: AxisMap, limit: WorkLimit) -> Part | None:
    """Carries a part through a map along a whole axis, with these (old, new) lengths. None if nothing reads it."""
    length, new_length = lengths
    if part.shape[axis] == length:
        if length == new_length and isinstance(axis_map, Window) and axis_map == Window():
            return part
        if isinstance(axis_map, Window) and _pads_merged_axis(part, axis, axis_map, new_length):
            return part.with_span(axis, part.start[axis] + axis_map.before, length)
        return map_axis(part, axis, axis_map, new_length, limit)

    span = part.span(axis)
    if part.varies_along(axis) or _is_one_to_one(axis_map):
        outputs = _outputs_centred_on(span, lengths, axis_map)
    else:
        outputs = _outputs_reading(span, new_length, axis_map, limit)
    if not outputs:
        return None
    part = part.with_span(axis, outputs.start, part.shape[axis])
    box_length = outputs.stop - outputs.start
    if isinstance(axis_map, Window):
        before = axis_map.before + span.start - outputs.start * axis_map.stride
        return slide(part, axis, (part.shape[axis], box_length), axis_map._replace(before=before, after=0), limit)
    return map_axis(part, axis, _ShiftedMap(axis_map, outputs.start, span.start), box_length, limit)


def _pads_merged_axis(part: Part, axis: int, window: Window, new_length: int) -> bool:
    """Whether a window only adds positions around tokens or the like, which then keep their rows and columns."""
    length = part.shape[axis]
    only_pads = window.kernel == window.stride == 1 and 0 <= window.before <= new_length - length
    return only_pads and any(digit.axis == axis and digit.size < length for digit in part.digits)


def _is_one_to_one(axis_map: AxisMap) -> bool:
    return isinstance(axis_map, Window) and axis_map.kernel == 1


def _outputs_centred_on(span: range, lengths: tuple[int, int], axis_map: AxisMap) -> range:
    """Finds the outputs that belong to one piece of a concatenation. Its seams are borders, and so are ignored."""
    length, new_length = lengths

    def centre(position: int) -> int:
        positions = axis_map.input_positions(position)
        if not positions:
            return position * length // new_length
        middle = (positions[0] + positions[-1]) // 2
        return min(max(middle, 0), length - 1)

    outputs = range(new_length)
    return range(bisect_left(outputs, span.start, key=centre), bisect_left(outputs, span.stop, key=centre))


def _outputs_reading(span: range, new_length: int, axis_map: AxisMap, limit: WorkLimit) -> range:
    """Finds the outputs that read any of a span, such as one layer of a stack."""
    limit.spend(new_length)
    outputs = [position for position in range(new_length) if within(axis_map.input_positions(position), span)]
    if not outputs:
        return range(0)
    if len(outputs) != outputs[-1] - outputs[0] + 1:
        raise UnknownField  # they are no box
    return range(outputs[0], outputs[-1] + 1)


class _ShiftedMap(NamedTuple):
    """A map between two boxes, which start at these positions."""

    axis_map: AxisMap
    output_start: int
    input_start: int

    @property
    def period(self) -> tuple[int, int]:
        return self.axis_map.period

    def input_positions(self, position: int) -> range:
        positions = self.axis_map.input_positions(position + self.output_start)
        return range(positions.start - self.input_start, positions.stop - self.input_start, positions.step)


class _Reversal(NamedTuple):
    """The map that reads an axis from its end."""

    length: int

    @property
    def period(self) -> tuple[int, int]:
        return 1, -1

    def input_positions(self, position: int) -> range:
        return range(self.length - 1 - position, self.length - position)


class _Wrapping(NamedTuple):
    """The map that reads an axis from `shift` before its start, and begins again at its end."""

    length: int
    shift: int

    @property
    def period(self) -> tuple[int, int]:
        return self.length, 0

    def input_positions(self, position: int) -> range:
        wrapped = (position - self.shift) % self.length
        return range(wrapped, wrapped + 1)


class _Placement(NamedTuple):
    """The map that puts a box at `span` of an axis, and reads nothing elsewhere."""

    span: range
    length: int

    @property
    def period(self) -> tuple[int, int]:
        return self.length, 0

    def input_positions(self, position: int) -> range:
        if position not in self.span:
            return range(0)
        return range(position - self.span.start, position - self.span.start + 1)
