"""Infers a network's shapes for other inputs by running its layers again, without the reader that made them.

This is far faster than a rebuild, and gives the same shapes as long as the reader would make the same layers. It would,
unless it looked at a size that has now changed; `Network.size_dependencies` lists the sizes that it looked at.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ...core.errors import ShapeError
from ...core.layer import Layer, LayerAndShapes, Outcome
from ...core.network import Network
from ...core.node import Node
from ...core.shapes import Shape
from ...core.weights import WeightShape, WeightTensor
from .effort import INFERENCE_COST, Effort


class BuildSummary(NamedTuple):
    """What a search keeps of a network that builds."""

    outputs: tuple[Shape, ...]
    weights: tuple[tuple[WeightShape, ...], ...]  # of each layer that has any


def summarize(network: Network) -> BuildSummary:
    outputs = tuple(node.shape for node in network.outputs.values())
    weights = tuple(node.outcome.weight_shapes for node in network.nodes if node.outcome.weight_shapes)
    return BuildSummary(outputs, weights)


def try_infer(layer: Layer, shapes: Sequence[Shape]) -> Outcome | None:
    """Infers a layer's outcome. None if it cannot take these shapes."""
    try:
        return layer.infer(*shapes)
    except ShapeError:
        return None


class NeedsRebuild(Exception):
    """The reader might make other layers for these inputs, so a replay says nothing."""


class OutcomeCache(dict[LayerAndShapes, Outcome | None]):
    """Infers each layer once for each set of input shapes. Neighbouring sizes soon reach the same shapes."""

    def __init__(self, effort: Effort) -> None:
        self._effort = effort

    def __missing__(self, key: LayerAndShapes) -> Outcome | None:
        self._effort.spend(INFERENCE_COST)
        self[key] = try_infer(key[0], key[1:])
        return self[key]


class _RecordedLayer(NamedTuple):
    layer: Layer
    inputs: tuple[int, ...]  # positions in the recording
    sizes_read: Sequence[tuple[int, int]]  # each (axis, size) of its output that the reader looked at


class Recording:
    """The inputs and layers of one build, including the layers that failed."""

    def __init__(self, network: Network) -> None:
        self.complete = network.complete
        self.exact = network.size_dependencies is not None  # a replay is sure to notice when it needs a rebuild

        sizes_read: dict[Node, list[tuple[int, int]]] = {}
        for node, axis in network.size_dependencies or ():
            sizes_read.setdefault(node, []).append((axis, node.shape[axis]))

        nodes = [*network.inputs, *network.nodes]
        positions = {node: position for position, node in enumerate(nodes)}

        def positions_of(inputs: Sequence[Node]) -> tuple[int, ...]:
            return tuple([positions[node] for node in inputs])

        self._layers = [
            _RecordedLayer(node.layer, positions_of(node.inputs), sizes_read.get(node, ())) for node in nodes
        ]
        self._layers += [_RecordedLayer(failed.layer, positions_of(failed.inputs), ()) for failed in network.failures]
        self._outputs = positions_of(list(network.outputs.values()))
        self._sharing_pairs = []
        for node in network.nodes:
            owner = network.shares_with(node)
            if owner:
                self._sharing_pairs.append((positions[node], positions[owner]))
        self._partly_shared = {positions[node]: node.outcome.weight_shapes for node in _partly_sharing(network)}

    def replay(self, input_shapes: Sequence[Shape], cache: OutcomeCache, effort: Effort) -> BuildSummary | None:
        """Runs the layers on these inputs. Returns None if one of them fails, and may raise `NeedsRebuild`."""
        outcomes = [Outcome(shape) for shape in input_shapes]
        for position, (layer, inputs, sizes_read) in enumerate(self._layers):
            if position >= len(input_shapes):
                if len(inputs) == 1:  # a search spends most of its time here, and this case needs no list
                    outcome = cache[layer, outcomes[inputs[0]].shape]
                else:
                    outcome = cache[layer, *[outcomes[input].shape for input in inputs]]
                if outcome is None:
                    effort.spend(position)
                    return None
                outcomes.append(outcome)
            for axis, size in sizes_read:
                if outcomes[position].shape[axis] != size:
                    raise NeedsRebuild
        effort.spend(len(outcomes))

        for user, owner in self._sharing_pairs:
            if _weight_sizes(outcomes[user]) != _weight_sizes(outcomes[owner]):
                raise NeedsRebuild
        for position, weight_shapes in self._partly_shared.items():
            if outcomes[position].weight_shapes != weight_shapes:
                raise NeedsRebuild
        outputs = tuple([outcomes[position].shape for position in self._outputs])
        weights = tuple([outcome.weight_shapes for outcome in outcomes if outcome.weight_shapes])
        return BuildSummary(outputs, weights)


def _partly_sharing(network: Network) -> set[Node]:
    """Finds the nodes that have only some weights in common, such as a kernel but not its bias."""
    first_users: dict[WeightTensor, Node] = {}
    nodes: set[Node] = set()
    for node in network.nodes:
        for tensor in node.weights:
            first_user = first_users.setdefault(tensor, node)
            if first_user is not node and first_user is not network.shares_with(node):
                nodes.update((first_user, node))
    return nodes


def _weight_sizes(outcome: Outcome) -> list[int]:
    return [weight_shape.size for weight_shape in outcome.weight_shapes]
