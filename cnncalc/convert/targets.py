"""Writes a network in one of the target languages. Each writer is imported when it is first used."""

from dataclasses import replace

from ..analysis.report import Report
from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.network import Network
from .errors import ConversionError

# Each target, with the extensions of `--output` that choose it.
TARGETS = {"pytorch": (".py",), "spec": (".yaml", ".yml")}
QUANTISATION_NOTE = "quantisation is left out, so this floating-point model only approximates the source's outputs"


def convert_network(report: Report, target: str) -> str:
    """Writes a report's network as PyTorch code or as a spec. Raises `ConversionError` if the target cannot."""
    from .batches import check_fits_any_batch
    from .passes import clones_as_identities
    from .sizes import derive_sizes

    if not report.network.inputs:
        message = f"{report.network.source} has blocks, but no network"
        raise ConversionError([Diagnostic(Code.STRUCTURE, message, "convert a spec that includes it and has layers")])
    _check_reads_no_values(report.network)
    check_fits_any_batch(report.blueprint, report.request, report.network)
    network, has_fixed_size = derive_sizes(report.blueprint, report.request, report.network)
    network = clones_as_identities(network)
    if network.is_quantised:
        network = replace(network, description=f"{network.description} Note: {QUANTISATION_NOTE}.".lstrip())
    if target == "pytorch":
        from .pytorch.file import write_pytorch

        return write_pytorch(network, has_fixed_size)
    from .spec.file import write_spec

    return write_spec(network, has_fixed_size)


def _check_reads_no_values(network: Network) -> None:
    """Refuses a model whose code took numbers or decisions from a tensor, since its layers are those of one run."""
    if network.values_read_at:
        message = f"cannot convert {network.name}, which reads the values of a tensor here"
        hint = "the result would keep the numbers and the path of one run; compute with the tensor itself, not with "
        hint += ".item() or an if"
        raise ConversionError([Diagnostic(Code.UNSUPPORTED, message, hint, network.values_read_at)])
