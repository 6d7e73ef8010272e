"""Tries a network at other input sizes."""

from math import inf

from ...core.blueprint import Blueprint
from ...core.network import Network
from ...core.node import Node
from ...core.request import Request
from ...core.shapes import Shape
from .effort import REBUILD_COST, Effort
from .replay import BuildSummary, NeedsRebuild, OutcomeCache, Recording, summarize

_BUILD_OVERHEAD = 10  # starting and finishing a build costs as much as this many layers


class SizeProbe:
    """Tells whether a network builds at a size: by a replay where that is sure to be right, and else by a rebuild.

    It varies the spatial axes of the first input, and of every other input that has the same spatial sizes.
    """

    def __init__(
        self, blueprint: Blueprint, request: Request, network: Network, effort: float = inf, hasty: bool = False
    ) -> None:
        """A `hasty` probe lets even an inexact replay rule a size out, so it may miss a size that works."""
        self.blueprint = blueprint
        self.request = request
        self.network = network  # at the stated size
        self.effort = Effort(effort)
        self.stated_sizes = self._spatial_sizes(network.inputs[0]) if network.inputs else ()
        self.fullest_network = network  # of all the builds so far, the one that got furthest
        self.rebuild_count = 0
        self._hasty = hasty
        self._summaries: dict[Shape, BuildSummary | None] = {}
        self._outcomes = OutcomeCache(self.effort)
        self._recordings = {network.complete: Recording(network)}  # of the latest complete and incomplete builds

    def at(self, sizes: Shape) -> BuildSummary | None:
        """Tries these spatial sizes. None if the network does not build."""
        if min(sizes, default=1) < 1:
            return None
        if sizes not in self._summaries:
            self._summaries[sizes] = self._replay_or_rebuild(sizes)
        return self._summaries[sizes]

    def input_shapes(self, sizes: Shape) -> list[Shape]:
        """The shape of every input at these spatial sizes."""
        shapes = []
        for node in self.network.inputs:
            if self._spatial_sizes(node) != self.stated_sizes:
                shapes.append(node.shape)
            elif node.name in self.network.channels_last_inputs:
                shapes.append((*sizes, *node.shape[-1:]))
            else:
                shapes.append((*node.shape[:1], *sizes))
        return shapes

    def _spatial_sizes(self, input: Node) -> Shape:
        if input.name in self.network.channels_last_inputs:
            return input.shape[:-1]
        return input.shape[1:]

    def request_for(self, sizes: Shape) -> Request:
        return self.request.with_inputs(dict(enumerate(self.input_shapes(sizes))))

    def rebuild(self, request: Request) -> Network:
        """Builds the network again, and counts that as work."""
        layer_count = len(self.fullest_network.nodes) + _BUILD_OVERHEAD
        self.effort.spend(layer_count * REBUILD_COST * self.blueprint.cost)
        self.rebuild_count += 1
        return self.blueprint.build(request)

    def _replay_or_rebuild(self, sizes: Shape) -> BuildSummary | None:
        input_shapes = self.input_shapes(sizes)
        for complete in (True, False):
            recording = self._recordings.get(complete)
            if recording is None or not (recording.exact or self._hasty):
                continue
            try:
                summary = recording.replay(input_shapes, self._outcomes, self.effort)
            except NeedsRebuild:
                continue
            # The layers that a broken network has so far can only rule a size out.
            if summary is None or (recording.exact and recording.complete):
                return summary

        network = self.rebuild(self.request_for(sizes))
        self._remember(network)
        return summarize(network) if network.complete else None

    def _remember(self, network: Network) -> None:
        # The next size to be tried is a neighbour, so it is more like this one than like the stated size.
        self._recordings[network.complete] = Recording(network)
        fullest = self.fullest_network
        if not fullest.complete and (network.complete or len(network.nodes) > len(fullest.nodes)):
            self.fullest_network = network
