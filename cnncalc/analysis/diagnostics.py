"""Gathers all that a user is told about a network: errors with their fixes, failed checks and warnings."""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from ..core import limits
from ..core.blueprint import Blueprint
from ..core.codes import Code
from ..core.diagnostics import Diagnostic
from ..core.network import Network
from ..core.request import Request
from .expect import failed_expectations
from .warnings import NodeWarning, find_warnings, warnings_at_every_size

if TYPE_CHECKING:
    from ..core.want import WantedOutput

_SEVERITY_ORDER = {"error": 0, "warning": 1, "note": 2}
_MESSAGE_START = 40  # characters that tell two diagnostics of one layer apart, where there is no line


def gather_diagnostics(
    blueprint: Blueprint,
    request: Request,
    network: Network,
    from_figures: Iterable[Diagnostic],
    ignore: Collection[str],
    want: "WantedOutput | None",
) -> list[Diagnostic]:
    """Lists all but the warnings that only a search of the network finds, which `with_warnings` adds.

    `from_figures` are those that the report's figures lead to, such as a ceiling that is exceeded.
    """
    diagnostics = [diagnostic for diagnostic in network.diagnostics if diagnostic.code not in ignore]
    has_suggestions = any(diagnostic.fixes for diagnostic in diagnostics)
    unmet = list(failed_expectations(network, want))
    diagnostics += _without_repeats(error for _, error in unmet)
    if network.failures or has_suggestions or any(expectation.figure == "output" for expectation, _ in unmet):
        from .repairs import with_fixes  # only a broken network pays for the import

        diagnostics = with_fixes(blueprint, request, network, want, diagnostics)
    return diagnostics + _without_repeats(from_figures)


def with_warnings(
    blueprint: Blueprint, network: Network, gathered: list[Diagnostic], ignore: Collection[str]
) -> list[Diagnostic]:
    """Lists errors first, then warnings and notes, each in the order of the file."""
    warnings = _wanted_warnings(network, find_warnings(network, blueprint.wording), ignore)
    return _in_reading_order(network, gathered + _without_repeats(warnings))


def diagnostics_at_every_size(blueprint: Blueprint, network: Network, ignore: Collection[str]) -> list[Diagnostic]:
    """Does the same for a network of formulas, which gets no fixes, and no warnings that hold only for some sizes."""
    diagnostics = [diagnostic for diagnostic in network.diagnostics if diagnostic.code not in ignore]
    warnings = warnings_at_every_size(network, blueprint.wording)
    diagnostics += _without_repeats(_wanted_warnings(network, warnings, ignore))
    return _in_reading_order(network, diagnostics)


def _in_reading_order(network: Network, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    def reading_order(diagnostic: Diagnostic) -> tuple[object, ...]:
        is_in_other_file = diagnostic.file != network.source
        position = (diagnostic.file or "", diagnostic.line or 0, diagnostic.column or 0)
        return _SEVERITY_ORDER[diagnostic.severity], is_in_other_file, position

    diagnostics.sort(key=reading_order)
    if len(diagnostics) > limits.DIAGNOSTICS:
        del diagnostics[limits.DIAGNOSTICS :]
        diagnostics.append(Diagnostic(Code.MORE_DIAGNOSTICS, f"only the first {limits.DIAGNOSTICS} are listed"))
    return diagnostics


def _wanted_warnings(
    network: Network, warnings: Iterable[NodeWarning], ignore: Collection[str]
) -> Iterator[Diagnostic]:
    for node, warning in warnings:
        if warning.code not in ignore and not network.ignores(warning.code, node):
            yield warning


def _without_repeats(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Keeps one diagnostic of each code for a line, however often the line is repeated or called."""
    first: dict[object, Diagnostic] = {}
    for diagnostic in diagnostics:
        key: tuple[object, ...] = (diagnostic.code, diagnostic.at)
        if not diagnostic.line:
            key += (diagnostic.layer, diagnostic.message[:_MESSAGE_START])
        first.setdefault(key, diagnostic)
        if len(first) > limits.DIAGNOSTICS:
            break
    return list(first.values())
