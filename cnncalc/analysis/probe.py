"""Tries a network at other input sizes, replaying its layers where that is sure to match a rebuild."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple

from ..core.blueprint import Blueprint
from ..core.errors import ShapeError
from ..core.layer import Layer, LayerAndShapes, Outcome
from ..core.network import Network
from ..core.node import Node
from ..core.request import Request
from ..core.shapes import Shape
from ..core.weights import WeightShape

# What a layer costs, in replays of one whose outcome is remembered.
_INFERRED, _REBUILT = 20, 40


class OutOfBudget(Exception):
    pass


class Trial(NamedTuple):
    """A size that works."""

    outputs: tuple[Shape, ...]
    weights: tuple[tuple[WeightShape, ...], ...]


class _Step(NamedTuple):
    layer: Layer
    inputs: tuple[int, ...]
    consulted: tuple[tuple[int, int], ...]  # (axis, size) that later options were worked out from


class _Changed(Exception):
    """An option was worked out from a size that is now another."""


class _Recording:
    """The layers of one build, the failed ones too, with their inputs by position."""

    def __init__(self, network: Network) -> None:
        self.complete, self.exact = network.complete, network.size_dependencies is not None
        consulted: dict[Node, list[tuple[int, int]]] = {}
        for node, axis in network.size_dependencies or ():
            consulted.setdefault(node, []).append((axis, node.shape[axis]))
        nodes = [*network.inputs, *network.nodes]
        index = {node: position for position, node in enumerate(nodes)}
        self.steps = [
            _Step(node.layer, tuple(map(index.__getitem__, node.inputs)), tuple(consulted.get(node, ())))
            for node in nodes
        ]
        self.steps += [_Step(each.layer, tuple(map(index.__getitem__, each.inputs)), ()) for each in network.failures]
        self.outputs = [index[node] for node in network.outputs.values()]
        self.shared = [(index[node], index[owner]) for node in nodes if (owner := network.shares_with(node))]


class Probe:
    """It varies the spatial axes of the first input, and of every input that has the same."""

    def __init__(
        self, blueprint: Blueprint, request: Request, network: Network, budget: float = inf, hasty: bool = False
    ) -> None:
        """A `hasty` probe lets any replay rule a size out. It may miss a size that works, but is sure of the rest."""
        self.hasty = hasty
        self.blueprint = blueprint
        self.request = request
        self.network = network
        self.budget = budget
        self.stated = network.inputs[0].shape[1:] if network.inputs else ()
        self._trials: dict[Shape, Trial | None] = {}
        self._outcomes: dict[LayerAndShapes, Outcome | None] = {}
        self.template = network  # the most of the network that has been seen
        self._latest = {network.complete: _Recording(network)}  # that worked, and that did not

    def spend(self, work: int) -> None:
        self.budget -= work
        if self.budget < 0:
            raise OutOfBudget

    def rebuild(self, request: Request) -> Network:
        self.spend((len(self.template.nodes) + 10) * _REBUILT * self.blueprint.cost)
        return self.blueprint.build(request)

    def inputs(self, sizes: Shape) -> list[Shape]:
        return [
            (*node.shape[:1], *sizes) if node.shape[1:] == self.stated else node.shape for node in self.network.inputs
        ]

    def request_for(self, inputs: list[Shape]) -> Request:
        return self.request._replace(inputs=dict(enumerate(inputs)))

    def at(self, sizes: Shape) -> Trial | None:
        if sizes not in self._trials:
            self._trials[sizes] = self._try(self.inputs(sizes)) if min(sizes, default=1) >= 1 else None
        return self._trials[sizes]

    def _try(self, inputs: list[Shape]) -> Trial | None:
        for _, recording in sorted(self._latest.items(), reverse=True):
            if recording.exact or self.hasty:
                with suppress(_Changed):
                    trial = self._replay(recording, inputs)
                    # What a broken network has so far can only rule a size out.
                    if trial is None or (recording.exact and recording.complete):
                        return trial
        network = self.rebuild(self.request_for(inputs))
        # The next size to be tried is a neighbour, and more like this one than like the stated size.
        self._latest[network.complete] = _Recording(network)
        if not self.template.complete and (network.complete or len(network.nodes) > len(self.template.nodes)):
            self.template = network
        if not network.complete:
            return None
        weights = tuple(node.outcome.weight_shapes for node in network.nodes if node.outcome.weight_shapes)
        return Trial(tuple(node.shape for node in network.outputs.values()), weights)

    def _replay(self, recording: _Recording, inputs: list[Shape]) -> Trial | None:
        outcomes, remembered = [Outcome(shape) for shape in inputs], self._outcomes
        for position, (layer, sources, consulted) in enumerate(recording.steps):
            if position >= len(inputs):
                if len(sources) == 1:
                    key: LayerAndShapes = (layer, outcomes[sources[0]].shape)
                else:
                    key = (layer, *[outcomes[source].shape for source in sources])
                if (outcome := remembered.get(key) or self._infer(key)) is None:
                    self.spend(position)
                    return None
                outcomes.append(outcome)
            for axis, size in consulted:
                if outcomes[position].shape[axis] != size:
                    raise _Changed
        self.spend(len(outcomes))
        for one, other in recording.shared:
            if [bank.size for bank in outcomes[one].weight_shapes] != [
                bank.size for bank in outcomes[other].weight_shapes
            ]:
                raise _Changed
        return Trial(
            tuple([outcomes[each].shape for each in recording.outputs]),
            tuple([each.weight_shapes for each in outcomes if each.weight_shapes]),
        )

    def _infer(self, key: LayerAndShapes) -> Outcome | None:
        if key not in self._outcomes:
            self.spend(_INFERRED)
            self._outcomes[key] = outcome_of(key[0], key[1:])
        return self._outcomes[key]


def outcome_of(layer: Layer, shapes: Sequence[Shape]) -> Outcome | None:
    try:
        return layer.infer(*shapes)
    except ShapeError:
        return None
