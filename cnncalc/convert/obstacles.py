"""Finds what stands in the way of writing a node in any target."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..core.layer import Layer
from ..core.network import Network
from ..core.node import Node
from ..core.weights import WeightShape
from ..layers.imported.functions import AppliesFunction
from ..layers.imported.stated import Constant
from .derived import value_inputs

_MOST_CONSTANTS = 4096  # in one tensor; more would be weights, which are never written


class Obstacle(NamedTuple):
    """Why a node cannot be written."""

    description: str  # completes "conv1, which ..."
    hint: str


def function_name(layer: Layer) -> str:
    """The layer's type, or its function where one type stands for many. It is safe to write in code."""
    return re.sub(r"\W", "_", getattr(layer, "function", layer.type))


def find_unknown_values(node: Node) -> Obstacle | None:
    """Checks that the reader has kept all that decides the values that a node computes."""
    layer = node.layer
    if layer.not_understood:
        name, text = layer.not_understood[0]
        hint = f"cnncalc does not know what {name} does to the values, and would have to leave it out"
        return Obstacle(f"has {name}: {text}", hint)
    constants = layer.constants if isinstance(layer, AppliesFunction) else ()
    values = [layer.values] if isinstance(layer, Constant) else [constant.values for constant in constants]
    if any(numbers is None or len(numbers) > _MOST_CONSTANTS for numbers in values):
        hint = "cnncalc keeps plain numbers and short lists of them, but only the shape of this tensor"
        return Obstacle("has a constant tensor whose values are not kept", hint)
    return None


def option_obstacle(layer: Layer, name: str, hint: str) -> Obstacle:
    """Makes the obstacle for an option that a target lacks."""
    return Obstacle(f"has {name}: {str(getattr(layer, name)).lower()}", hint)


def find_weight_obstacle(network: Network, node: Node) -> Obstacle | None:
    """Checks that a node has just the weights that its options give it, or else all those of one other node."""
    owner = network.shares_with(node)
    counts = network.counts[node]
    if owner and _weight_sizes(node) != _weight_sizes(owner):
        return Obstacle(
            f"shares some of its weights with {owner.name}", "a layer can share all of its weights, or none"
        )
    weight_shapes = () if owner else node.outcome.weight_shapes
    params = _total_size(weights for weights in weight_shapes if not weights.buffer)
    buffers = _total_size(weights for weights in weight_shapes if weights.buffer)
    if (counts.params, counts.buffers) != (params, buffers):
        actual = f"has {counts.params:,} parameters and {counts.buffers:,} buffers"
        plain = f"a plain {node.layer.type} has {params:,} and {buffers:,}"
        return Obstacle(f"{actual}, where {plain}", "a layer can have only the weights that its options give it")
    if 0 < counts.trainable < counts.params:
        return Obstacle("has some weights frozen", "a layer can have all of its weights frozen, or none")
    if len(value_inputs(node)) > 1 and node.layer.role != "join" and not node.layer.internal:
        return Obstacle(
            f"takes its weights or state from {node.inputs[1].name}", "a layer can only have weights of its own"
        )
    return None


def _total_size(weight_shapes: Iterable[WeightShape]) -> int:
    return sum(weights.size for weights in weight_shapes)


def _weight_sizes(node: Node) -> tuple[int, int]:
    """The size of a node's first set of weights, and that of all."""
    weight_shapes = node.outcome.weight_shapes
    return _total_size(weight_shapes[:1]), _total_size(weight_shapes)
