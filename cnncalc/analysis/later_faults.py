"""A wrong `in_channels` or `in_features` does not change what its layer gives, so later layers can be checked."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..core.blueprint import Blueprint
from ..core.layer import Layer
from ..core.network import FailedLayer, Network
from ..core.node import Node
from ..core.request import Request
from .edits import set_option, with_edit

_MOST_REBUILDS = 8
_MOST_AT_ONCE = 5
_MOST_WORK = 20_000  # layers of a spec, over all the rebuilds


class Round(NamedTuple):
    request: Request
    network: Network
    failures: list[FailedLayer]  # that no earlier round had, or explains


def rounds(blueprint: Blueprint, request: Request, network: Network) -> Iterator[Round]:
    """The network as it is, and then with each batch of wrongly stated sizes left out."""
    failures, work = list(network.failures), 0
    yield Round(request, network, failures)
    suspects: set[str] = set()
    for _ in range(_MOST_REBUILDS):
        misstated = [each for each in failures if each.error.right_value and _sets_channels(each.layer)][:_MOST_AT_ONCE]
        work += len(network.nodes) * blueprint.cost
        if not misstated or work > _MOST_WORK:
            return
        suspects |= _channel_sources(node for each in misstated for node in each.inputs)
        known = {each.diagnostic.layer for each in network.failures}
        for each in misstated:
            waiver = set_option(each.diagnostic.layer, each.layer, each.at, each.error.option or "", None)
            request = with_edit(blueprint, request, waiver)
        network = blueprint.build(request)
        # One wrong count of filters upsets every layer that those channels reach, and is still one fault.
        failures = [
            each
            for each in network.failures
            if each.diagnostic.layer not in known and suspects.isdisjoint(_channel_sources(each.inputs))
        ]
        if failures:
            yield Round(request, network, failures)


def _sets_channels(layer: Layer) -> bool:
    return "filters" in layer.options or "units" in layer.options


def _channel_sources(tensors: Iterable[Node]) -> set[str]:
    """The layers and inputs that decide how many channels these have."""
    pending, seen = list(tensors), set()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending += () if _sets_channels(node.layer) else node.inputs
    return {node.name for node in seen if _sets_channels(node.layer) or not node.inputs}
