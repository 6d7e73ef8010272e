"""Writes a network in one of the target languages. Each writer is imported when it is first used."""

from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.network import Network
from .errors import ConversionError

# Each target, with the extensions of `--output` that choose it.
TARGETS = {"pytorch": (".py",), "spec": (".yaml", ".yml")}


def convert_network(network: Network, target: str) -> str:
    """Writes a network as PyTorch code or as a spec. Raises `ConversionError` if the target cannot express it."""
    if not network.inputs:
        hint = "convert a spec that includes it and has layers"
        raise ConversionError([Diagnostic(Code.STRUCTURE, f"{network.source} has blocks, but no network", hint)])
    if target == "pytorch":
        from .pytorch.file import write_pytorch

        return write_pytorch(network)
    from .spec.file import write_spec
    from .spec.read_back import check_read_back

    text = write_spec(network)
    check_read_back(network, text)
    return text
