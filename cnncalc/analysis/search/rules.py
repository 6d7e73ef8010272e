"""Finds the rule that the working sizes of one axis follow: guesses it from nearby sizes, and tests it on far ones."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import lcm, prod
from typing import NamedTuple

from ...core.network import Network
from ...core.node import Node
from ...core.shapes import Shape, axis_names, with_axis
from ...core.window import AdaptiveWindows, CornerInterpolation
from ...layers.reshaping import Reshape
from .effort import OutOfEffort
from .probe import SizeProbe
from .replay import BuildSummary

_MAX_PERIOD = 4096
_MAX_STRIDE_DENOMINATOR = 64
_MAX_EXCEPTIONS = 40  # with more sizes in `also`, a rule is not worth stating

# A scan tries every size within a radius of the anchor, and a wider one follows if it gives no rule.
_MIN_SCAN_RADIUS = 48
_PERIODS_IN_A_SCAN = 3
_SCAN_WIDENINGS = (1, 4, 16)
_SCAN_FROM_ONE_UP_TO = 1024  # for an anchor up to this, a scan starts at 1

_FAR_FACTORS = (2, 3, 7, 20, 200)  # a rule is tested at these multiples of the scanned sizes
_FAR_SAMPLES = 4
_SAMPLES_BELOW_ANCHOR = 16


class SizeRule(NamedTuple):
    """The sizes from `min` to `max` whose remainder by `period` is in `residues`, and those in `also`."""

    min: int
    max: int | None
    period: int
    residues: tuple[int, ...]
    also: tuple[int, ...] = ()

    def admits(self, size: int) -> bool:
        if size in self.also:
            return True
        if size < self.min or (self.max is not None and size > self.max):
            return False
        return size % self.period in self.residues


class AxisSizes(NamedTuple):
    """The sizes that work along one axis."""

    axis: str
    rule: SizeRule | None  # None where there is no simple one
    working: tuple[int, ...]  # the sizes that were tried and work
    checked_to: int  # the largest size that was tried
    same_weights: tuple[int, int] | None  # the range that keeps the anchor's weights; None if every size does
    stopped: bool  # the search ran out of effort


def find_axis_sizes(probe: SizeProbe, anchor: Shape, axis: int) -> AxisSizes:
    """Varies one spatial axis, while the others keep their sizes in `anchor`, which is known to work."""
    search = _RuleSearch(probe, anchor, axis)
    rule = None
    with suppress(OutOfEffort):
        rule = search.find_rule()
    return AxisSizes(
        axis=axis_names(len(anchor) + 1)[axis + 1],
        rule=rule,
        working=search.working_sizes(),
        checked_to=max(search.tried),
        same_weights=search.range_with_same_weights(),
        stopped=probe.effort.is_used_up,
    )


class _RuleSearch:
    def __init__(self, probe: SizeProbe, anchor: Shape, axis: int) -> None:
        self._probe = probe
        self._anchor_sizes = anchor
        self._axis = axis
        self._anchor = anchor[axis]
        self._first_radius = max(_PERIODS_IN_A_SCAN * _likely_period(probe.fullest_network, axis), _MIN_SCAN_RADIUS)
        self.tried: dict[int, BuildSummary | None] = {self._anchor: probe.at(anchor)}

    def find_rule(self) -> SizeRule | None:
        for widening in _SCAN_WIDENINGS:
            radius = widening * self._first_radius
            rule = self._guess(radius)
            if rule:
                rule = self._verify(rule, radius)
            if rule:
                return rule
        return None

    def working_sizes(self) -> tuple[int, ...]:
        return tuple(sorted(size for size, summary in self.tried.items() if summary))

    def range_with_same_weights(self) -> tuple[int, int] | None:
        weights = {size: summary.weights for size, summary in self.tried.items() if summary}
        same = [size for size in weights if weights[size] == weights[self._anchor]]
        if len(same) == len(weights):
            return None
        return min(same), max(same)

    def _works(self, size: int) -> bool:
        if size not in self.tried:
            self.tried[size] = self._probe.at(with_axis(self._anchor_sizes, self._axis, size))
        return self.tried[size] is not None

    def _scan(self, sizes: Iterable[int]) -> list[int]:
        """Tries all of these sizes, and returns those that work."""
        return [size for size in sizes if self._works(size)]

    def _guess(self, radius: int) -> SizeRule | None:
        """Makes a rule from every size near the anchor, and near the smallest that works."""
        low = 1 if self._anchor <= _SCAN_FROM_ONE_UP_TO else max(self._anchor - radius, 1)
        high = self._anchor + radius
        working = self._scan(range(low, high + 1))

        has_max = working[-1] <= high - radius // 2
        if has_max:
            pattern = range(working[0], working[-1] + 1)
            longest_period = len(pattern)
        else:
            # The smallest sizes may work by accident, since an axis of 1 broadcasts.
            pattern = range(self._anchor + radius // 4, high + 1)
            longest_period = len(pattern) // 2
        period = _shortest_period(bytes(map(self._works, pattern)), longest_period)
        if period is None:
            return None
        residues = tuple(sorted({size % period for size in working if size in pattern}))

        if low > 1:
            self._scan_near_smallest(working[-1], period, radius)
        start = self._start_of_pattern(period, residues, pattern[-1])
        if start is None:
            return None
        exceptions = tuple(size for size in self.working_sizes() if size < start)
        if len(exceptions) > _MAX_EXCEPTIONS:
            return None
        return SizeRule(start, pattern[-1] if has_max else None, period, residues, exceptions)

    def _scan_near_smallest(self, working_size: int, period: int, radius: int) -> None:
        """Bisects for the smallest size that works, in steps of the period, and tries all those around it."""
        same_residue = range(working_size % period or period, working_size + 1, period)
        smallest = same_residue[bisect_left(same_residue, True, key=self._works)]
        self._scan(range(max(smallest - radius, 1), smallest + radius))

    def _start_of_pattern(self, period: int, residues: tuple[int, ...], end: int) -> int | None:
        """Finds the first working size from which every size tried, up to `end`, follows the pattern."""
        irregular = [size for size in self.tried if size <= end and self._works(size) != (size % period in residues)]
        last_irregular = max(irregular, default=0)
        return next((size for size in self.working_sizes() if size > last_irregular), None)

    def _verify(self, rule: SizeRule, radius: int) -> SizeRule | None:
        """Tests a rule on far sizes. Returns it, with a `max` added if that is all that it lacks, or else None."""
        wrong = [size for size in self._test_sizes(rule, radius) if self._works(size) != rule.admits(size)]
        if not wrong:
            return rule
        if rule.max or not rule.admits(min(wrong)):
            return None
        return self._verify(rule._replace(max=self._largest_size(rule, min(wrong))), radius)

    def _largest_size(self, rule: SizeRule, too_large: int) -> int:
        """Bisects for the period in which sizes stop working, and finds the last that works there."""
        same_residue = range(too_large % rule.period, too_large + 1, rule.period)
        index = bisect_left(same_residue, True, key=lambda size: size > self._anchor and not self._works(size))
        end = same_residue[index]
        working = self._scan(range(max(end - rule.period, rule.min), end + rule.period))
        return max(working, default=self._anchor)

    def _test_sizes(self, rule: SizeRule, radius: int) -> Iterator[int]:
        """Yields a whole period past the scan, samples further and further out, samples below, and all sizes tried."""
        high = self._anchor + radius
        yield from range(high + 1, high + 1 + max(rule.period, radius // _PERIODS_IN_A_SCAN))
        for factor in _FAR_FACTORS:
            period_start = high * factor // rule.period * rule.period
            yield self._anchor * factor
            yield from range(period_start, period_start + _FAR_SAMPLES)
            for residue in rule.residues[-_FAR_SAMPLES:]:
                yield period_start + residue
        step = max((self._anchor - rule.min) // _SAMPLES_BELOW_ANCHOR, 1)
        yield from range(rule.min, self._anchor, step)
        yield from list(self.tried)


def _shortest_period(pattern: bytes, longest: int) -> int | None:
    for period in range(1, longest + 1):
        if pattern[period:] == pattern[:-period]:
            return period
    return None


def _likely_period(network: Network, axis: int) -> int:
    """Estimates the period from the product of the strides along a spatial axis. It only sets how far to scan."""
    strides = dict.fromkeys(network.inputs, Fraction(1))
    period = 1
    for node in network.nodes:
        stride = max([strides[input] for input in node.inputs], default=Fraction(1))
        layer_stride = _layer_stride(node, axis)
        if layer_stride:
            stride *= layer_stride
            stride = min(stride, Fraction(_MAX_PERIOD)).limit_denominator(_MAX_STRIDE_DENOMINATOR)
        strides[node] = stride

        node_period = stride.numerator or 1
        if isinstance(node.layer, Reshape) and -1 in node.layer.shape:
            # The other sizes of the new shape must divide the number of values, and the channels may do part of that.
            channels = prod(node.inputs[0].shape[:1])
            other_sizes = -prod(node.layer.shape)
            node_period *= Fraction(channels, other_sizes).denominator
        if lcm(period, node_period) <= _MAX_PERIOD:
            period = lcm(period, node_period)
    return period


def _layer_stride(node: Node, axis: int) -> Fraction | None:
    """Gives the input positions that a layer takes for each output position along a spatial axis, if that is fixed."""
    axis_maps = node.outcome.axis_maps
    if not axis_maps or len(axis_maps[0]) <= axis:
        return None
    axis_map = axis_maps[0][axis]
    if isinstance(axis_map, AdaptiveWindows):
        return None
    if isinstance(axis_map, CornerInterpolation):
        return Fraction(axis_map.inputs + 1, axis_map.outputs + 1)  # it counts the gaps between positions
    outputs, inputs = axis_map.period
    return Fraction(inputs, outputs)
