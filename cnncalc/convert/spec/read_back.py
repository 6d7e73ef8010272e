"""Reads a written spec back, and compares it with the network that it was written from."""

from collections.abc import Iterator

from ...analysis.memory import Usage, memory_of
from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.dtypes import DEFAULT_DTYPE
from ...core.errors import SourceError
from ...core.network import Network
from ...core.node import Node
from ...core.request import Request
from ...core.spans import SourceFile
from ...spec.blueprint import SpecBlueprint
from ..errors import ConversionError
from ..passes import attach_unused_weights

_HINT = "nothing is written, since the spec would not have the source's figures"

Figures = dict[str, object]


def check_read_back(source: Network, text: str) -> None:
    """Raises `ConversionError` unless the spec in `text` has the figures of the source."""
    try:
        written = SpecBlueprint.read(SourceFile("the written spec", text)).build(Request())
    except SourceError as error:
        raise ConversionError([_unreadable(source, error.message)]) from None
    check_same_figures(source, written)


def check_same_figures(source: Network, written: Network) -> None:
    """Raises `ConversionError` for the first difference."""
    if difference := next(_differences(attach_unused_weights(source), written), None):
        raise ConversionError([difference])


def _unreadable(source: Network, reason: str) -> Diagnostic:
    return Diagnostic(Code.UNSUPPORTED, f"the spec for {source.name} would not read back: {reason}", _HINT)


def _differences(source: Network, written: Network) -> Iterator[Diagnostic]:
    for diagnostic in written.diagnostics:
        if diagnostic.severity == "error":
            yield _unreadable(source, diagnostic.message)
    for node, written_node in zip(source.nodes, written.nodes):
        for message in _compare(node.name, _node_figures(source, node), _node_figures(written, written_node)):
            yield node.diagnostic(Code.UNSUPPORTED, message, _HINT)
    for message in _compare(source.name, _network_figures(source), _network_figures(written)):
        yield Diagnostic(Code.UNSUPPORTED, message, _HINT)


def _compare(name: str, expected: Figures, actual: Figures) -> Iterator[str]:
    for figure, value in expected.items():
        if actual[figure] != value:
            yield f"cannot write a spec for {name}: its {figure} would be {actual[figure]} rather than {value}"


def _node_figures(network: Network, node: Node) -> Figures:
    return {"shape": node.shape, **network.counts[node]._asdict()}


def _network_figures(network: Network) -> Figures:
    totals = network.total()
    return {
        "inputs": [node.shape for node in network.inputs],
        "outputs": [node.shape for node in network.outputs.values()],
        **totals._asdict(),
        "peak_activations": memory_of(network, Usage(DEFAULT_DTYPE)).peak_activations,
    }
