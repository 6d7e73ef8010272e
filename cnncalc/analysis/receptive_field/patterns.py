"""The input pixels that each position along one axis sees.

Each position sees an interval of the input. After upsampling that interval depends on the position, but it repeats with
a period. So a pattern holds one period of intervals, and how far the next period is shifted.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import gcd, lcm
from typing import NamedTuple

from ...core.node import Node
from ...core.window import AxisMap, Window

Interval = tuple[int, int] | None  # the first and last pixel; None where a transposed convolution writes nothing
SizeAndStride = tuple[int, int | Fraction]

_MAX_WORK = 1_000_000  # intervals, for the whole network
_MAX_PATTERNS = 32  # along one axis
_MAX_PIXELS = 10**30


class UnknownField(Exception):
    """A path cannot be followed, or only with too much work."""


class WorkLimit:
    """Bounds the work on long patterns. Periods that share no factor multiply, and an axis can be huge."""

    def __init__(self) -> None:
        self._remaining = _MAX_WORK

    def spend(self, work: int) -> None:
        if work > self._remaining:
            raise UnknownField
        self._remaining -= work


class FieldPattern(NamedTuple):
    """The input pixels that each position sees, through the paths of one effective stride."""

    origin: Node  # the input of the network
    shift: int  # in input pixels, from one period to the next; negative after a flip
    intervals: tuple[Interval, ...]  # for each position of the first period

    def interval_at(self, position: int) -> Interval:
        periods, phase = divmod(position, len(self.intervals))
        interval = self.intervals[phase]
        if interval is None:
            return None
        return interval[0] + periods * self.shift, interval[1] + periods * self.shift

    @property
    def stride(self) -> int | Fraction:
        """The input pixels from one position to the next. In a pattern that does not advance, the smallest step."""
        if self.shift == 0:
            firsts = sorted({first for first, _ in filter(None, self.intervals)})
            return min([after - before for before, after in pairwise(firsts)], default=0)
        stride = Fraction(abs(self.shift), len(self.intervals))
        return stride.numerator if stride.denominator == 1 else stride

    @property
    def merge_key(self) -> tuple[Node, int, int]:
        """Equal for the patterns that can be overlaid: those of one origin, direction and stride."""
        common = gcd(self.shift, len(self.intervals))
        return self.origin, self.shift // common, len(self.intervals) // common


def map_pattern(pattern: FieldPattern, axis_map: AxisMap, limit: WorkLimit) -> FieldPattern:
    """Carries a pattern through a layer that reads its axis by this map."""
    origin, shift, intervals = pattern
    period = len(intervals)
    if period == 1 and isinstance(axis_map, Window) and intervals[0] and shift >= 0:  # the textbook's case
        first = intervals[0][0] - axis_map.before * shift
        last = intervals[0][1] + (axis_map.extent - 1 - axis_map.before) * shift
        if last - first > _MAX_PIXELS or shift > _MAX_PIXELS:
            raise UnknownField
        return FieldPattern(origin, shift * axis_map.stride, ((first, last),))

    if abs(shift) > _MAX_PIXELS:
        raise UnknownField
    outputs, inputs = axis_map.period
    common = gcd(inputs, period)
    new_period = outputs * period // common
    limit.spend(new_period)
    new_intervals = []
    for position in range(new_period):
        # Within a phase the intervals only move one way, so a period at each end holds the extremes.
        positions_read = axis_map.input_positions(position)
        ends = {*positions_read[:period], *positions_read[-period:]}
        limit.spend(len(ends))
        new_intervals.append(_union(map(pattern.interval_at, ends)))
    return FieldPattern(origin, shift * inputs // common, tuple(new_intervals))


def merge_patterns(patterns: Iterable[FieldPattern], limit: WorkLimit) -> tuple[FieldPattern, ...]:
    """Joins the paths along one axis. Patterns of the same origin and stride become one."""
    merged: dict[object, FieldPattern] = {}
    for pattern in patterns:
        key = pattern.merge_key
        merged[key] = overlay(pattern, merged[key], limit) if key in merged else pattern
    if len(merged) > _MAX_PATTERNS:
        raise UnknownField
    return tuple(merged.values())


def overlay(one: FieldPattern, other: FieldPattern, limit: WorkLimit) -> FieldPattern:
    """Makes the pattern that sees what either of two does. They have the same `merge_key`."""
    period = lcm(len(one.intervals), len(other.intervals))
    limit.spend(period - 1)
    intervals = [_union((one.interval_at(position), other.interval_at(position))) for position in range(period)]
    return FieldPattern(one.origin, one.shift * period // len(one.intervals), tuple(intervals))


def measure_patterns(patterns: Sequence[FieldPattern], length: int, limit: WorkLimit) -> SizeAndStride:
    """Gives the widest interval that a unit of an axis of this length sees, and the effective stride."""
    _, shift, intervals = patterns[0]
    if len(patterns) == 1 and len(intervals) == 1 and intervals[0]:  # the textbook's case
        return intervals[0][1] - intervals[0][0] + 1, abs(shift)

    candidates: list[Interval] = []
    patterns_by_origin: dict[Node, list[FieldPattern]] = {}
    for pattern in patterns:
        limit.spend(len(pattern.intervals) - 1)
        candidates += pattern.intervals
        patterns_by_origin.setdefault(pattern.origin, []).append(pattern)
    for same_origin in patterns_by_origin.values():
        if len(same_origin) > 1:
            for position in _positions_near_ends(same_origin, length, limit):
                candidates.append(_union(pattern.interval_at(position) for pattern in same_origin))
    widths = [last - first + 1 for first, last in filter(None, candidates)]
    return max(widths, default=0), max(pattern.stride for pattern in patterns)


def widest_across(one: FieldPattern, other: FieldPattern, length: int, limit: WorkLimit) -> int:
    """Gives the widest span of a unit that starts in what one pattern sees, and ends in what the other does."""
    widest = 0
    for position in _positions_near_ends([one, other], length, limit):
        interval = one.interval_at(position)
        other_interval = other.interval_at(position)
        if interval and other_interval:
            widest = max(widest, other_interval[1] - interval[0] + 1, interval[1] - other_interval[0] + 1)
    return widest


def _positions_near_ends(patterns: list[FieldPattern], length: int, limit: WorkLimit) -> set[int]:
    """Paths with different strides drift apart, so their widest union is within a period of an end of the axis."""
    period = min(lcm(*[len(pattern.intervals) for pattern in patterns]), length)
    limit.spend(2 * period * len(patterns))
    return {*range(period), *range(length - period, length)}


def _union(intervals: Iterable[Interval]) -> Interval:
    """Finds the smallest interval that holds all of these."""
    union = None
    for interval in intervals:
        if union is None:
            union = interval
        elif interval:
            union = (min(union[0], interval[0]), max(union[1], interval[1]))
    return union
