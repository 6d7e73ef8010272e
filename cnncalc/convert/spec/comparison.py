"""Holds a written spec, read back, against the network that it was written from."""

from collections.abc import Iterator

from ...analysis.memory import Usage, memory_of
from ...core.codes import Code
from ...core.counts import Counts
from ...core.diagnostics import Diagnostic
from ...core.errors import SourceError
from ...core.network import Network
from ...core.request import Request
from ...core.spans import SourceFile
from ...spec.blueprint import SpecBlueprint
from ..parts import Inexpressible
from ..restating import restated

_HINT = "nothing is written, since the spec would not have the source's figures"


def check_read_back(source: Network, text: str) -> None:
    """Reads a written spec back, and raises `Inexpressible` unless it has the figures of the source."""
    try:
        written = SpecBlueprint.read(SourceFile("the written spec", text)).build(Request())
    except SourceError as error:
        raise Inexpressible([_unreadable(source, error.message)]) from None
    check_same_figures(source, written)


def check_same_figures(source: Network, written: Network) -> None:
    """Raises `Inexpressible`."""
    if difference := next(_differences(restated(source), written), None):
        raise Inexpressible([difference])


def _unreadable(source: Network, reason: str) -> Diagnostic:
    return Diagnostic(Code.UNSUPPORTED, f"the spec for {source.name} would not read back: {reason}", _HINT)


def _differences(source: Network, written: Network) -> Iterator[Diagnostic]:
    for error in (each for each in written.diagnostics if each.severity == "error"):
        yield _unreadable(source, error.message)
    for node, other in zip(source.nodes, written.nodes):
        ours = (node.shape, *source.counts[node])
        for figure, mine, theirs in zip(("shape", *Counts._fields), ours, (other.shape, *written.counts[other])):
            if mine != theirs:
                message = f"a spec cannot say {node.name}: its {figure} would be {theirs} rather than {mine}"
                yield node.diagnostic(Code.UNSUPPORTED, message, _HINT)
    for (figure, mine), theirs in zip(_figures(source).items(), _figures(written).values()):
        if mine != theirs:
            message = f"a spec cannot say {source.name}: its {figure} would be {theirs} rather than {mine}"
            yield Diagnostic(Code.UNSUPPORTED, message, _HINT)


def _figures(network: Network) -> dict[str, object]:
    totals = network.total()
    return {
        "inputs": [node.shape for node in network.inputs],
        "outputs": [node.shape for node in network.outputs.values()],
        **totals._asdict(),
        "peak_activations": memory_of(network, Usage("float32")).peak_activations,
    }
