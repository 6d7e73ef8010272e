"""Finds the layer that a spec writes for a node, and the nodes for which it has none."""

from ...core.codes import Code
from ...core.layer import Layer
from ...core.network import Network
from ...core.node import Node
from ...core.shapes import MAX_NAMED_RANK
from ...layers import LAYER_TYPES
from ..errors import raise_if_any
from ..obstacles import Obstacle, find_weight_obstacle, function_name


def spec_layer(node: Node) -> Layer:
    """Arithmetic value by value has the figures of `identity` or `multiply`, whatever its function."""
    if node.layer.type != "math":
        return node.layer
    return LAYER_TYPES["identity" if len(node.inputs) == 1 else "multiply"]()


def check_supported(network: Network) -> None:
    """Raises `ConversionError` unless a spec can express every node."""
    errors = []
    for node in (*network.inputs, *network.nodes):
        if obstacle := _find_obstacle(network, node):
            message = f"cannot write a spec for {node.name}, which {obstacle.description}"
            errors.append(node.diagnostic(Code.UNSUPPORTED, message, obstacle.hint))
    raise_if_any(errors)


def _find_obstacle(network: Network, node: Node) -> Obstacle | None:
    layer = spec_layer(node)
    if node.batch_multiplier > 1 or layer.type == "refold":
        return Obstacle("moves values into or out of the batch axis", "a spec's tensors have no batch axis")
    if layer.type == "parameter":
        return Obstacle("is a tensor of weights", "in a spec, weights belong to a layer, such as class_token")
    if layer.internal and node not in network.inputs:
        function = function_name(layer)
        return Obstacle(f"is of the type {function}", f"specs have no {function} layer")
    if obstacle := find_weight_obstacle(network, node):
        return obstacle
    if not 0 < node.rank <= MAX_NAMED_RANK:
        return Obstacle(f"has {node.rank} axes", "a spec's tensors have channels and up to three spatial axes")
    return None
