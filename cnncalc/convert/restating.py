"""What both targets do about the things that only imported models have."""

import re
from copy import copy

from ..core.layer import Layer
from ..core.network import Network, Node
from ..layers.activations import UnusedWeights


def restated(network: Network) -> Network:
    """Weights that the forward pass never touches become a layer that passes on the last output."""
    if not any(node.layer.type == "unused" for node in network.nodes):
        return network
    result = copy(network)
    result.nodes, result.outputs = [], dict(network.outputs)
    for node in network.nodes:
        if node.layer.type == "unused" and result.outputs:
            name, last = next(reversed(result.outputs.items()))
            node = result.outputs[name] = copy(node)
            node.layer = UnusedWeights(count=node.params, buffers=node.buffers)
            node.inputs, node.shape, node.fold = (last,), last.shape, last.fold
            node.outcome = node.layer.infer(last.shape)
        result.nodes.append(node)
    return result


def function_of(layer: Layer) -> str:
    """The layer's type, or the source's operator where one type stands for many."""
    return re.sub(r"\W", "_", getattr(layer, "function", layer.type))


def irregularity(node: Node) -> tuple[str, str] | None:
    """How a node's weights are not simply its layer's, or those of another node: what it does, and why that is bad."""
    banks = () if node.shares else node.outcome.weights
    params, buffers = (sum(bank.size for bank in banks if bank.buffer == kind) for kind in (False, True))
    if node.shares and (node.params or node.buffers or _sizes(node) != _sizes(node.shares)):
        return f"shares some of its weights with {node.shares.name}", "a layer can share all of its weights, or none"
    if (node.params, node.buffers) != (params, buffers):
        what = f"has {node.params:,} parameters and {node.buffers:,} buffers"
        plain = f"a plain {node.layer.type} has {params:,} and {buffers:,}"
        return f"{what}, where {plain}", "a layer can have only the weights that its options give it"
    if 0 < node.trainable < node.params:
        return "has some weights frozen", "a layer can have all of its weights frozen, or none"
    if len(node.inputs) > 1 and node.layer.role != "join" and not node.layer.internal:
        return f"takes its weights or state from {node.inputs[1].name}", "a layer can only have weights of its own"
    return None


def _sizes(node: Node) -> list[int]:
    return [bank.size for bank in node.outcome.weights[:1]] + [sum(bank.size for bank in node.outcome.weights)]
