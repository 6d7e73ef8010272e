"""Reads a written spec back, and compares it with the network that it was written from."""

from collections.abc import Iterator, Mapping

from ...core.codes import Code
from ...core.diagnostics import Diagnostic
from ...core.errors import SourceError
from ...core.network import Network
from ...core.node import Node
from ...core.request import Request
from ...core.spans import SourceFile
from ...layers.joins import Add, Multiply
from ...spec.blueprint import SpecBlueprint
from ..derived import value_inputs
from ..errors import ConversionError
from .options import step_options

_HINT = "nothing is written, since the spec would not be the source's network"

Facts = dict[str, object]


def check_read_back(source: Network, text: str) -> None:
    """Raises `ConversionError` unless `text` has the layers, options, connections and figures of `source`."""
    try:
        written = SpecBlueprint.read(SourceFile("the written spec", text)).build(Request())
    except SourceError as error:
        raise ConversionError([_unreadable(source, error.message)]) from None
    if difference := next(_differences(source, written), None):
        raise ConversionError([difference])


def _unreadable(source: Network, reason: str) -> Diagnostic:
    return Diagnostic(Code.UNSUPPORTED, f"the spec for {source.name} would not read back: {reason}", _HINT)


def _differences(source: Network, written: Network) -> Iterator[Diagnostic]:
    for diagnostic in written.diagnostics:
        if diagnostic.severity == "error":
            yield _unreadable(source, diagnostic.message)
    source_positions = _positions(source)
    written_positions = _positions(written)
    for node, written_node in zip(source.nodes, written.nodes):
        expected = _node_facts(source, node, source_positions)
        for message in _compare(node.name, expected, _node_facts(written, written_node, written_positions)):
            yield node.diagnostic(Code.UNSUPPORTED, message, _HINT)
    for message in _compare(source.name, _network_facts(source), _network_facts(written)):
        yield Diagnostic(Code.UNSUPPORTED, message, _HINT)


def _compare(name: str, expected: Facts, actual: Facts) -> Iterator[str]:
    for fact, value in expected.items():
        if actual.get(fact) != value:
            yield f"cannot write a spec for {name}: its {fact} would be {actual.get(fact)} rather than {value}"


def _positions(network: Network) -> dict[Node, int]:
    return {node: position for position, node in enumerate((*network.inputs, *network.nodes))}


def _node_facts(network: Network, node: Node, positions: Mapping[Node, int]) -> Facts:
    layer = node.layer
    inputs = [positions[input] for input in value_inputs(node)]
    if isinstance(layer, Add | Multiply) and not layer.crop:
        inputs.sort()
    return {
        "layer": type(layer).__name__,
        "output": node.shape,
        **network.counts[node]._asdict(),
        "inputs": inputs,
        "unreadable options": layer.not_understood,
        **{f"option {name}": value for name, value in step_options(node).items()},
    }


def _network_facts(network: Network) -> Facts:
    return {
        "inputs": [node.shape for node in network.inputs],
        "outputs": [node.shape for node in network.outputs.values()],
        **network.total()._asdict(),
    }
