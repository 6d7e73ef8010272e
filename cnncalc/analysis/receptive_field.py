"""The receptive field: the span of input pixels that can reach one unit, with borders ignored.

Along one axis, each position sees an interval of the input. After upsampling that interval depends on the position, but
it repeats with a period. So a pattern holds one period of intervals, and how far the next period is shifted.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import chain
from math import gcd, lcm
from typing import NamedTuple, TypeVar

from ..core.network import Network
from ..core.node import Node
from ..core.window import AxisMap, Window
from ..layers.joins import Concat

ArgumentT = TypeVar("ArgumentT")
ResultT = TypeVar("ResultT")
Interval = tuple[int, int] | None  # the first and last pixel; None where a transposed convolution writes nothing

_MAX_WORK = 1_000_000
_MAX_PATTERNS = 32  # along one axis
_MAX_PIXELS = 10**30
_MAX_ORIGIN_LENGTH = 8


class ReceptiveField(NamedTuple):
    """The receptive field of one layer's units, for each spatial axis."""

    size: tuple[int, ...]
    stride: tuple[int | Fraction, ...]  # input pixels from one unit to the next


class _FieldPattern(NamedTuple):
    """The input pixels that each position of one axis sees, through the paths of one effective stride."""

    origin: tuple[object, ...]  # the input, and the piece of each concatenation along this axis
    shift: int  # in input pixels, from one period to the next
    intervals: tuple[Interval, ...]  # for each position of the first period

    def interval_at(self, position: int) -> Interval:
        periods, phase = divmod(position, len(self.intervals))
        interval = self.intervals[phase]
        if interval is None:
            return None
        return interval[0] + periods * self.shift, interval[1] + periods * self.shift

    @property
    def stride(self) -> int | Fraction:
        stride = Fraction(self.shift, len(self.intervals))
        return stride.numerator if stride.denominator == 1 else stride


_AxisPatterns = tuple[_FieldPattern, ...]
_NodePatterns = tuple[_AxisPatterns, ...]  # for each spatial axis; empty after a global layer


class _TooIntricate(Exception):
    """Periods that share no factor multiply. Past a point the field is left unstated, as is every one after it."""


def receptive_fields(network: Network) -> dict[Node, ReceptiveField | None]:
    """Works out the field of every node. It is None after a layer that is global or rearranges positions."""
    propagator = _FieldPropagator()
    patterns: dict[Node, _NodePatterns | None] = {}
    fields: dict[Node, ReceptiveField | None] = {}
    for node in network.inputs:
        own_pixel = _FieldPattern(origin=(node,), shift=1, intervals=((0, 0),))
        patterns[node] = ((own_pixel,),) * (node.rank - 1)
        fields[node] = _measure(patterns[node], node)
    for node in network.nodes:
        axis_maps = node.outcome.axis_maps
        if axis_maps is None:
            patterns[node] = ()
            fields[node] = None
        elif not axis_maps and len(node.inputs) == 1:  # it works position by position
            patterns[node] = patterns[node.inputs[0]]
            fields[node] = fields[node.inputs[0]]
        else:
            try:
                patterns[node] = propagator.through_node(node, [patterns[input] for input in node.inputs])
            except _TooIntricate:
                patterns[node] = None
            fields[node] = _measure(patterns[node], node)
    return fields


