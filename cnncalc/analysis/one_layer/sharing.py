"""Shows what sharing weights saves, by comparing three layers that have the same input and output shapes."""

from math import prod
from typing import NamedTuple

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.node import Node
from ...layers.convolution import Conv, Local
from ...layers.dense import Dense


class SharingRow(NamedTuple):
    """The cost of one kind of layer."""

    layer: str
    params: int
    connections: int


def compare_sharing(node: Node) -> list[SharingRow]:
    """Counts a fully connected, a locally connected and a convolutional layer in place of this one."""
    if not isinstance(node.layer, Conv):
        raise UsageError(Code.USAGE, "--sharing takes a conv or a local layer")
    options = {name: getattr(node.layer, name) for name in Conv.options}
    layers = {
        "fully connected": Dense(units=prod(node.shape), bias=node.layer.bias),
        "locally connected": node.layer if isinstance(node.layer, Local) else Local(**options),
        "convolutional": Conv(**options),
    }
    rows = []
    for name, layer in layers.items():
        outcome = layer.infer(node.inputs[0].shape)
        params = sum(weight_shape.size for weight_shape in outcome.weight_shapes)
        rows.append(SharingRow(name, params, outcome.connections))
    return rows
