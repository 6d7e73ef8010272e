"""Describes where one spatial axis of the input has gone in a tensor whose axes were rearranged.

An index along a tensor's axis is read as a number with several digits. Take an input of 56 rows. Flattened to 3136
tokens, its row is the token's upper digit, `index // 56`. Cut into windows of 7 rows, its row has two digits: which
window, on the batch axis, and which row of that window. The digits together give the position at which a pattern is
looked up. The leading digit may run past its ends, which is how borders are ignored. The others have real ends.

Tensors have their batch axis here, as axis 0, so a node's axis n is axis n + 1.
"""

from collections.abc import Sequence
from math import gcd, lcm, prod
from typing import NamedTuple

from ...core.shapes import Shape, with_axis
from ...core.window import AxisMap, Window, fixed_at
from .patterns import FieldPattern, WorkLimit, map_pattern


class Digit(NamedTuple):
    """The value `index // place % size`, of the index along one axis of a tensor."""

    axis: int
    place: int
    size: int

    @property
    def cycle(self) -> int:
        """After how many indices the digit starts again."""
        return self.place * self.size


Digits = tuple[Digit, ...]  # from the most significant


class Part(NamedTuple):
    """The input pixels that a box of a tensor sees. The box is the whole tensor, except after a concatenation."""

    start: Shape
    shape: Shape
    digits: Digits  # of indices that count from `start`
    pattern: FieldPattern

    def span(self, axis: int) -> range:
        """The tensor's indices that the box covers along an axis."""
        return range(self.start[axis], self.start[axis] + self.shape[axis])

    def with_span(self, axis: int, start: int, length: int) -> "Part":
        return self._replace(start=with_axis(self.start, axis, start), shape=with_axis(self.shape, axis, length))

    def varies_along(self, axis: int) -> bool:
        return any(digit.axis == axis for digit in self.digits)

    def runs_past_ends(self, axis: int) -> bool:
        """Whether the pattern goes on beyond the ends of an axis. One that does not advance is just a table."""
        return self.pattern.shift != 0 and bool(self.digits) and self.digits[0].axis == axis


def position_count(digits: Sequence[Digit]) -> int:
    """Counts the values that some digits can have together."""
    return prod([digit.size for digit in digits])


def map_axis(part: Part, axis: int, axis_map: AxisMap, length: int, limit: WorkLimit) -> Part:
    """Carries a part through a map along one axis of its box, which becomes `length` long."""
    if part.varies_along(axis):
        part = with_one_digit(part, axis, limit)
        index = part.digits.index(Digit(axis, 1, part.shape[axis]))
        part = map_digit(part, index, axis_map, length, limit)
    return part.with_span(axis, part.start[axis], length)


def map_digit(part: Part, index: int, axis_map: AxisMap, size: int, limit: WorkLimit) -> Part:
    """Carries a part through a map along one of its digits, which gets a new `size`."""
    digit = part.digits[index]
    digits = (*part.digits[:index], digit._replace(size=size), *part.digits[index + 1 :])
    if _is_constant(part.pattern) and isinstance(axis_map, Window):
        return part._replace(digits=digits)
    weight = position_count(part.digits[index + 1 :])
    if index > 0 or part.pattern.shift == 0:
        axis_map = _BoundedDigitMap(axis_map, weight, digit.size, size, is_leading=index == 0)
    elif weight > 1:
        axis_map = _LeadingDigitMap(axis_map, weight)
    return part._replace(digits=digits, pattern=map_pattern(part.pattern, axis_map, limit))


def without_digit(part: Part, index: int, limit: WorkLimit) -> Part:
    """Drops a digit of size 1."""
    if index == 0:
        part = map_digit(part, index, fixed_at(0), 1, limit)  # so that the next digit cannot run into this one
    return part._replace(digits=part.digits[:index] + part.digits[index + 1 :])


