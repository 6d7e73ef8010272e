"""Tries a network at other input sizes, replaying its layers where that is sure to match a rebuild."""

from math import inf
from typing import NamedTuple

from ..core.layer import Layer, Mismatch, Outcome, Weights
from ..core.network import Blueprint, Network, Node, Request
from ..core.shapes import Shape

# What a layer costs, in replays of one whose outcome is remembered.
_INFERRED, _REBUILT = 20, 40


class OutOfBudget(Exception):
    pass


class Trial(NamedTuple):
    """A size that works."""

    outputs: tuple[Shape, ...]
    weights: tuple[tuple[Weights, ...], ...]


class _Step(NamedTuple):
    layer: Layer
    inputs: tuple[int, ...]
    consulted: tuple[tuple[int, int], ...]  # (axis, size) that later options were worked out from


class _Changed(Exception):
    """An option was worked out from a size that is now another."""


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
        self._outcomes: dict[tuple[Layer | Shape, ...], Outcome | None] = {}
        self._adopt(network)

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

    def at(self, sizes: Shape) -> Trial | None:
        if sizes not in self._trials:
            self._trials[sizes] = self._try(self.inputs(sizes)) if min(sizes, default=1) >= 1 else None
        return self._trials[sizes]

    def _try(self, inputs: list[Shape]) -> Trial | None:
        exact = self.template.consulted is not None
        if exact or self.hasty:
            try:
                trial = self._replay(inputs)
                # What a broken network has so far can only rule a size out.
                if trial is None or (exact and self.template.complete):
                    return trial
            except _Changed:
                pass
        network = self.rebuild(self.request._replace(inputs=dict(enumerate(inputs))))
        if not self.template.complete and (network.complete or len(network.nodes) > len(self.template.nodes)):
            self._adopt(network)
        if not network.complete:
            return None
        weights = tuple(node.outcome.weights for node in network.nodes if node.outcome.weights)
        return Trial(tuple(node.shape for node in network.outputs.values()), weights)

    def _adopt(self, network: Network) -> None:
        self.template = network
        consulted: dict[Node, list[tuple[int, int]]] = {}
        for node, axis in network.consulted or ():
            consulted.setdefault(node, []).append((axis, node.shape[axis]))
        nodes = [*network.inputs, *network.nodes]
        index = {node: position for position, node in enumerate(nodes)}
        self._steps = [
            _Step(node.layer, tuple(map(index.__getitem__, node.inputs)), tuple(consulted.get(node, ())))
            for node in nodes
        ]
        self._steps += [_Step(each.layer, tuple(map(index.__getitem__, each.inputs)), ()) for each in network.failures]
        self._outputs = [index[node] for node in network.outputs.values()]
        self._shared = [(index[node], index[node.shares]) for node in nodes if node.shares]

    def _replay(self, inputs: list[Shape]) -> Trial | None:
        outcomes, remembered = [Outcome(shape) for shape in inputs], self._outcomes
        for position, (layer, sources, consulted) in enumerate(self._steps):
            if position >= len(inputs):
                if len(sources) == 1:
                    key: tuple[Layer | Shape, ...] = (layer, outcomes[sources[0]].shape)
                else:
                    key = (layer, *[outcomes[source].shape for source in sources])
                outcome = (
                    remembered[key]
                    if key in remembered
                    else self._infer(key, layer, [outcomes[each].shape for each in sources])
                )
                if outcome is None:
                    self.spend(position)
                    return None
                outcomes.append(outcome)
            if consulted and any(outcomes[position].shape[axis] != size for axis, size in consulted):
                raise _Changed
        self.spend(len(outcomes))
        if any(
            [bank.size for bank in outcomes[one].weights] != [bank.size for bank in outcomes[other].weights]
            for one, other in self._shared
        ):
            raise _Changed
        return Trial(
            tuple([outcomes[each].shape for each in self._outputs]),
            tuple([each.weights for each in outcomes if each.weights]),
        )

    def _infer(self, key: tuple[Layer | Shape, ...], layer: Layer, shapes: list[Shape]) -> Outcome | None:
        self.spend(_INFERRED)
        outcome = self._outcomes[key] = outcome_of(layer, shapes)
        return outcome


def outcome_of(layer: Layer, shapes: list[Shape]) -> Outcome | None:
    try:
        return layer.infer(*shapes)
    except Mismatch:
        return None
