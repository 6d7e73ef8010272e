"""The working behind each figure, from the same code that produced it."""

from collections.abc import Sequence
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.layer import Layer
from ...core.messages import did_you_mean, quoted
from ...core.network import FailedLayer
from ...core.node import Node
from ...core.shapes import Shape, axis_names, format_shape
from ...layers.convolution import Conv, Convolution
from ...layers.pooling import WindowPooling
from ..report import Report
from .layer_formulas import formulas_of, traced_layer
from .statements import Statement, StatementList
from .traced import traced

_LARGEST_GRID = 64


class Explanation(NamedTuple):
    name: str
    about: str
    statements: list[Statement]
    grid: Sequence[Sequence[bool]] = ()  # a connection table: for each input channel, the filters that read it


def explain(report: Report, names: Sequence[str] = ()) -> list[Explanation]:
    """The layers and blocks with these names, or else every layer and the totals."""
    network = report.network
    sections = [_section(report, node) for node in network.nodes if _chosen(node.name, names)]
    sections += [_failed(report, each) for each in network.failures if _chosen(each.diagnostic.layer or "", names)]
    for name in names if network.complete else ():
        if not any(_chosen(section.name, [name]) for section in sections):
            hint = did_you_mean(
                name, [node.name for node in network.nodes], "--unfold shows every layer's name", count=3
            )
            raise UsageError(Code.USAGE, f"{report.name} has no layer {quoted(name)}", hint)
    return sections if names or not report.totals or len(sections) < 2 else [*sections, _totals(report)]


def _chosen(name: str, names: Sequence[str]) -> bool:
    return not names or any(name == each or name.startswith(f"{each}.") for each in names)


def _about(report: Report, layer: Layer, inputs: Sequence[Node], output: Shape | None) -> str:
    last = report.network.channels_last
    shapes = ", ".join(format_shape(node.shape, last) for node in inputs[:8]) + ", ..." * (len(inputs) > 8)
    return f"{layer.type}, {shapes} → {'?' if output is None else format_shape(output, last)}"


def _section(report: Report, node: Node) -> Explanation:
    table = node.layer.table if isinstance(node.layer, Conv) else None
    grid = []
    if table and max(len(table), node.inputs[0].shape[0]) <= _LARGEST_GRID:
        grid = [[channel in reads for reads in table] for channel in range(node.inputs[0].shape[0])]
    return Explanation(node.name, _about(report, node.layer, node.inputs, node.shape), formulas_of(report, node), grid)


def _failed(report: Report, failure: FailedLayer) -> Explanation:
    layer, shapes = traced_layer(failure.layer, failure.inputs)
    lines = StatementList()
    if failure.diagnostic.code == Code.KERNEL_TOO_LARGE and isinstance(layer, Convolution | WindowPooling):
        for name, window, size in zip(axis_names(len(shapes[0]))[1:], layer.windows(shapes[0]), shapes[0][1:]):
            lines.state(name, window.output(size, getattr(layer, "ceil", False)))
    statements = [*lines.statements, Statement("error", note=failure.diagnostic.message)]
    return Explanation(failure.diagnostic.layer or "", _about(report, layer, failure.inputs, None), statements)


def _totals(report: Report) -> Explanation:
    lines = StatementList()
    for label, figure in (("params", "params"), ("connections", "connections"), ("MACs", "macs")):
        counts = [count for node in report.network.nodes if (count := getattr(report.network.counts[node], figure))]
        lines.state(label, total := sum(traced(tuple(counts), "") if len(counts) <= 12 else counts))
    lines.state("FLOPs", 2 * traced(int(total), "MACs"))
    return Explanation("total", "", lines.statements)
