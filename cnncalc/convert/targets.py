"""Writes a network in one of the target languages. Each writer is imported when it is first used."""

from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.network import Network
from .parts import Inexpressible

# Each target, with the extensions of `--output` that choose it.
TARGETS = {"pytorch": (".py",), "spec": (".yaml", ".yml")}


def convert_network(network: Network, target: str) -> str:
    """Writes a network as PyTorch code or as a spec. Raises `Inexpressible` if the target cannot express it."""
    if not network.inputs:
        hint = "convert a spec that includes it and has layers"
        raise Inexpressible([Diagnostic(Code.STRUCTURE, f"{network.source} has blocks, but no network", hint)])
    if target == "pytorch":
        from . import pytorch

        return pytorch.render(network)
    from . import spec
    from .spec.comparison import check_read_back

    text = spec.render(network)
    check_read_back(network, text)
    return text