def with_one_digit(part: Part, axis: int, limit: WorkLimit) -> Part:
    """Rewrites a part so that the whole index along an axis is one digit."""
    whole = Digit(axis, 1, part.shape[axis])
    digits = [whole if digit.axis == axis else digit for digit in part.digits]
    return with_digits(part, tuple(dict.fromkeys([*digits, whole])), limit)


def common_digits(one: Part, other: Part) -> Digits:
    """Finds digits in which both parts can be written: one for each axis that either varies along."""
    common: dict[int, Digit] = {}
    for digit in one.digits + other.digits:
        known = common.get(digit.axis, digit)
        place = gcd(known.place, digit.place)
        common[digit.axis] = Digit(digit.axis, place, lcm(known.cycle, digit.cycle) // place)
    return tuple(common.values())


def with_digits(part: Part, digits: Digits, limit: WorkLimit) -> Part:
    """Rewrites a part in other digits, which between them must settle all of its own."""
    if digits == part.digits or _is_constant(part.pattern):
        return part._replace(digits=digits)
    return part._replace(digits=digits, pattern=map_pattern(part.pattern, _DigitChange(part.digits, digits), limit))


def _is_constant(pattern: FieldPattern) -> bool:
    return pattern.shift == 0 and len(pattern.intervals) == 1


class _LeadingDigitMap(NamedTuple):
    """A map along the leading digit, as a map of whole positions. `weight` is the positions in one step of it."""

    axis_map: AxisMap
    weight: int

    @property
    def period(self) -> tuple[int, int]:
        outputs, inputs = self.axis_map.period
        return outputs * self.weight, inputs * self.weight

    def input_positions(self, position: int) -> range:
        value, lower = divmod(position, self.weight)
        return _scaled(self.axis_map.input_positions(value), self.weight, lower)


class _BoundedDigitMap(NamedTuple):
    """A map along a digit that has real ends, beyond which nothing is read."""

    axis_map: AxisMap
    weight: int
    old_size: int
    new_size: int
    is_leading: bool

    @property
    def period(self) -> tuple[int, int]:
        inputs = 0 if self.is_leading else self.old_size * self.weight
        return self.new_size * self.weight, inputs

    def input_positions(self, position: int) -> range:
        upper_and_value, lower = divmod(position, self.weight)
        upper, value = divmod(upper_and_value, self.new_size)
        values = within(self.axis_map.input_positions(value), range(self.old_size))
        if self.is_leading:
            upper = 0
        return _scaled(values, self.weight, upper * self.old_size * self.weight + lower)


def within(positions: range, span: range) -> range:
    """Keeps the positions that lie in a span."""
    start = positions.start
    if start < span.start:
        start = span.start + (start - span.start) % positions.step
    return range(start, min(positions.stop, span.stop), positions.step)


def _scaled(values: range, factor: int, offset: int) -> range:
    return range(values.start * factor + offset, values.stop * factor + offset, values.step * factor)


class _DigitChange:
    """The map from a position that is written in new digits to the same one in the old digits."""

    def __init__(self, old: Digits, new: Digits) -> None:
        self._old = old
        self._new = new
        self.period = (position_count(new), 0)
        if old and old[0].axis == new[0].axis and old[0].cycle == new[0].cycle:
            # Both leading digits end together, so the pattern still goes on beyond their ends.
            indices = lcm(old[0].place, new[0].place)
            outputs = indices // new[0].place * position_count(new[1:])
            inputs = indices // old[0].place * position_count(old[1:])
            self.period = (outputs, inputs)

    def input_positions(self, position: int) -> range:
        outputs, inputs = self.period
        periods, remainder = divmod(position, outputs)
        indices = dict.fromkeys([digit.axis for digit in self._new], 0)
        for digit in reversed(self._new):
            remainder, value = divmod(remainder, digit.size)
            indices[digit.axis] += value * digit.place
        old_position = 0
        for digit in self._old:
            old_position = old_position * digit.size + indices[digit.axis] // digit.place % digit.size
        old_position += periods * inputs
        return range(old_position, old_position + 1)
