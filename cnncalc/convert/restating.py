"""What both targets do about the things that only imported models have."""

import re
from dataclasses import replace

from ..core.layer import Layer
from ..core.network import Network
from ..core.node import Node
from ..core.passes import replace_nodes
from ..layers.activations import UnusedWeights


def restated(network: Network) -> Network:
    """Weights that the forward pass never touches become a layer that passes on the last output."""
    unused = next((node for node in network.nodes if node.layer.type == "unused"), None)
    if unused is None or not network.outputs:
        return network
    name, last = list(network.outputs.items())[-1]
    counts = network.counts[unused]
    layer = UnusedWeights(count=counts.params, buffers=counts.buffers)
    node = replace(
        unused, layer=layer, inputs=(last,), outcome=layer.infer(last.shape), batch_multiplier=last.batch_multiplier
    )
    network = replace_nodes(network, {unused: node})
    return replace(network, outputs={**network.outputs, name: node})


def function_of(layer: Layer) -> str:
    """The layer's type, or the source's operator where one type stands for many."""
    return re.sub(r"\W", "_", getattr(layer, "function", layer.type))


def irregularity(network: Network, node: Node) -> tuple[str, str] | None:
    """How a node's weights are not simply its layer's, or those of another node: what it does, and why that is bad."""
    owner = network.shares_with(node)
    counts = network.counts[node]
    banks = () if owner else node.outcome.weight_shapes
    params, buffers = (sum(bank.size for bank in banks if bank.buffer == kind) for kind in (False, True))
    if owner and (counts.params or counts.buffers or _sizes(node) != _sizes(owner)):
        return f"shares some of its weights with {owner.name}", "a layer can share all of its weights, or none"
    if (counts.params, counts.buffers) != (params, buffers):
        what = f"has {counts.params:,} parameters and {counts.buffers:,} buffers"
        plain = f"a plain {node.layer.type} has {params:,} and {buffers:,}"
        return f"{what}, where {plain}", "a layer can have only the weights that its options give it"
    if 0 < counts.trainable < counts.params:
        return "has some weights frozen", "a layer can have all of its weights frozen, or none"
    if len(node.inputs) > 1 and node.layer.role != "join" and not node.layer.internal:
        return f"takes its weights or state from {node.inputs[1].name}", "a layer can only have weights of its own"
    return None


def _sizes(node: Node) -> list[int]:
    return [bank.size for bank in node.outcome.weight_shapes[:1]] + [
        sum(bank.size for bank in node.outcome.weight_shapes)
    ]
