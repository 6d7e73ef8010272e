"""Every input size that works, as a rule for each axis. This is the answer of `cnncalc sizes`."""

from math import inf
from typing import Any, NamedTuple

from ..core.codes import Code
from ..core.network import Network
from ..core.shapes import Shape
from .report import JSON_FORMAT, Report
from .search.nearest import DOWN, UP, nearest_sizes
from .search.probe import SizeProbe
from .search.rules import AxisSizes, SizeRule, find_axis_sizes

_EFFORT_FOR_RULES = 30_000_000  # some ten seconds, shared by the axes
_EFFORT_FOR_ANCHOR = 3_000_000
# Besides shape errors, these may go away at another size, because an expression can use the size.
_SIZE_DEPENDENT_CODES = (Code.BAD_VALUE, Code.BAD_EXPRESSION, Code.SHARES_MISMATCH)


class SizeExample(NamedTuple):
    """A shape of the first input that works, and the outputs that it gives."""

    input: Shape
    outputs: tuple[Shape, ...]


class ValidSizes(NamedTuple):
    """The input sizes at which a network builds."""

    report: Report
    anchor: Shape | None  # the stated spatial sizes, or the nearest that work; None if none was found
    axes: list[AxisSizes]
    nearest: list[SizeExample]

    def to_dict(self) -> dict[str, Any]:
        network = self.report.network
        stated = None
        if network.inputs:
            stated = {"shape": network.inputs[0].shape, "works": network.complete}
        diagnostics = network.diagnostics if self.anchor is None else []
        return {
            "format": JSON_FORMAT,
            "name": network.name,
            "source": network.source,
            "ok": self.anchor is not None,
            "stated": stated,
            "axes": [_axis_dict(axis) for axis in self.axes],
            "nearest": [example._asdict() for example in self.nearest],
            "diagnostics": [diagnostic.to_dict() for diagnostic in diagnostics],
        }


def _axis_dict(sizes: AxisSizes) -> dict[str, object]:
    if sizes.rule:
        rule = sizes.rule._asdict()
    else:
        rule = dict.fromkeys(SizeRule._fields) | {"min": sizes.working[0], "also": sizes.working}
    same_weights = None
    if sizes.same_weights:
        same_weights = {"min": sizes.same_weights[0], "max": sizes.same_weights[1]}
    return {
        "axis": sizes.axis,
        **rule,
        "simple": sizes.rule is not None,
        "checked_to": sizes.checked_to,
        "same_weights": same_weights,
    }


def find_sizes(report: Report) -> ValidSizes:
    """Finds one size that works, and then varies each of its axes in turn."""
    network = report.network
    probe = SizeProbe(report.blueprint, report.request, network, _EFFORT_FOR_ANCHOR)
    anchor = _find_anchor(probe)
    if anchor is None:
        return ValidSizes(report, None, [], [])
    axes = []
    for axis in range(len(anchor)):
        probe.effort.left = _EFFORT_FOR_RULES / len(anchor)
        axes.append(find_axis_sizes(probe, anchor, axis))
    probe.effort.left = inf
    return ValidSizes(report, anchor, axes, _examples(probe, anchor, axes))


def _find_anchor(probe: SizeProbe) -> Shape | None:
    network = probe.network
    if not network.inputs or _has_error_at_every_size(network):
        return None
    if network.complete:
        return probe.stated_sizes
    if not probe.stated_sizes:
        return None

    def distance(sizes: Shape) -> int:
        return sum(abs(size - stated) for size, stated in zip(sizes, probe.stated_sizes))

    return min(nearest_sizes(probe), key=distance, default=None)


def _has_error_at_every_size(network: Network) -> bool:
    shape_errors = {failed.diagnostic for failed in network.failures}
    errors = [diagnostic for diagnostic in network.diagnostics if diagnostic.severity == "error"]
    return any(error not in shape_errors and error.code not in _SIZE_DEPENDENT_CODES for error in errors)


def _examples(probe: SizeProbe, anchor: Shape, axes: list[AxisSizes]) -> list[SizeExample]:
    """Lists the anchor, and the next sizes that work below and above the stated ones."""
    candidates = {anchor}
    for direction in (DOWN, UP):
        sizes = _next_sizes(probe, axes, direction)
        if sizes is not None:
            candidates.add(sizes)
    examples = []
    for sizes in sorted(candidates):
        summary = probe.at(sizes)
        if summary:
            examples.append(SizeExample(probe.input_shapes(sizes)[0], summary.outputs))
    return examples


def _next_sizes(probe: SizeProbe, axes: list[AxisSizes], direction: int) -> Shape | None:
    # In a broken network, an axis may be fine as it is.
    least_step = 1 if probe.network.complete else 0
    sizes = []
    for axis, stated in zip(axes, probe.stated_sizes):
        beyond = [size for size in axis.working if (size - stated) * direction >= least_step]
        if not beyond:
            return None
        sizes.append(min(beyond) if direction == UP else max(beyond))
    return tuple(sizes)
