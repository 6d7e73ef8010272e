"""Every input size that works, as a rule for each axis."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from math import lcm, prod
from typing import Any, NamedTuple

from ..core.codes import Code
from ..core.network import Network
from ..core.shapes import Shape, axis_names, with_axis
from ..layers.reshaping import Reshape
from .nearest import nearest_sizes
from .probe import OutOfBudget, Probe, Trial
from .report import JSON_FORMAT, Report

_BUDGET = 30_000_000  # some ten seconds
_LONGEST_PERIOD = 4096
_SCANNED_FROM_ONE = 1024
_MOST_EXCEPTIONS = 40
_SIZE_FAULTS = (
    Code.BAD_VALUE,
    Code.BAD_EXPRESSION,
    Code.SHARES_MISMATCH,
)  # errors of an expression may depend on the size


class Rule(NamedTuple):
    """The sizes from `min` to `max` whose remainder by `period` is in `residues`, and those in `also`."""

    min: int
    max: int | None
    period: int
    residues: tuple[int, ...]
    also: tuple[int, ...] = ()

    def admits(self, size: int) -> bool:
        return size in self.also or (self.min <= size <= (self.max or size) and size % self.period in self.residues)


class AxisSizes(NamedTuple):
    axis: str
    rule: Rule | None  # None where there is no simple one
    found: tuple[int, ...]  # the sizes that were tried and work
    checked_to: int
    same_weights: tuple[int, int] | None  # None where the weights do not depend on the size
    stopped: bool  # the search ran out of its budget


class Example(NamedTuple):
    input: Shape
    outputs: tuple[Shape, ...]


class Sizes(NamedTuple):
    report: Report
    anchor: Shape | None  # the stated spatial sizes, or the nearest that work
    axes: list[AxisSizes]
    nearest: list[Example]

    def to_dict(self) -> dict[str, Any]:
        network = self.report.network
        return {
            "format": JSON_FORMAT,
            "name": network.name,
            "source": network.source,
            "ok": self.anchor is not None,
            "stated": {"shape": network.inputs[0].shape, "works": network.complete} if network.inputs else None,
            "axes": list(map(_axis_dict, self.axes)),
            "nearest": [example._asdict() for example in self.nearest],
            "diagnostics": [each.to_dict() for each in network.diagnostics if self.anchor is None],
        }


def _axis_dict(sizes: AxisSizes) -> dict[str, object]:
    rule = (
        sizes.rule._asdict()
        if sizes.rule
        else dict.fromkeys(Rule._fields) | {"min": sizes.found[0], "also": sizes.found}
    )
    same_weights = sizes.same_weights and dict(zip(("min", "max"), sizes.same_weights))
    return {
        "axis": sizes.axis,
        **rule,
        "simple": bool(sizes.rule),
        "checked_to": sizes.checked_to,
        "same_weights": same_weights,
    }


def find_sizes(report: Report) -> Sizes:
    network = report.network
    errors = {each for each in network.diagnostics if each.severity == "error" and each.code not in _SIZE_FAULTS}
    if not network.inputs or errors - {failure.diagnostic for failure in network.failures}:
        return Sizes(report, None, [], [])
    probe = Probe(report.blueprint, report.request, network, _BUDGET / 10)
    stated = probe.stated
    near = [stated] if network.complete else nearest_sizes(probe) if stated else []
    if not near:
        return Sizes(report, None, [], [])
    anchor = min(near, key=lambda sizes: sum(abs(size - old) for size, old in zip(sizes, stated)))
    axes = []
    for axis, name in enumerate(axis_names(len(stated) + 1)[1:]):
        probe.budget = _BUDGET / len(stated)
        axes.append(_AxisSearch(probe, anchor, axis).run(name))
    probe.budget = float("inf")
    around = [_step(axes, stated, direction, network.complete) for direction in (-1, 1)]
    examples = sorted({sizes for sizes in (anchor, *around) if sizes is not None})
    return Sizes(
        report,
        anchor,
        axes,
        [Example(probe.inputs(each)[0], trial.outputs) for each in examples if (trial := probe.at(each))],
    )


def _step(axes: list[AxisSizes], stated: Shape, direction: int, strictly: bool) -> Shape | None:
    """The next sizes that work, below or above."""
    sizes = []
    for each, size in zip(axes, stated):
        beyond = [found for found in each.found if (found - size) * direction >= strictly]
        if not beyond:
            return None
        sizes.append(beyond[0 if direction > 0 else -1])
    return tuple(sizes)


def _likely_period(network: Network, axis: int) -> int:
    """The strides along an axis, multiplied up. It only tells how far to look."""
    strides = dict.fromkeys(network.inputs, Fraction(1))
    period = 1
    for node in network.nodes:
        stride = max([strides[source] for source in node.inputs], default=Fraction(1))
        if node.outcome.axis_maps and len(node.outcome.axis_maps[0]) > axis:
            outputs, inputs = node.outcome.axis_maps[0][axis].period
            stride = min(stride * Fraction(inputs or outputs, outputs), Fraction(_LONGEST_PERIOD)).limit_denominator(64)
        strides[node] = stride
        wanted = stride.numerator or 1
        if isinstance(node.layer, Reshape) and -1 in node.layer.shape:
            wanted *= (Fraction(prod(node.inputs[0].shape[:1]), -prod(node.layer.shape))).denominator
        if lcm(period, wanted) <= _LONGEST_PERIOD:
            period = lcm(period, wanted)
    return period


class _AxisSearch:
    def __init__(self, probe: Probe, anchor: Shape, axis: int) -> None:
        self.at: Callable[[int], Trial | None] = lambda size: probe.at(with_axis(anchor, axis, size))
        self.probe = probe
        self.anchor = anchor[axis]
        self.width = max(3 * _likely_period(probe.template, axis), 48)
        self.seen: dict[int, Trial | None] = {self.anchor: probe.at(anchor)}

    def works(self, size: int) -> bool:
        if size not in self.seen:
            self.seen[size] = self.at(size)
        return self.seen[size] is not None

    def run(self, name: str) -> AxisSizes:
        rule = None
        with suppress(OutOfBudget):
            for width in (self.width, 4 * self.width, 16 * self.width):
                guess = self.guess(width)
                if rule := guess and self.verified(guess, width):
                    break
        found = tuple(sorted(size for size, trial in self.seen.items() if trial))
        return AxisSizes(name, rule, found, max(self.seen), self.same_weights(found), self.probe.budget < 0)

    def guess(self, width: int) -> Rule | None:
        """From every size near the anchor and, where that is not down to 1, near the least that works."""
        low, high = 1 if self.anchor <= _SCANNED_FROM_ONE else max(self.anchor - width, 1), self.anchor + width
        valid = list(filter(self.works, range(low, high + 1)))
        bounded = valid[-1] <= high - width // 2
        # The smallest sizes may work by accident, since an axis of 1 broadcasts.
        start, end = (valid[0], valid[-1]) if bounded else (self.anchor + width // 4, high)
        pattern = bytes(map(self.works, range(start, end + 1)))
        periods = range(1, len(pattern) + 1 if bounded else len(pattern) // 2 + 1)
        period = next((each for each in periods if pattern[each:] == pattern[:-each]), None)
        if period is None:
            return None
        residues = tuple(sorted({size % period for size in valid if size >= start}))
        if low > 1:
            alike = range(valid[-1] % period or period, valid[-1] + 1, period)
            edge = alike[bisect_left(alike, True, key=self.works)]
            list(map(self.works, range(max(edge - width, 1), edge + width)))
        wrong = [size for size in self.seen if size <= end and self.works(size) != (size % period in residues)]
        valid = sorted(size for size in self.seen if self.works(size))
        least = next((size for size in valid if size > max(wrong, default=0)), None)
        also = tuple(size for size in valid if least and size < least)
        return (
            Rule(least, end if bounded else None, period, residues, also)
            if least and len(also) <= _MOST_EXCEPTIONS
            else None
        )

    def verified(self, rule: Rule, width: int) -> Rule | None:
        """The rule, ended at a far size if that is all that it lacks."""
        wrong = [size for size in self.far_sizes(rule, width) if self.works(size) != rule.admits(size)]
        if not wrong or rule.max or not rule.admits(min(wrong)):
            return None if wrong else rule
        # Whole periods that work, and then the one in which the sizes end.
        starts = range(min(wrong) % rule.period, min(wrong) + 1, rule.period)
        end = starts[bisect_left(starts, True, key=lambda size: size > self.anchor and not self.works(size))]
        last = max(filter(self.works, range(max(end - rule.period, rule.min), end + rule.period)), default=self.anchor)
        return self.verified(rule._replace(max=last), width)

    def far_sizes(self, rule: Rule, width: int) -> Iterable[int]:
        """Beyond what the rule was made from: the next period whole, and stretches further and further out."""
        high = self.anchor + width
        yield from range(high + 1, high + 1 + max(rule.period, width // 3))
        for factor in (2, 3, 7, 20, 200):
            start = high * factor // rule.period * rule.period
            yield from (
                self.anchor * factor,
                *range(start, start + 4),
                *(start + residue for residue in rule.residues[-4:]),
            )
        yield from range(rule.min, self.anchor, max((self.anchor - rule.min) // 16, 1))
        yield from list(self.seen)

    def same_weights(self, found: tuple[int, ...]) -> tuple[int, int] | None:
        weights = {size: trial.weights for size in found if (trial := self.seen[size])}
        same = [size for size in found if weights[size] == weights[self.anchor]]
        return (same[0], same[-1]) if len(same) < len(found) else None