class _FieldPropagator:
    """Carries patterns through layers, within a limit on the work for the whole network."""

    def __init__(self) -> None:
        self._work = 0

    def through_node(self, node: Node, input_patterns: list[_NodePatterns | None]) -> _NodePatterns:
        paths: list[_NodePatterns] = []
        for index, patterns in enumerate(input_patterns):
            if patterns is None:
                raise _TooIntricate
            if not patterns:
                continue
            axis_maps = node.outcome.axis_maps[index] if node.outcome.axis_maps else ()
            if axis_maps:
                patterns = _map_axes(self._through_axis, patterns, axis_maps)
                if isinstance(node.layer, Concat):
                    patterns = _mark_piece(patterns, axis_maps, node.inputs[index], node)
            if patterns not in paths[-2:]:  # skips most repeats, without a quadratic search in a wide join
                paths.append(patterns)
        if not paths:
            return ()
        if len(paths) == 1:
            return paths[0]
        rank = max(map(len, paths))
        full_paths = [path for path in paths if len(path) == rank]
        return tuple([self._merge(same_axis) for same_axis in zip(*full_paths)])

    def _spend(self, work: int) -> None:
        if self._work + work > _MAX_WORK:
            raise _TooIntricate
        self._work += work

    def _through_axis(self, patterns: _AxisPatterns, axis_map: AxisMap) -> _AxisPatterns:
        return tuple([self._through_axis_map(pattern, axis_map) for pattern in patterns])

    def _through_axis_map(self, pattern: _FieldPattern, axis_map: AxisMap) -> _FieldPattern:
        origin, shift, intervals = pattern
        period = len(intervals)
        if period == 1 and isinstance(axis_map, Window) and intervals[0]:  # the textbook's case
            first = intervals[0][0] - axis_map.before * shift
            last = intervals[0][1] + (axis_map.extent - 1 - axis_map.before) * shift
            if last - first > _MAX_PIXELS or shift > _MAX_PIXELS:
                raise _TooIntricate
            return _FieldPattern(origin, shift * axis_map.stride, ((first, last),))

        outputs, inputs = axis_map.period
        common = gcd(inputs, period)
        new_period = outputs * period // common
        self._spend(new_period)
        new_intervals = []
        for position in range(new_period):
            # Within a phase the intervals only move one way, so a period at each end holds the extremes.
            positions_read = axis_map.input_positions(position)
            ends = {*positions_read[:period], *positions_read[-period:]}
            self._spend(len(ends))
            new_intervals.append(_union(map(pattern.interval_at, ends)))
        return _FieldPattern(origin, shift * inputs // common, tuple(new_intervals))

    def _merge(self, paths: Iterable[_AxisPatterns]) -> _AxisPatterns:
        """Joins paths along one axis. Patterns of the same origin and stride become one."""
        merged: dict[object, _FieldPattern] = {}
        for pattern in chain.from_iterable(paths):
            common = gcd(pattern.shift, len(pattern.intervals))
            key = (pattern.origin, pattern.shift // common, len(pattern.intervals) // common)
            merged[key] = self._overlay(pattern, merged[key]) if key in merged else pattern
        if len(merged) > _MAX_PATTERNS:
            raise _TooIntricate
        interval_count = sum(len(pattern.intervals) for pattern in merged.values())
        self._spend(len(merged) * interval_count - 1)  # for measuring them; a single interval is free
        return tuple(merged.values())

    def _overlay(self, one: _FieldPattern, other: _FieldPattern) -> _FieldPattern:
        period = lcm(len(one.intervals), len(other.intervals))
        self._spend(period - 1)
        intervals = [_union((one.interval_at(position), other.interval_at(position))) for position in range(period)]
        return _FieldPattern(one.origin, one.shift * period // len(one.intervals), tuple(intervals))


def _map_axes(
    function: Callable[[_AxisPatterns, ArgumentT], ResultT], patterns: _NodePatterns, arguments: tuple[ArgumentT, ...]
) -> tuple[ResultT, ...]:
    """Calls a function for each axis. Most networks treat all axes alike, and then one call stands for all."""
    rank = len(patterns)
    if patterns == patterns[:1] * rank and arguments == arguments[:1] * rank:
        return (function(patterns[0], arguments[0]),) * rank
    return tuple(map(function, patterns, arguments))


def _mark_piece(patterns: _NodePatterns, axis_maps: tuple[AxisMap, ...], piece: Node, joined: Node) -> _NodePatterns:
    """Keeps the pieces of a concatenated axis apart. A unit belongs to one piece, and a seam is a border."""
    marked = []
    for axis_patterns, axis_map, piece_size, joined_size in zip(patterns, axis_maps, piece.shape[1:], joined.shape[1:]):
        if piece_size < joined_size:
            axis_patterns = tuple(
                pattern._replace(origin=(*pattern.origin[:_MAX_ORIGIN_LENGTH], axis_map)) for pattern in axis_patterns
            )
        marked.append(axis_patterns)
    return tuple(marked)


def _union(intervals: Iterable[Interval]) -> Interval:
    """Finds the smallest interval that holds all of these."""
    union = None
    for interval in intervals:
        if union is None:
            union = interval
        elif interval:
            union = (min(union[0], interval[0]), max(union[1], interval[1]))
    return union


def _measure(patterns: _NodePatterns | None, node: Node) -> ReceptiveField | None:
    if not patterns:
        return None
    lengths = node.shape[1:] or (1,) * len(patterns)
    sizes, strides = zip(*_map_axes(_measure_axis, patterns, lengths))
    return ReceptiveField(sizes, strides)


def _measure_axis(patterns: _AxisPatterns, length: int) -> tuple[int, int | Fraction]:
    """Gives the widest interval that a unit sees, and the effective stride."""
    _, shift, intervals = patterns[0]
    if len(patterns) == 1 and len(intervals) == 1 and intervals[0]:  # the textbook's case
        return intervals[0][1] - intervals[0][0] + 1, shift

    candidates: list[Interval] = []
    for pattern in patterns:
        candidates += pattern.intervals
        if len(patterns) > 1:
            same_origin = [other for other in patterns if other.origin == pattern.origin]
            candidates += _unions_near_ends(same_origin, length)
    widths = [last - first + 1 for first, last in filter(None, candidates)]
    return max(widths, default=0), max(pattern.stride for pattern in patterns)


def _unions_near_ends(patterns: list[_FieldPattern], length: int) -> list[Interval]:
    """Paths with different strides drift apart, so their widest union is within a period of an end of the axis."""
    period = min(max(len(pattern.intervals) for pattern in patterns), length)
    positions = [*range(period), *range(length - period, length)]
    return [_union(pattern.interval_at(position) for pattern in patterns) for position in positions]
