"""Chooses the layers to explain, and makes a section for each and one for the totals."""

from collections.abc import Sequence
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.layer import Layer
from ...core.messages import did_you_mean, quoted
from ...core.network import FailedLayer, Network
from ...core.node import Node
from ...core.shapes import axis_names
from ...layers.convolution import Conv, Convolution
from ...layers.pooling import WindowPooling
from ..report import Report
from .field_formulas import MAX_INPUTS_SHOWN
from .layer_formulas import formulas_of, traced_layer
from .statements import Statement, StatementList
from .traced import traced

_MAX_GRID_SIDE = 64
_MAX_ADDENDS_SHOWN = 12


class Explanation(NamedTuple):
    """The formulas of one layer, or of the totals."""

    name: str
    about: str  # the layer's type and shapes
    statements: list[Statement]
    grid: Sequence[Sequence[bool]] = ()  # a connection table: for each input channel, the filters that read it


def explain(report: Report, names: Sequence[str] = ()) -> list[Explanation]:
    """Explains the layers and blocks with these names, or else every layer and the totals."""
    network = report.network

    def is_chosen(layer_name: str) -> bool:
        return not names or any(_is_within(layer_name, name) for name in names)

    sections = [_explain_node(report, node) for node in network.nodes if is_chosen(node.name)]
    sections += [_explain_error(network, failed) for failed in network.failures if is_chosen(failed.name)]
    if network.complete:
        _check_names(network, names)
    if not names and report.totals and len(sections) > 1:
        sections.append(_explain_totals(network))
    return sections


def _is_within(layer_name: str, name: str) -> bool:
    return layer_name == name or layer_name.startswith(f"{name}.")


def _check_names(network: Network, names: Sequence[str]) -> None:
    layer_names = [node.name for node in network.nodes]
    for name in names:
        if not any(_is_within(layer_name, name) for layer_name in layer_names):
            hint = did_you_mean(name, layer_names, "--unfold shows every layer's name", count=3)
            raise UsageError(Code.USAGE, f"{network.name} has no layer {quoted(name)}", hint)


def _type_and_shapes(network: Network, layer: Layer, inputs: Sequence[Node], output: str) -> str:
    shapes = [input.shape_text(network.channels_last) for input in inputs[:MAX_INPUTS_SHOWN]]
    if len(inputs) > MAX_INPUTS_SHOWN:
        shapes.append("...")
    return f"{layer.type}, {', '.join(shapes)} → {output}"


def _explain_node(report: Report, node: Node) -> Explanation:
    about = _type_and_shapes(report.network, node.layer, node.inputs, node.shape_text(report.network.channels_last))
    return Explanation(node.name, about, formulas_of(report, node), _connection_grid(node))


def _connection_grid(node: Node) -> list[list[bool]]:
    if not isinstance(node.layer, Conv) or not node.layer.table:
        return []
    table = node.layer.table
    channels = node.inputs[0].shape[0]
    if max(len(table), channels) > _MAX_GRID_SIDE:
        return []
    return [[channel in channels_read for channels_read in table] for channel in range(channels)]


def _explain_error(network: Network, failed: FailedLayer) -> Explanation:
    """Gives the error, after the size formula where that shows why a kernel does not fit."""
    layer, shapes = traced_layer(failed.layer, failed.inputs)
    lines = StatementList()
    if failed.diagnostic.code == Code.KERNEL_TOO_LARGE and isinstance(layer, Convolution | WindowPooling):
        shape = shapes[0]
        for axis, window, size in zip(axis_names(len(shape))[1:], layer.windows(shape), shape[1:]):
            lines.state(axis, window.output(size, getattr(layer, "ceil", False)))
    lines.add(Statement("error", note=failed.diagnostic.message))
    return Explanation(failed.name, _type_and_shapes(network, layer, failed.inputs, "?"), lines.statements)


def _explain_totals(network: Network) -> Explanation:
    lines = StatementList()
    for label, figure in (("params", "params"), ("connections", "connections"), ("MACs", "macs")):
        counts = [getattr(network.counts[node], figure) for node in network.nodes]
        addends = tuple(count for count in counts if count)
        if len(addends) <= _MAX_ADDENDS_SHOWN:
            addends = traced(addends, "")
        lines.state(label, sum(addends))
    lines.state("FLOPs", 2 * traced(network.total().macs, "MACs"))
    return Explanation("total", "", lines.statements)
