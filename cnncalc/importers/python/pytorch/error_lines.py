"""Gives a line to the error of a layer that no line of the user's calls, as in a bare `nn.Sequential`."""

from collections.abc import Mapping
from dataclasses import replace

from ....core.diagnostics import Diagnostic
from ....core.network import Network
from ..evaluator.values import Instance


def with_errors_at_constructors(network: Network, module_names: Mapping[Instance, str]) -> Network:
    """Places each error that has a module but no line at the call that made the module."""
    if network.complete:
        return network
    made_at = {name: module.at for module, name in module_names.items() if name}

    def placed(diagnostic: Diagnostic) -> Diagnostic:
        at = made_at.get(diagnostic.layer or "")
        if diagnostic.severity != "error" or diagnostic.line or at is None:
            return diagnostic
        return diagnostic._replace(at=at)

    failures = [failed._replace(diagnostic=placed(failed.diagnostic)) for failed in network.failures]
    return replace(network, diagnostics=list(map(placed, network.diagnostics)), failures=failures)
