"""Writes a network in one of the target languages. Each writer is imported when it is first used."""

from ..analysis.report import Report
from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from .errors import ConversionError

# Each target, with the extensions of `--output` that choose it.
TARGETS = {"pytorch": (".py",), "spec": (".yaml", ".yml")}


def convert_network(report: Report, target: str) -> str:
    """Writes a report's network as PyTorch code or as a spec. Raises `ConversionError` if the target cannot."""
    from .sizes import derive_sizes

    if not report.network.inputs:
        message = f"{report.network.source} has blocks, but no network"
        raise ConversionError([Diagnostic(Code.STRUCTURE, message, "convert a spec that includes it and has layers")])
    network, has_fixed_size = derive_sizes(report.blueprint, report.request, report.network)
    if target == "pytorch":
        from .pytorch.file import write_pytorch

        return write_pytorch(network, has_fixed_size)
    from .spec.file import write_spec

    return write_spec(network, has_fixed_size)
